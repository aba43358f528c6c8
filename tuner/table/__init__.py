"""A config tree as Inductor sees it: what a shape is offered, and the generated Python table."""

from tuner.table.data import stock_configs, tried_configs
from tuner.table.render import TABLE_NAME, render_table

__all__ = ["TABLE_NAME", "render_table", "stock_configs", "tried_configs"]
