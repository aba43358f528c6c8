"""Times each kernel's configs, and then its best ones side by side with Inductor's own and its coordinate descent."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np

from autotune_configs.configs import Config
from autotune_configs.problems import Workload
from roofline.estimator import Estimator
from roofline.pruning import prune
from tuner.families import OPS
from tuner.results import Funnel, ShapeResult, Timing, Timings, templates_of
from tuner.run.budget import Budget
from tuner.run.ledger import Ledger
from tuner.timers.cross_compiling import fastest
from tuner.timers.timer import Timer

_IN_FLIGHT = 64  # enough to keep every compiling core busy
_FINALISTS = 8


@dataclass
class Sweep:
    shape: ShapeResult
    configs: list[Config]  # all that can run and are not wasteful, fastest estimate first
    final_round: Timings | None = None

    @property
    def untimed(self) -> list[Config]:
        """A config that the machine failed is timed again."""
        trials = self.shape.trials
        return [config for config in self.configs if config not in trials or trials[config].is_passing_failure]

    @property
    def is_whole(self) -> bool:
        if self.final_round is None or self.untimed:
            return False
        return not any(timing.is_passing_failure for timing in self.final_round.values())


def plan_sweeps(workload: Workload, timer: Timer, ledger: Ledger) -> list[Sweep]:
    """Each kernel's sweep, with what earlier slices timed of it."""
    problems, sweeps = list(workload), []
    for problem, stock, baseline in zip(problems, timer.stock(problems), timer.baseline(problems), strict=True):
        pruned = prune(timer.space(problem, templates_of(stock)), problem, Estimator(OPS[problem.op].model, timer.gpu))
        order = np.argsort(pruned.times_us, kind="stable")
        configs = list(dict.fromkeys(pruned.configs.take(order[pruned.sensible[order]])))
        funnel = Funnel(len(pruned.configs), int(pruned.legal.sum()), len(configs))
        trials = ledger.logged_trials(problem)
        sweeps.append(
            Sweep(ShapeResult(problem, workload[problem], funnel, trials, stock=stock, baseline=baseline), configs)
        )
    return sweeps


def run_sweeps(sweeps: Sequence[Sweep], ledger: Ledger, budget: Budget, advance: Callable[[float], object]) -> None:
    """Take the kernels in order, so that a slice finishes the one that the last slice began.

    A kernel's final round runs while the next kernel compiles. The log answers at once for one that is whole.
    """
    final_rounds: list[tuple[Sweep, Future[Timings]]] = []
    for sweep in sweeps:
        if _time_configs(sweep, ledger, budget, advance):
            finalists = fastest(sweep.configs, dict(sweep.shape.trials.items()), _FINALISTS)
            final_rounds.append((sweep, ledger.finals(sweep.shape, finalists)))
    for sweep, future in final_rounds:
        sweep.final_round = budget.result(future)


def _time_configs(sweep: Sweep, ledger: Ledger, budget: Budget, advance: Callable[[float], object]) -> bool:
    """Whether every config was tried before the budget ran out."""
    shape, waiting = sweep.shape, deque(sweep.untimed)
    pending: deque[tuple[Config, Future[Timing]]] = deque()
    while True:
        while waiting and len(pending) < _IN_FLIGHT and not budget.spent:
            config = waiting.popleft()
            best_us = min((timing.time_us for timing in shape.trials.values() if timing.time_us), default=None)
            pending.append((config, ledger.trial(shape, config, best_us)))
        if not pending:
            return not waiting
        config, future = pending.popleft()
        timing = budget.result(future)
        if timing is None:
            return False
        shape.trials[config] = timing
        advance(1)
