"""Which configs would cost an epilogue fusion that Inductor has without us.

Inductor fuses an epilogue only into its fastest unfused choice. So one config that wins and then spills loses the
fusion, whatever else its set holds.
"""

from autotune_configs.configs import Config
from tuner.results import ShapeResult
from tuner.selection.contest import fastest


def costing_a_fusion(shape: ShapeResult) -> set[Config]:
    """The configs that take no epilogue on a shape where the fastest of Inductor's own takes one."""
    if not shape.unfusable:
        return set()
    stock_winner = fastest(shape, shape.stock)
    return shape.unfusable if stock_winner and stock_winner not in shape.unfusable else set()
