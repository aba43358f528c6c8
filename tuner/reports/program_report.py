"""Everything that a report says about a whole program. It is plain text, which each renderer escapes in its own way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autotune_configs.pins import Pin
from autotune_configs.sets import Evidence
from tuner.captures.store import Capture
from tuner.proof_results import Proof
from tuner.reports import three_ways
from tuner.reports.kernel_table import choices_section, kernel_section
from tuner.reports.report import Banner, banner_of, target_of
from tuner.reports.sections import ReportSection
from tuner.reports.wording import printable
from tuner.selection import Outcome
from tuner.workloads.captures import listed_kernels


@dataclass(frozen=True)
class ProgramReport:
    program: str
    target: str
    evidence: Evidence
    banner: Banner
    objections: list[str]  # they come before all else
    headline: str
    sections: list[ReportSection]
    notes: list[str]


def build_program_report(
    captures: Sequence[Capture],
    outcomes: Sequence[Outcome],
    pins: Mapping[str, Sequence[Pin]],
    proof: Proof | None = None,
    notes: Sequence[str] = (),
) -> ProgramReport:
    """`outcomes` hold each op's `ShapeResult`s and their winners; there must be one at least. `pins` go by op."""
    run, proof = outcomes[0].run, proof or Proof()
    kernels = [kernel for capture in captures for kernel in listed_kernels(capture.folder)]
    sections = [
        three_ways.figures_section(proof),
        kernel_section(kernels, outcomes, pins),
        choices_section(pins),
        three_ways.left_out_section(proof),
    ]
    return ProgramReport(
        program=printable(" + ".join(dict.fromkeys(capture.origin.program for capture in captures))),
        target=target_of(run),
        evidence=run.evidence,
        banner=banner_of(run),
        objections=[printable(objection) for objection in proof.objections],
        headline=three_ways.headline(proof),
        sections=[section for section in sections if section.columns],
        notes=[printable(note) for note in (*three_ways.pin_notes(proof), *proof.notes, *notes)],
    )
