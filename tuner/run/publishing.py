"""The last step of a run: it writes the proposal and the reports, and tells the user what to do next."""

import contextlib
import gc
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autotune_configs.offers import MODES
from autotune_configs.pins import Pin
from tuner.paths import is_installed
from tuner.reports.markdown_report import render_markdown
from tuner.reports.report import OpReport, build_report
from tuner.reports.terminal_summary import render_summary
from tuner.run.context import Run
from tuner.run.output import Change, write_proposal, write_tree
from tuner.run.own_files import write_own_files
from tuner.run.tune_result import TuneResult
from tuner.selection import Comparison, Outcome


@dataclass(frozen=True)
class Proposal:
    change: Change
    changed: list[Path]  # the files of the config tree that differ in it


def propose(run: Run, outcomes: Sequence[Outcome], pins: Mapping[str, Sequence[Pin]] | None = None) -> Proposal:
    """Write the config tree as it would be, and its table, into the run's folder."""
    change = Change(outcomes, pins or {}, run.gpu.arch, run.settings.variant)
    with _collector_paused():
        return Proposal(change, write_proposal(run.folder, run.settings.configs, run.tree, change))


def publish(run: Run, outcomes: Sequence[Outcome], proposal: Proposal) -> TuneResult:
    """Write a run's reports. The config tree comes last, so that a run which fails leaves it as it was."""
    folder, root, changed = run.folder, run.settings.configs, proposal.changed
    with _collector_paused():
        reports = [build_report(outcome) for outcome in outcomes]
        _write_reports(folder, outcomes, reports)
    if run.settings.write:
        write_tree(root, proposal.change)
    summary = "\n".join([render_summary(reports), "", *_next_steps(run, outcomes, changed)])
    speedups = {outcome.run.op: outcome.comparison.geomean_speedup for outcome in outcomes}
    result = TuneResult(folder, run.gpu.name, run.timer.evidence, speedups, changed, summary)
    for outcome in outcomes:
        _add_figures(result, outcome.run.op, outcome.comparison)
    return result


def _add_figures(result: TuneResult, op: str, comparison: Comparison) -> None:
    for figures in (result.gains, result.winners_changed, result.candidates, result.compile_change_s):
        figures[op] = {}
    for mode in MODES:
        if gain := comparison.gain(mode):
            result.gains[op][mode] = gain
            result.winners_changed[op][mode] = comparison.winners_changed(mode)
        if candidates := comparison.candidates(mode):
            result.candidates[op][mode] = candidates.without_table, candidates.with_table
            result.compile_change_s[op][mode] = comparison.compile_change_s(mode)


def _write_reports(folder: Path, outcomes: Sequence[Outcome], reports: Sequence[OpReport]) -> None:
    """Write one Markdown file for the run, and an HTML page for each op."""
    # matplotlib and Jinja are slow to import, and a run that stops early needs neither.
    from tuner.reports.charts import draw_charts
    from tuner.reports.html_report import render_html

    pages = {Path("report.md"): render_markdown(reports)}
    for outcome, report in zip(outcomes, reports, strict=True):
        name = f"report-{report.op}.html" if len(reports) > 1 else "report.html"
        pages[Path(name)] = render_html(report, draw_charts(outcome))
    write_own_files(folder, pages)


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause garbage collection. The table and the plots make enough objects to set off slow scans of the heap."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _next_steps(run: Run, outcomes: Sequence[Outcome], changed: list[Path]) -> list[str]:
    folder, root = run.folder, run.settings.configs
    steps = [f"read the report:  {folder / 'report.md'}, and the HTML one beside it"]
    if not changed and not any(outcome.selection.sets for outcome in outcomes):
        steps.append("there is no config set, so nothing is proposed; the report says why")
    elif not changed:
        steps.append("the config tree already has sets as good as these, or measured ones, so nothing is proposed")
    elif run.settings.write:
        files = ", ".join(str(root / path) for path in changed)
        steps.append(f"review and commit: {files}, and the table")
    else:
        steps.append(f"see the change:   {_diff_command(run)}")
        steps.append(f"keep it:          {_how_to_keep(root)}")
    if run.timer.evidence == "predicted":
        steps.append("measure it:       the same command on a machine with the GPU")
    return [f"Wrote {folder}. Next:", *(f"  {step}" for step in steps)]


def _diff_command(run: Run) -> str:
    """The command that compares the config tree with the proposal, on the run's own times if they were measured."""
    words = ["inductor-tuner", "diff", str(_from_here(run.settings.configs)), str(run.folder / "configs")]
    if run.timer.evidence == "measured":
        words += ["--replay", str(run.folder / "measurements.csv"), "--gpu", run.settings.gpu or run.gpu.name]
    return shlex.join(words)


def _how_to_keep(root: Path) -> str:
    if is_installed(root):  # the tree inside an installed package is never written to
        return "`inductor-tuner init DIR`, then the same command with --configs DIR --write"
    return "the same command with --write"


def _from_here(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
