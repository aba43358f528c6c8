"""Choose each shape's finalists: the configs that are timed again after the search, side by side with stock.

A set serves many shapes, so selection must know how a config does on all of them. A shape's finalists are therefore
its own best configs, and also those that did well on the other shapes of its group.

Selection refuses a config that costs an epilogue fusion, so most finalists are configs that are likely to take one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from autotune_configs.configs import Config
from roofline.config_array import ConfigArray, Floats
from roofline.estimator import Estimator
from tuner.families import clamped, family_of
from tuner.results import ShapeResult
from tuner.run.search_driver import Searched
from tuner.selection.coverage import group_of
from tuner.selection.doubt import twins

_TILES_NOMINATED = 4  # by each shape
_MOST_DOUBTFUL = 2
_MOST_NOMINEES = 160
_POOL_SIZE = 16  # configs that a group's shapes share
_TIMED_FROM_POOL = 10  # on each shape
_LARGEST_SLOWDOWN = 4.0  # beyond this, a config is equally useless to a shape
_CANNOT_RUN = 9.0  # a loss far above that of the largest slowdown


@dataclass(frozen=True)
class _Favourites:
    """What one shape's search found."""

    nominees: list[Config]  # of those that a set is likely to accept, the best of each of the best tiles, best first
    doubtful: list[Config]  # faster than all of those, but unlikely to take a fused epilogue


def choose_finalists(
    searched: Sequence[Searched],
    estimator: Estimator,
    in_tree: Callable[[ShapeResult], list[Config]],
    predicted: bool = False,
) -> list[list[Config]]:
    """Each shape's finalists. `in_tree` gives what the tree offers a shape now, which is timed to see if it holds.

    Where times are `predicted`, no trial has settled the model's doubts, so the favourite's twins are finalists too.
    """
    groups = defaultdict(list)
    for entry in searched:
        groups[str(group_of(entry.shape.problem))].append(entry)
    finalists = {}
    for entries in groups.values():
        favourites = [_favourites(entry, estimator) for entry in entries]
        from_pool = _best_of_shared_pool(entries, favourites, estimator.gpu.arch)
        for entry, own, shared in zip(entries, favourites, from_pool, strict=True):
            if entry.shape.is_minor:
                own, shared = _Favourites(own.nominees[:1], doubtful=[]), shared[:1]
            problem = entry.shape.problem
            hedges = twins(shared[0], problem, estimator.gpu.arch) if predicted and shared else []
            wanted, templates = _by_priority(own, shared, hedges, in_tree(entry.shape)), entry.shape.templates
            finalists[problem] = [config for config in wanted if config.template() in templates]
    return [finalists[entry.shape.problem] for entry in searched]


def _by_priority(own: _Favourites, shared: list[Config], hedges: list[Config], in_tree: list[Config]) -> list[Config]:
    """Order a shape's finalists. A predicted run compiles only the first few, and proposes only what it compiled."""
    likely_in_set, other_shared = shared[:2], shared[2:]
    winner, runner_up = own.nominees[:1], own.nominees[1:2]
    fastest_doubtful, next_doubtful = own.doubtful[:1], own.doubtful[1:]
    ordered = [
        *likely_in_set,  # they serve this shape and others too
        *winner,  # the best that a set is likely to give this shape
        *hedges,  # in case the model is wrong about a knob
        *fastest_doubtful,  # only a compile can tell whether it fuses, and it is the measure of what a set loses here
        *other_shared,
        *runner_up,
        *next_doubtful,
        *in_tree,
    ]
    return list(dict.fromkeys(ordered))


def _favourites(entry: Searched, estimator: Estimator) -> _Favourites:
    shape = entry.shape
    configs = ConfigArray.of(entry.shortlist.kind, dict.fromkeys([*shape.trials, *entry.shortlist]))
    guesses_us = entry.study.best_guess_us(configs)
    is_untried = np.arange(len(configs)) >= len(shape.trials)
    timed_first_then_fastest = np.lexsort((guesses_us, is_untried))
    order = [index for index in timed_first_then_fastest if np.isfinite(guesses_us[index])]

    likely_fuses = family_of(shape.problem.op).autotuning.likely_fuses(configs, shape.problem, estimator.gpu)
    acceptable = [index for index in order if likely_fuses[index] or configs[index] in shape.stock]
    if not acceptable:
        return _Favourites(_best_of_each_tile(configs, order)[:_TILES_NOMINATED], doubtful=[])
    ahead_of_them = order[: order.index(acceptable[0])]
    return _Favourites(
        nominees=_best_of_each_tile(configs, acceptable)[:_TILES_NOMINATED],
        doubtful=_best_of_each_tile(configs, ahead_of_them)[:_MOST_DOUBTFUL],
    )


def _best_of_each_tile(configs: ConfigArray, best_first: Sequence[int]) -> list[Config]:
    by_tile: dict[tuple[int, ...], Config] = {}
    for index in best_first:
        by_tile.setdefault(configs[index].tile(), configs[index])
    return list(by_tile.values())


def _best_of_shared_pool(entries: Sequence[Searched], favourites: list[_Favourites], arch: str) -> list[list[Config]]:
    """Pick a small pool that serves all of a group's shapes well, and give each shape its best of it, clamped."""
    nominees = _most_voted(favourites)
    if not nominees:
        return [[] for _ in entries]
    clamped_nominees = [[clamped(config, entry.shape.problem, arch) for config in nominees] for entry in entries]
    losses = np.array([_guessed_losses(*pair) for pair in zip(entries, clamped_nominees, strict=True)])
    pool = _greedy_pool(losses, weights=np.array([entry.shape.count for entry in entries]))

    chosen = []
    for configs, shape_losses in zip(clamped_nominees, losses, strict=True):
        best_first = sorted(pool, key=shape_losses.__getitem__)
        runnable = [configs[column] for column in best_first if shape_losses[column] < _CANNOT_RUN]
        chosen.append(list(dict.fromkeys(runnable))[:_TIMED_FROM_POOL])
    return chosen


def _most_voted(favourites: list[_Favourites]) -> list[Config]:
    """Each shape gives its last nominee one vote, the one before it two, and so on."""
    votes: Counter[Config] = Counter()
    for own in favourites:
        votes.update({config: len(own.nominees) - place for place, config in enumerate(own.nominees)})
    return [config for config, _ in votes.most_common(_MOST_NOMINEES)]


def _guessed_losses(entry: Searched, configs: list[Config]) -> Floats:
    """For each config, the log of its expected time on the shape over the best one's."""
    guesses_us = entry.study.best_guess_us(ConfigArray.of(entry.shortlist.kind, configs))
    templates = entry.shape.templates
    guesses_us[[config.template() not in templates for config in configs]] = np.inf
    can_run = np.isfinite(guesses_us)
    losses = np.full(len(configs), _CANNOT_RUN)
    losses[can_run] = np.log(np.minimum(guesses_us[can_run] / guesses_us.min(), _LARGEST_SLOWDOWN))
    return losses


def _greedy_pool(losses: Floats, weights: Floats) -> list[int]:
    """Add the config that most lowers the shapes' loss. When none does, start over, to find second choices too."""
    pool: list[int] = []
    unserved = np.full(len(losses), np.inf)
    current = unserved
    while len(pool) < min(_POOL_SIZE, losses.shape[1]):
        totals = weights @ np.minimum(losses, current[:, None])
        totals[pool] = np.inf
        pool.append(int(totals.argmin()))
        lowered = np.minimum(current, losses[:, pool[-1]])
        current = lowered if (lowered < current).any() else unserved
    return pool
