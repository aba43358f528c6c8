"""Lays out the reports of a run's ops as the lines that `tune` prints at its end."""

from collections.abc import Iterator, Sequence

from tuner.reports.report import OpReport, distinct_notes


def render_summary(reports: Sequence[OpReport]) -> str:
    """A paragraph for each op, then one of notes."""
    paragraphs = ["\n".join(_op_lines(report)) for report in reports]
    notes = distinct_notes(reports)
    if notes:
        paragraphs.append("\n".join(notes))
    return "\n\n".join(paragraphs)


def _op_lines(report: OpReport) -> Iterator[str]:
    yield f"{report.op}: {report.scope}"
    yield f"  {report.verdict.headline}"
    for figure in report.verdict.figures:
        yield f"  {figure.value:>7} {figure.meaning}"
    funnel = " > ".join(f"{stage.name} {stage.value}" for stage in report.funnel)
    yield f"  Configs for each shape, on average: {funnel}"
