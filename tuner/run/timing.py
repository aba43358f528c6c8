"""Search an op's shapes, then time the best configs beside Inductor's own."""

import logging

from autotune_configs.problems import Workload
from tuner.families import OPS
from tuner.results import Funnel, ShapeResult
from tuner.run.budget import Budget
from tuner.run.context import Run
from tuner.run.effort import Effort, Efforts
from tuner.run.finalists import choose_finalists
from tuner.run.finals import time_finalists
from tuner.run.progress import progress
from tuner.run.search_driver import search
from tuner.search import Searcher

log = logging.getLogger(__name__)


def time_op(run: Run, op: str, workload: Workload, budget: Budget, trials: int | None = None) -> list[ShapeResult]:
    """The shapes on which a config worked within the budget."""
    if budget.over:
        return []
    settings, timer, estimator, trials = run.settings, run.timer, run.estimators[op], trials or run.trials
    if run.captures:
        efforts = Efforts.of(run.workloads, run.gpu, settings.max_shapes).for_each(workload, trials)
    else:
        efforts = dict.fromkeys(budget.order(workload, run.gpu), Effort(trials))
    shapes = [
        ShapeResult(problem, workload[problem], Funnel(0, 0, 0), stock=configs, is_minor=efforts[problem].is_minor)
        for problem, configs in zip(efforts, timer.stock(list(efforts)), strict=True)
    ]
    if run.compilers and not settings.replay and OPS[op].has_library and not any(shape.stock for shape in shapes):
        log.warning("the installed torch offers no Triton template for these %s shapes, and calls the library", op)
    searcher = Searcher(estimator, sampler=settings.sampler, trials=trials, seed=settings.seed)
    trials_of = {problem: effort.trials for problem, effort in efforts.items()}
    with progress(f"{op}: searching", len(shapes)) as advance:
        searched = search(shapes, searcher, timer, run.ledger, budget.for_search(), advance, trials_of)
    finalists = choose_finalists(searched, estimator, run.offered_now, timer.evidence == "predicted")
    with progress(f"{op}: comparing the best with Inductor's own", len(searched)) as advance:
        return time_finalists([entry.shape for entry in searched], finalists, timer, run.ledger, budget, advance)


def time_more(run: Run, budget: Budget, workload: Workload, trials: int | None = None) -> list[ShapeResult]:
    """Time kernels that were not in the run's workload, as those that another choice of code generates."""
    run.ledger.take_in(workload)
    shapes = []
    for op in run.estimators:
        if of_op := {problem: count for problem, count in workload.items() if problem.op == op}:
            shapes += time_op(run, op, of_op, budget, trials and min(trials, run.trials))
    return shapes
