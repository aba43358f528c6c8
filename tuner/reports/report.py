"""Everything that a report says about one op. It is plain text, which each renderer escapes in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass

from autotune_configs.sets import Evidence
from tuner.formats.numbers import counted
from tuner.reports.caveats import caveats_of
from tuner.reports.funnel import FunnelStage, funnel_of
from tuner.reports.sections import ReportSection, sections_of
from tuner.reports.verdict import Verdict, verdict_of
from tuner.reports.wording import printable
from tuner.results import RunResult
from tuner.selection import Outcome


@dataclass(frozen=True)
class Banner:
    """Where the times come from. Every report opens with it."""

    label: str
    explanation: str


@dataclass(frozen=True)
class OpReport:
    op: str
    target: str  # the GPU, its arch and any variant
    evidence: Evidence
    banner: Banner
    notes: list[str]
    scope: str  # how many shapes and sets
    verdict: Verdict
    funnel: list[FunnelStage]
    sections: list[ReportSection]


def build_report(outcome: Outcome) -> OpReport:
    run = outcome.run
    return OpReport(
        op=run.op,
        target=target_of(run),
        evidence=run.evidence,
        banner=banner_of(run),
        notes=[printable(note) for note in [*caveats_of(outcome), *run.notes]],
        scope=f"{counted(len(run.shapes), 'shape')}, {counted(len(outcome.selection.sets), 'config set')}",
        verdict=verdict_of(outcome),
        funnel=funnel_of(outcome),
        sections=sections_of(outcome),
    )


def distinct_notes(reports: Sequence[OpReport]) -> list[str]:
    """The notes of several ops, in order, with those that they share said once."""
    return list(dict.fromkeys(note for report in reports for note in report.notes))


def target_of(run: RunResult) -> str:
    variant = f", variant {run.variant}" if run.variant else ""
    return printable(f"{run.gpu.name} ({run.gpu.arch}){variant}")


def banner_of(run: RunResult) -> Banner:
    source = printable(run.source)
    if run.evidence == "measured":
        return Banner("Measured.", f"These times were taken on a GPU. Source: {source}.")
    return Banner(
        "Predicted, not measured.",
        f"No GPU ran these kernels: a gain is the model judging its own picks. Source: {source}.",
    )
