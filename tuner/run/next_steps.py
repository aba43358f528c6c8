"""What a run tells its user to do next."""

import shlex
from pathlib import Path

from autotune_configs.load import SHIPPED_TREE
from tuner.paths import is_installed
from tuner.proof_results import Proof
from tuner.run.context import Run
from tuner.run.output import Proposal
from tuner.table import TABLE_NAME


def next_steps(run: Run, proposal: Proposal, proof: Proof) -> list[str]:
    folder, root, changed, change = run.folder, run.settings.configs, proposal.changed, proposal.change
    steps = [f"read the report:  {folder / 'report.md'}, and the HTML one beside it"]
    if proof.objections:
        steps.append("do not use this table: it harms the program, as said above, so --write keeps nothing")
    elif not changed and change.pins:
        steps.append("the config tree already has pins and sets as good as these, so nothing is proposed")
    elif not changed and not any(outcome.selection.sets for outcome in change.outcomes):
        steps.append("there is no config set, so nothing is proposed; the report says why")
    elif not changed:
        steps.append("the config tree already has sets as good as these, or measured ones, so nothing is proposed")
    elif run.settings.write:
        files = ", ".join(str(root / path) for path in changed)
        steps.append(f"review and commit: {files}, and the table")
    else:
        steps.append(f"see the change:   {_diff_command(run)}")
        steps.append(f"keep it:          {_how_to_keep(root)}")
    if change.pins and not proof.objections:
        steps.append(f"use it:           {_run_command(run)} -- YOUR COMMAND")
    if run.timer.evidence == "predicted":
        steps.append("measure it:       the same command on a machine with the GPU")
    return [f"Wrote {folder}. Next:", *(f"  {step}" for step in steps)]


def _diff_command(run: Run) -> str:
    """The command that compares the config tree with the proposal, on the run's own times if they were measured."""
    words = ["inductor-tuner", "diff", str(_from_here(run.settings.configs)), str(run.folder / "configs")]
    if run.timer.evidence == "measured":
        words += ["--replay", str(run.folder / "measurements.csv"), "--gpu", run.settings.gpu or run.gpu.name]
    return shlex.join(words)


def _run_command(run: Run) -> str:
    settings, words = run.settings, ["inductor-tuner", "run"]
    if not settings.write:
        words += ["--table", str(run.folder / TABLE_NAME)]
    elif settings.configs != SHIPPED_TREE:
        words += ["--table", str(_from_here(settings.configs) / TABLE_NAME)]
    if settings.variant:
        words += ["--variant", settings.variant]
    return shlex.join(words)


def _how_to_keep(root: Path) -> str:
    if is_installed(root):  # the tree inside an installed package is never written to
        return "`inductor-tuner init DIR`, then the same command with --configs DIR --write"
    return "the same command with --write"


def _from_here(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
