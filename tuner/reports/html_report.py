"""Lays out the report of one op, or of a program, as a page that needs no script and no other file."""

import functools
from collections.abc import Mapping, Sequence

import jinja2

from tuner.reports.charts import Chart
from tuner.reports.plots.canvas import look_of
from tuner.reports.program_report import ProgramReport
from tuner.reports.report import OpReport


def render_html(report: OpReport, charts: Sequence[Chart]) -> str:
    colour = look_of(report.evidence).colour
    return _template("report.html").render(subject=report.op, report=report, charts=charts, colour=colour)


def render_program_html(report: ProgramReport, pages: Mapping[str, str]) -> str:
    """`pages` names the file of each op's own page, which this one links to."""
    colour = look_of(report.evidence).colour
    return _template("program.html").render(subject=report.program, report=report, pages=pages, colour=colour)


@functools.cache
def _template(name: str) -> jinja2.Template:
    """A page's template. It escapes every value, and a name that it is not given is an error."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tuner.reports", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name)
