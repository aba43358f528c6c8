"""The last step of a run: its files, and what it tells its caller."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from autotune_configs.files import write_atomically
from tuner.paths import is_installed
from tuner.reports.markdown_report import render_report, summary_lines
from tuner.run.context import Run
from tuner.run.output import write_proposal, write_tree
from tuner.run.tune_result import TuneResult
from tuner.selection import Outcome


def publish(run: Run, outcomes: Sequence[Outcome]) -> TuneResult:
    """The config tree comes last, so that a run which fails leaves it as it was."""
    from tuner.reports.html_report import render_html

    folder, root = run.folder, run.settings.configs
    changed = write_proposal(folder, root, run.tree, outcomes)
    write_atomically(folder / "report.md", render_report(outcomes))
    for outcome in outcomes:
        name = f"report-{outcome.run.op}.html" if len(outcomes) > 1 else "report.html"
        write_atomically(folder / name, render_html(outcome.run, outcome.selection, outcome.comparison))
    if run.settings.write:
        write_tree(root, outcomes)
    notes = dict.fromkeys(note for outcome in outcomes for note in outcome.run.notes)
    lines = [line for outcome in outcomes for line in summary_lines(outcome)]
    summary = "\n".join([*lines, "", *notes, "", *_next_steps(run, changed)])
    speedups = {outcome.run.op: outcome.comparison.geomean_speedup for outcome in outcomes}
    return TuneResult(folder, run.gpu.name, run.timer.evidence, speedups, changed, summary)


def _next_steps(run: Run, changed: list[Path]) -> list[str]:
    folder, root = run.folder, run.settings.configs
    steps = [f"Wrote {folder}. Next:", f"  read the report:  {folder / 'report.md'}, and the HTML one beside it"]
    if not changed:
        steps.append("  the config tree already has sets as good as these, or measured ones, so nothing is proposed")
    elif run.settings.write:
        steps.append(f"  review and commit: {', '.join(str(root / path) for path in changed)}, and the table")
    else:
        words = ["inductor-tuner", "diff", str(_shown(root)), str(folder / "configs")]
        if run.timer.evidence == "measured":
            words += ["--replay", str(folder / "measurements.csv"), "--gpu", run.settings.gpu or run.gpu.name]
        own = "`inductor-tuner init DIR`, then " if is_installed(root) else ""
        keep = f"{own}the same command with {'--configs DIR ' if own else ''}--write"
        steps += [f"  see the change:   {shlex.join(words)}", f"  keep it:          {keep}"]
    if run.timer.evidence == "predicted":
        steps.append("  measure it:       the same command on a machine with the GPU")
    return steps


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
