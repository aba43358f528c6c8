"""Lays out one op's report as a page that needs no script and no other file, `report.html`."""

import functools
from collections.abc import Sequence

import jinja2

from tuner.reports.charts import Chart
from tuner.reports.plots.canvas import look_of
from tuner.reports.report import OpReport


def render_html(report: OpReport, charts: Sequence[Chart]) -> str:
    return _template().render(report=report, charts=charts, colour=look_of(report.evidence).colour)


@functools.cache
def _template() -> jinja2.Template:
    """The page's template. It escapes every value, and a name that it is not given is an error."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tuner.reports", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("report.html")
