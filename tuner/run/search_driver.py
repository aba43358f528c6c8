"""Drive many shapes' searches at once.

Answers are told in the order asked, however many workers there are and whichever ends first.
So a run is the same on any pool, and a resumed run asks the same questions as before.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent import futures
from dataclasses import dataclass, field

import numpy as np

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from roofline.pruning import prune
from roofline.variety import varied_first
from tuner.families import family_of
from tuner.results import Funnel, ShapeResult, Timing
from tuner.run.budget import Budget
from tuner.run.ledger import Ledger
from tuner.run.physics_versions import is_from_earlier_release
from tuner.search import Searcher, Study
from tuner.search.study import Continued
from tuner.timers.timer import Timer

_OPEN_STUDIES = 32
_OPEN_STUDIES_IN_A_HURRY = 16  # so that the shapes which matter most are searched to the end
_SHORTLIST = 64


@dataclass
class Searched:
    shape: ShapeResult
    study: Study
    shortlist: ConfigArray  # the model's favourites, and its favourites of those likely to take a fused epilogue
    trials: int = 1
    pending: int = field(default=0, repr=False)


def search(
    shapes: Sequence[ShapeResult],
    searcher: Searcher,
    timer: Timer,
    ledger: Ledger,
    budget: Budget,
    advance: Callable[[float], object],
    trials: Mapping[Problem, int] | None = None,
) -> list[Searched]:
    """Search every shape, and return those that got a time within the budget.

    `advance` hears of progress, in shapes. `trials` gives some shapes another number than the searcher's.
    """
    width = _OPEN_STUDIES_IN_A_HURRY if budget.limited else _OPEN_STUDIES
    depth = min(timer.trials_in_flight, -(-width // len(shapes)))
    unopened = _opened(shapes, searcher, timer, ledger, trials or {})
    opened: list[Searched] = []
    queue: deque[tuple[Searched, Config, futures.Future[Timing]]] = deque()

    def ask(entry: Searched) -> None:
        while entry.pending < depth and (config := entry.study.ask()):
            entry.pending += 1
            queue.append((entry, config, ledger.trial(entry.shape, config, _best_us(entry.shape))))
        if not entry.pending:
            advance(1 - len(entry.shape.trials) / entry.trials)

    while True:
        while len(queue) < width * depth and not (opened and budget.spent) and (entry := next(unopened, None)):
            opened.append(entry)
            ask(entry)
        if not queue:
            break
        entry, config, future = queue.popleft()
        if (timing := budget.result(future)) is None:
            continue
        entry.pending -= 1
        entry.shape.trials[config] = timing
        if not timing.is_passing_failure:  # which would turn the search away from configs like it
            entry.study.tell(config, timing.time_us)
        advance(1 / entry.trials)
        if not budget.spent:
            ask(entry)
    return [entry for entry in opened if entry.shape.trials]


def _opened(
    shapes: Sequence[ShapeResult], searcher: Searcher, timer: Timer, ledger: Ledger, trials: Mapping[Problem, int]
) -> Iterator[Searched]:
    """Prune each shape's space and open its study. It is lazy, since a pruned space takes megabytes."""
    estimator = searcher.estimator
    for shape in shapes:
        pruned = prune(timer.space(shape.problem, shape.templates), shape.problem, estimator)
        shape.funnel = Funnel(len(pruned.configs), int(pruned.legal.sum()), int(pruned.kept.sum()))
        order = np.argsort(pruned.times_us, kind="stable")
        order = varied_first(pruned.configs, order[pruned.sensible[order]])
        likely_fuses = family_of(shape.problem.op).autotuning.likely_fuses(pruned.configs, shape.problem, estimator.gpu)
        fusing = order[likely_fuses[order]]
        best = np.array(list(dict.fromkeys([*order[:_SHORTLIST], *fusing[:_SHORTLIST]])), np.int64)
        allowed = trials.get(shape.problem, searcher.trials)
        study = searcher.study(shape.problem, pruned, allowed)
        if is_from_earlier_release(estimator) and not timer.repeatable:
            study = Continued(estimator, shape.problem, ledger.logged_trials(shape.problem), study, allowed)
        yield Searched(shape, study, pruned.configs.take(best), allowed)


def _best_us(shape: ShapeResult) -> float | None:
    return min((timing.time_us for timing in shape.trials.values() if timing.time_us), default=None)
