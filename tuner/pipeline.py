"""A tuning run: workload x space -> prune -> search -> final round -> select -> score -> YAML, table, report."""

import logging
from collections.abc import Callable
from dataclasses import replace

from autotune_configs.errors import TunerError
from autotune_configs.problems import Workload
from tuner.results import Funnel, RunResult, ShapeResult
from tuner.run.budget import Budget
from tuner.run.context import Run, open_run
from tuner.run.failure_report import require_a_working_config
from tuner.run.finalists import choose_finalists
from tuner.run.finals import time_finalists
from tuner.run.fresh import time_afresh
from tuner.run.progress import progress
from tuner.run.publishing import publish
from tuner.run.search_driver import search
from tuner.run.settings import Settings
from tuner.run.tune_result import TuneResult
from tuner.search import Searcher
from tuner.selection import Outcome, compare, keep_unjudged_stock, select, winners_of

log = logging.getLogger(__name__)


def run_pipeline(settings: Settings, announce: Callable[[str], object] = log.info) -> TuneResult:
    """Tune, and write the run's directory.

    `announce` gets the run's first line, which says where its times come from.
    """
    budget = Budget.of(settings.time_budget)
    with open_run(settings, announce) as run:
        timed = {}
        for op, workload in run.workloads.items():
            timed[op] = _time_op(run, op, workload, budget.for_op(op, run.workloads, run.gpu))
        require_a_working_config(timed.values(), run.ledger, budget)
        outcomes = [_select(run, op, shapes, budget) for op, shapes in timed.items() if shapes]
        if not outcomes:
            when = " within the time budget" if budget.limited else ""
            raise TunerError(f"no shape was timed{when}; see {run.folder}")
        for op, shapes in timed.items():
            if not shapes:
                log.warning("no %s shape was timed, so nothing is proposed for it", op)
        return publish(run, outcomes)


def _time_op(run: Run, op: str, workload: Workload, budget: Budget) -> list[ShapeResult]:
    """Search each of an op's shapes, then time its best configs beside Inductor's own."""
    if budget.over:
        return []
    settings, timer, estimator = run.settings, run.timer, run.estimators[op]
    problems = budget.order(workload, run.gpu)
    stock = timer.stock(problems)
    shapes = [
        ShapeResult(problem, workload[problem], Funnel(0, 0, 0), stock=configs)
        for problem, configs in zip(problems, stock, strict=True)
    ]
    searcher = Searcher(estimator, sampler=settings.sampler, trials=run.trials, seed=settings.seed)
    with progress(f"{op}: searching", len(shapes)) as advance:
        searched = search(shapes, searcher, timer, run.ledger, budget.for_search(), advance)
    finalists = choose_finalists(searched, estimator, run.offered_now)
    with progress(f"{op}: comparing the best with Inductor's own", len(searched)) as advance:
        return time_finalists([entry.shape for entry in searched], finalists, timer, run.ledger, budget, advance)


def _select(run: Run, op: str, shapes: list[ShapeResult], budget: Budget) -> Outcome:
    """Choose an op's sets, then score them on fresh times."""
    settings, timer = run.settings, run.timer
    result = RunResult(
        op, run.gpu, timer.evidence, run.source, timer.triton, shapes, settings.variant, run.notes_on(op, shapes)
    )
    selection = select(result, run.tree, settings.max_candidates)
    if settings.note:
        selection = replace(selection, sets=tuple(replace(entry, note=settings.note) for entry in selection.sets))
    if settings.keep_unjudged:
        selection = keep_unjudged_stock(result, selection, run.estimators[op])
    time_afresh(shapes, [winners_of(result, selection, shape) for shape in shapes], timer, run.ledger, budget)
    return Outcome(result, selection, compare(result, selection))
