"""A tuning run: workload x space -> prune -> search -> final round -> select -> score -> YAML, table, report."""

import logging
from collections.abc import Callable
from dataclasses import replace

from autotune_configs.errors import TunerError
from tuner.families import OPS, family_of
from tuner.results import RunResult, ShapeResult
from tuner.run.budget import Budget
from tuner.run.context import Run, open_run
from tuner.run.failure_report import require_a_working_config
from tuner.run.fresh import time_afresh
from tuner.run.kernel_pins import pin_kernels
from tuner.run.publishing import propose, publish
from tuner.run.settings import Settings
from tuner.run.timing import time_op
from tuner.run.tune_result import TuneResult
from tuner.selection import Outcome, compare, keep_unjudged_stock, select, winners_of

_KERNELS_SHARE = 0.5  # of a program's time budget

log = logging.getLogger(__name__)


def run_pipeline(settings: Settings, announce: Callable[[str], object] = log.info) -> TuneResult:
    """Tune, and write the run's directory.

    `announce` gets the run's first line, which says where its times come from.
    """
    budget = Budget.of(settings.time_budget)
    with open_run(settings, announce) as run:
        runs_kernels = bool(run.captures and run.devices)
        for_kernels = budget.part(_KERNELS_SHARE) if runs_kernels else budget
        timed = {}
        for op, workload in run.workloads.items():
            timed[op] = time_op(run, op, workload, for_kernels.for_op(op, run.workloads, run.gpu))
        require_a_working_config(timed.values(), run.ledger, budget)
        if not any(timed.values()):
            when = " within the time budget" if budget.limited else ""
            raise TunerError(f"no shape was timed{when}; see {run.folder}")
        outcomes = []
        for op, shapes in timed.items():
            for_sets = [shape for shape in shapes if family_of(op).shapes.takes_sets(shape.problem)]
            if for_sets:
                outcomes.append(_select(run, op, for_sets, run.notes_on(op, shapes), for_kernels))
            elif not shapes:
                log.warning("no %s shape was timed, so nothing is proposed for it", op)
        if not run.captures:
            return publish(run, outcomes, propose(run, outcomes))
        return _finish_program(run, timed, outcomes, budget)


def _finish_program(
    run: Run, timed: dict[str, list[ShapeResult]], outcomes: list[Outcome], budget: Budget
) -> TuneResult:
    """Pin a program's kernels."""
    kernels = [shape for op, shapes in timed.items() if not OPS[op].has_library for shape in shapes]
    pins = pin_kernels(run, kernels, budget)
    return publish(run, outcomes, propose(run, outcomes, pins))


def _select(run: Run, op: str, shapes: list[ShapeResult], notes: list[str], budget: Budget) -> Outcome:
    """Choose an op's sets, then score them on fresh times."""
    settings, timer = run.settings, run.timer
    result = RunResult(op, run.gpu, timer.evidence, run.source, timer.triton, shapes, settings.variant, notes)
    selection = select(result, run.tree, settings.max_candidates)
    if settings.note:
        selection = replace(selection, sets=tuple(replace(entry, note=settings.note) for entry in selection.sets))
    if settings.keep_unjudged:
        selection = keep_unjudged_stock(result, selection, run.estimators[op])
    time_afresh(shapes, [winners_of(result, selection, shape) for shape in shapes], timer, run.ledger, budget)
    return Outcome(result, selection, compare(result, selection))
