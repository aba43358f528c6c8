"""Lays out the reports of a run's ops as one Markdown file, `report.md`."""

from collections.abc import Iterable, Iterator, Sequence

from tuner.formats.markdown import code, table, text
from tuner.reports.program_report import ProgramReport
from tuner.reports.report import OpReport, distinct_notes
from tuner.reports.sections import ColumnKind, ReportSection


def render_markdown(reports: Sequence[OpReport], program: ProgramReport | None = None) -> str:
    """A tuned program's own part goes before those of its ops."""
    first = reports[0]  # a run's ops share their GPU and their source of times
    subject = program.program if program else ", ".join(report.op for report in reports)
    notes = [*(program.notes if program else ()), *distinct_notes(reports)]
    blocks = [
        f"# {text(subject)} on {text(first.target)}: {first.evidence}",
        f"**{text(first.banner.label)}** {text(first.banner.explanation)}",
        *(_program_blocks(program) if program else ()),
        "## Notes" if program and notes else "",
        _bullets(map(text, notes)),
    ]
    for report in reports:
        blocks += _op_blocks(report)
    return "\n\n".join(block for block in blocks if block) + "\n"


def _program_blocks(program: ProgramReport) -> Iterator[str]:
    for objection in program.objections:
        yield f"**{text(objection)}**"
    yield text(program.headline)
    for section in program.sections:
        yield f"## {text(section.title)}"
        yield text(section.caption)
        yield _table(section)


def _op_blocks(report: OpReport) -> Iterator[str]:
    yield f"## {text(report.op)}"
    yield f"{text(report.scope)}. {text(report.verdict.headline)}"
    yield _bullets(f"**{text(figure.value)}** {text(figure.meaning)}" for figure in report.verdict.figures)

    yield "### Pruning funnel"
    yield "Configs for each shape, on average."
    stages = [(stage.name, text(stage.meaning), stage.value) for stage in report.funnel]
    yield table(("Stage", "Meaning", "Configs"), stages, numeric=["Configs"])

    for section in report.sections:
        yield f"### {text(section.title)}"
        yield text(section.caption)
        yield _table(section)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(section: ReportSection) -> str:
    header = [text(column.title) for column in section.columns]
    numeric = [text(column.title) for column in section.columns if column.kind == "number"]
    rows = []
    for row in section.rows:
        rows.append([_cell(kind, items) for kind, items in row])
    return table(header, rows, numeric)


def _cell(kind: ColumnKind, items: list[str]) -> str:
    escape = code if kind == "code" else text
    return ", ".join(map(escape, items))
