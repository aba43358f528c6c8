"""Lays out the reports of a run's ops as the lines that `tune` prints at its end."""

import textwrap
from collections.abc import Iterator, Sequence

from tuner.formats.text_table import text_table
from tuner.reports.program_report import ProgramReport
from tuner.reports.report import OpReport, distinct_notes
from tuner.reports.sections import ColumnKind, ReportSection

_MOST_ROWS = 12
_LONGEST_NAME = 52


def render_summary(reports: Sequence[OpReport], program: ProgramReport | None = None) -> str:
    """A tuned program's own part, then a paragraph for each op, then one of notes."""
    paragraphs = list(filter(None, _program_paragraphs(program))) if program else []
    paragraphs += ["\n".join(_op_lines(report)) for report in reports]
    notes = distinct_notes(reports)
    if notes:
        paragraphs.append("\n".join(notes))
    return "\n\n".join(paragraphs)


def _program_paragraphs(program: ProgramReport) -> Iterator[str]:
    yield "\n".join(filter(None, [*program.objections, program.headline]))
    for section in program.sections:
        yield "\n".join(_section_lines(section))
    yield "\n".join(program.notes)


def _section_lines(section: ReportSection) -> Iterator[str]:
    yield f"{section.title}:"
    rows = [[_cell(kind, items) for kind, items in row] for row in section.rows]
    yield textwrap.indent(text_table([column.title for column in section.columns], rows[:_MOST_ROWS]), "  ")
    if len(rows) > _MOST_ROWS:
        yield f"  ... and {len(rows) - _MOST_ROWS:,} more in report.md"
    yield f"  {section.caption}"


def _cell(kind: ColumnKind, items: list[str]) -> str:
    """Inductor's names list every op that a kernel fuses, and end with the number that tells them apart."""
    cell = ", ".join(items)
    if kind != "code" or len(cell) <= _LONGEST_NAME:
        return cell
    return f"{cell[: _LONGEST_NAME - 15]}...{cell[-12:]}"


def _op_lines(report: OpReport) -> Iterator[str]:
    yield f"{report.op}: {report.scope}"
    yield f"  {report.verdict.headline}"
    for figure in report.verdict.figures:
        yield f"  {figure.value:>7} {figure.meaning}"
    funnel = " > ".join(f"{stage.name} {stage.value}" for stage in report.funnel)
    yield f"  Configs for each shape, on average: {funnel}"
