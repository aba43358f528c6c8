"""Which configs each shape times side by side.

A set serves many shapes, so a shape also times the configs that did well on its neighbours.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future

import numpy as np

from autotune_configs.configs import Config, clamped
from roofline.config_array import ConfigArray, Floats
from roofline.estimator import Estimator
from tuner.results import ShapeResult
from tuner.run.budget import Budget
from tuner.run.ledger import Ledger
from tuner.run.search_driver import Searched
from tuner.selection.coverage import kind_of
from tuner.timers.timer import Timer, Timings

_NOMINEES = 4  # from each shape
_MOST_NOMINEES = 160
_POOL = 16
_SHARED = 10  # of the pool, for each shape
_HOPELESS = 4.0
_IN_FLIGHT_IN_A_HURRY = 8


def choose_finalists(
    searched: Sequence[Searched], estimator: Estimator, present: Callable[[ShapeResult], list[Config]]
) -> list[list[Config]]:
    """Most wanted first. `present` gives what the tree offers a shape now, which is timed to see if it still holds."""
    kinds = defaultdict(list)
    for entry in searched:
        kinds[str(kind_of(entry.shape.problem))].append(entry)
    finalists = {}
    for entries in kinds.values():
        leaders = [_leaders(entry, estimator) for entry in entries]
        for entry, own, shared in zip(entries, leaders, _shared(entries, leaders, estimator), strict=True):
            wanted = [*shared[:2], *own[:1], *own[-1:], *shared[2:], *own[1:2], *present(entry.shape)]
            finalists[entry.shape.problem] = list(dict.fromkeys(wanted))
    return [finalists[entry.shape.problem] for entry in searched]


def time_finalists(
    shapes: Sequence[ShapeResult],
    finalists: Sequence[list[Config]],
    timer: Timer,
    ledger: Ledger,
    budget: Budget,
    advance: Callable[[float], object],
) -> list[ShapeResult]:
    """The shapes that were timed within the budget."""
    waiting = deque(zip(shapes, finalists, strict=True))
    pending: deque[tuple[ShapeResult, Future[Timings]]] = deque()
    width = _IN_FLIGHT_IN_A_HURRY if budget.limited else len(shapes)
    while True:
        while waiting and len(pending) < width and not (budget.spent and len(waiting) < len(shapes)):
            shape, configs = waiting.popleft()
            pending.append((shape, ledger.finals(shape, configs)))
        if not pending:
            break
        shape, future = pending.popleft()
        timings = budget.result(future) or {}
        shape.library = timings.get(None)
        shape.times = {config: timing for config, timing in timings.items() if config}
        shape.eligible = {config for config, timing in shape.times.items() if timer.vouches_for(timing)}
        advance(1)
    return [shape for shape in shapes if shape.times]


def _leaders(entry: Searched, estimator: Estimator) -> list[Config]:
    """The best timed config, the best of other tiles, and last the best with registers to spare."""
    shape = entry.shape
    configs = ConfigArray.of(entry.shortlist.kind, dict.fromkeys([*shape.trials, *entry.shortlist]))
    guesses_us = entry.study.best_guess_us(configs)
    untried = np.arange(len(configs)) >= len(shape.trials)
    order = [index for index in np.lexsort((guesses_us, untried)) if np.isfinite(guesses_us[index])]
    by_tile: dict[tuple[int, ...], Config] = {}
    for config in (configs[index] for index in order):
        by_tile.setdefault(tuple(size for name, size in config.knobs().items() if "block" in name), config)
    roomy = estimator.model.has_headroom(configs, shape.problem, estimator.gpu)
    return [*list(by_tile.values())[:_NOMINEES], *[configs[index] for index in order if roomy[index]][:1]]


def _shared(entries: Sequence[Searched], leaders: list[list[Config]], estimator: Estimator) -> list[list[Config]]:
    """For each shape, its best of a small pool that serves all the shapes well."""
    votes: Counter[Config] = Counter()
    for own in leaders:
        votes.update({config: len(own) - place for place, config in enumerate(own)})
    nominees = [config for config, _ in votes.most_common(_MOST_NOMINEES)]
    if not nominees:
        return [[] for _ in entries]
    fitted, losses = [], np.empty((len(entries), len(nominees)))
    for row, entry in enumerate(entries):
        fitted.append([clamped(config, entry.shape.problem, estimator.gpu.arch) for config in nominees])
        guesses_us = np.minimum(entry.study.best_guess_us(ConfigArray.of(entry.shortlist.kind, fitted[-1])), 1e30)
        losses[row] = np.where(guesses_us < 1e30, np.log(np.minimum(guesses_us / guesses_us.min(), _HOPELESS)), 9)
    pool = _cover(losses, np.array([entry.shape.count for entry in entries]))
    ranked = ([column for column in sorted(pool, key=row.__getitem__) if row[column] < 9] for row in losses)
    return [
        list(dict.fromkeys(configs[column] for column in columns))[:_SHARED]
        for configs, columns in zip(fitted, ranked, strict=True)
    ]


def _cover(losses: Floats, weights: Floats) -> list[int]:
    """Greedy: each step adds the config that most lowers the loss. When none does, it starts over with the rest."""
    pool: list[int] = []
    left = np.full(len(losses), np.inf)
    while len(pool) < min(_POOL, losses.shape[1]):
        totals = weights @ np.minimum(losses, left[:, None])
        totals[pool] = np.inf
        pool.append(int(totals.argmin()))
        lowered = np.minimum(left, losses[:, pool[-1]])
        left = lowered if (lowered < left).any() else np.full(len(losses), np.inf)
    return pool
