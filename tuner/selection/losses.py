"""A run's times as a table: what each shape loses when it is served by each config.

A loss is log(time / the shape's best time), so 0 is perfect and 0.01 is 1% slower.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, Mode
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigSet
from roofline.config_array import Floats
from roofline.gpus import Gpu
from tuner.families import OPS, clamped, family_of
from tuner.legality import breaches, probes
from tuner.results import FAILED_SLOWDOWN, RunResult, ShapeResult
from tuner.selection.doubt import handicaps
from tuner.selection.fusion import barred_for_fusion, stock_fuses, unfusable_twins

FAILED = math.log(FAILED_SLOWDOWN)
_SLOWEST = math.log(FAILED_SLOWDOWN - 1)  # so that any config that works beats one that does not
_TIE_BREAK = 1e-5
_LARGEST_POOL = 384
_MERIT_POWER = 8  # a config 9% off a shape's best earns half the merit of the winner
_LEAST_PREDICTED_GAIN = 0.01  # stands in for the noise: the model cannot tell closer configs apart
_CLEAR_LEAD = 2.5  # in units of the noise: too much for luck, even among thousands of timings
_LUCKY_SHARE = 0.1  # of shapes on which an equal config leads by the noise

# A config's time is made worse by this many times its noise, so that a close call goes to what is already in use.
_HANDICAP_IN_TREE, _HANDICAP_STOCK, _HANDICAP_NEW = -1, 0, 1


@dataclass(frozen=True)
class Losses:
    """A row for each shape of one group, and a column for each config."""

    problems: list[Problem]
    weights: Floats  # each shape's calls
    configs: list[Config]
    timed: Floats  # as timed, for the figures reported
    judged: Floats  # for choosing: with the handicaps, and without leads that may be luck
    of_stock: Floats  # each shape's loss with Inductor's own configs, as timed; 0 where none of them has a time
    of_library: Floats  # the same for the vendor library, which may be below 0; infinite without a time
    worlds: Floats  # for predicted times, the `handicaps` of the model's doubts; otherwise one row of zeros


class _Loss(NamedTuple):
    timed: float
    judged: float
    lead: float  # of a new config over all that is in use, in units of the noise; NaN for any other config


_UNUSABLE = _Loss(FAILED, FAILED, math.nan)


def tabulate(
    run: RunResult, shapes: Sequence[ShapeResult], coverage: Condition, present: Sequence[ConfigSet]
) -> Losses:
    """The table for one group's shapes, without configs that cost a fusion or could not run somewhere in `coverage`."""
    op = OPS[run.op]
    hardest = next(iter(probes(op, coverage, run.gpu)), shapes[0].problem)
    pool = _pool(shapes)
    unsafe = breaches(op, pool, family_of(run.op).shapes.hardest_alike(hardest), run.gpu)
    configs = _keeping_fusions([config for config in pool if config not in unsafe], shapes, run.gpu)

    timed, judged = np.full((2, len(shapes), len(configs)), FAILED)
    leads, of_stock = np.full_like(timed, np.nan), np.zeros(len(shapes))
    columns = _ClampedColumns(configs, run.gpu)
    for row, shape in enumerate(shapes):
        columns_of = columns.for_problem(shape.problem)
        losses = _shape_losses(run, shape, configs_for(present, shape.problem, run.gpu))
        # A config that was not worth timing on this shape is taken to be as slow as the slowest that was timed.
        timed[row] = max(loss.timed for loss in losses.values())
        of_stock[row] = min((losses[config].timed for config in shape.stock if config in losses), default=0)
        for config in shape.times:
            for column in columns_of.get(config, ()):
                timed[row, column], judged[row, column], leads[row, column] = losses.get(config, _UNUSABLE)
    _discount_luck(judged, leads)

    return Losses(
        problems=[shape.problem for shape in shapes],
        weights=np.array([shape.count for shape in shapes], float),
        configs=configs,
        timed=timed,
        judged=judged,
        of_stock=of_stock,
        of_library=np.array([_library_loss(shape) for shape in shapes]),
        worlds=handicaps(configs) if run.evidence == "predicted" else np.zeros((1, len(configs))),
    )


def configs_for(sets: Sequence[ConfigSet], problem: Problem, gpu: Gpu, mode: Mode = MAX_AUTOTUNE) -> list[Config]:
    """The configs of those sets that cover a shape in a mode, clamped to it."""
    traits = problem.traits()
    covering = [entry for entry in sets if entry.mode == mode and entry.covers_traits(traits)]
    rules = family_of(problem.op).rules
    configs = [config for entry in covering for config in entry.configs]
    configs = [config for config in configs if rules.takes(gpu.arch, problem.op, config.template(), traits)]
    return list(dict.fromkeys(clamped(config, problem, gpu.arch) for config in configs))


def covering_any(sets: Sequence[ConfigSet], problems: Sequence[Problem], mode: Mode) -> list[ConfigSet]:
    return [entry for entry in sets if entry.mode == mode and any(map(entry.covers, problems))]


def usable_times(shape: ShapeResult) -> dict[Config, float]:
    """The times of the configs that a set may offer."""
    eligible = ((config, timing) for config, timing in shape.times.items() if config in shape.eligible)
    return {config: timing.time_us for config, timing in eligible if timing.time_us}


def judged_loss(run: RunResult, shape: ShapeResult, configs: Sequence[Config], present: Sequence[Config]) -> float:
    """A shape's loss with the best of `configs`, when the tree now offers it `present`."""
    losses = _shape_losses(run, shape, present)
    return min((losses[config].judged for config in configs if config in losses), default=FAILED)


def _keeping_fusions(configs: list[Config], shapes: Sequence[ShapeResult], gpu: Gpu) -> list[Config]:
    """Leave out each config that, clamped to some shape, may cost it a fusion."""
    columns, costly = _ClampedColumns(configs, gpu), set[int]()
    twins = {config for shape in shapes for config in unfusable_twins(shape, gpu)}
    for shape in shapes:
        # A twin that was excused on one shape may win on another, where it was not timed.
        untimed_twins = twins.difference(shape.times) if stock_fuses(shape) else set()
        for config in barred_for_fusion(shape, gpu) | untimed_twins:
            costly.update(columns.for_problem(shape.problem).get(config, ()))
    return [config for column, config in enumerate(configs) if column not in costly]


def _shape_losses(run: RunResult, shape: ShapeResult, present: Sequence[Config]) -> dict[Config, _Loss]:
    """Each usable config's loss. A new one must beat stock by the noise, and stock must beat the tree's set by it."""
    best_us, best_noise_us = min((timing.time_us, timing.noise_us) for timing in shape.times.values() if timing.time_us)
    least_noise_us = best_us * _LEAST_PREDICTED_GAIN if run.evidence == "predicted" else 0
    as_good_as_best_us = best_us + max(best_noise_us, least_noise_us)
    inductors_own = [*shape.stock, *shape.baseline.plain, *shape.baseline.rivals]
    in_use = dict.fromkeys(inductors_own, _HANDICAP_STOCK) | dict.fromkeys(present, _HANDICAP_IN_TREE)
    times = usable_times(shape)
    best_in_use_us = min((time_us for config, time_us in times.items() if config in in_use), default=math.inf)

    losses = {}
    for config, time_us in times.items():
        noise_us = max(shape.times[config].noise_us, least_noise_us)
        handicap = in_use.get(config, _HANDICAP_NEW)
        lead = math.nan
        if config not in in_use:
            lead = (best_in_use_us - time_us) / noise_us if noise_us else math.inf
        handicapped_us = time_us if lead > 1 else time_us + handicap * noise_us
        judged = _loss(max(handicapped_us / as_good_as_best_us, 1)) + (handicap - _HANDICAP_IN_TREE) * _TIE_BREAK
        losses[config] = _Loss(_loss(time_us / best_us), judged, lead)
    return losses


def _library_loss(shape: ShapeResult) -> float:
    if not (shape.library and shape.library.time_us):
        return math.inf
    return math.log(shape.library.time_us / min(timing.time_us for timing in shape.times.values() if timing.time_us))


def _loss(slowdown: float) -> float:
    return min(math.log(slowdown), _SLOWEST)


def _discount_luck(judged: Floats, leads: Floats) -> None:
    """Take away the wins of new configs that may be no better than those in use. Changes `judged` in place.

    Among many timings, some equal config leads by the noise. So a new config must lead clearly on one shape, or on
    more shapes than chance would give it: the binomial's mean and two standard deviations.
    """
    is_new = ~np.isnan(leads)
    contests = is_new.sum(axis=0)
    leads_by_chance = _LUCKY_SHARE * contests + 2 * np.sqrt(_LUCKY_SHARE * (1 - _LUCKY_SHARE) * contests)
    leads_clearly = (leads > _CLEAR_LEAD).any(axis=0)
    leads_often = (leads > 1).sum(axis=0) > leads_by_chance
    unproven = is_new & ~(leads_clearly | leads_often)
    best_in_use = judged.min(axis=1, where=~is_new, initial=FAILED, keepdims=True)
    np.maximum(judged, best_in_use + _TIE_BREAK, out=judged, where=unproven & (best_in_use < FAILED))


def _pool(shapes: Sequence[ShapeResult]) -> list[Config]:
    """The configs that come near the best most often. Their number is bounded, so the table grows only with shapes."""
    merit: dict[Config, float] = defaultdict(float)
    for shape in shapes:
        times = usable_times(shape)
        best_us = min(times.values())
        for config, time_us in times.items():
            merit[config] += shape.count * (best_us / time_us) ** _MERIT_POWER
    by_merit = sorted(merit, key=lambda config: (-merit[config], astuple(config)))
    return sorted(by_merit[:_LARGEST_POOL], reverse=True)  # large tiles first, so that they win ties


class _ClampedColumns:
    """Which of the table's columns become each config, once clamped to a shape.

    Clamping every config to every shape is slow. Two shapes that clamp the largest value of every knob alike clamp
    all the configs alike, so that is the key of a cache. Subgraphs follow no such order, so each is in the key.
    """

    def __init__(self, configs: list[Config], gpu: Gpu) -> None:
        self._configs, self._arch = configs, gpu.arch
        self._key_configs = [config for config in configs if config.is_subgraph()]
        if kernels := [config for config in configs if not config.is_subgraph()]:
            self._key_configs.append(type(kernels[0])(*map(max, zip(*map(astuple, kernels), strict=True))))
        self._known: dict[object, dict[Config, list[int]]] = {}

    def for_problem(self, problem: Problem) -> dict[Config, list[int]]:
        key = problem.dtype, *(clamped(config, problem, self._arch) for config in self._key_configs)
        if key not in self._known:
            self._known[key] = defaultdict(list)
            for column, config in enumerate(self._configs):
                self._known[key][clamped(config, problem, self._arch)].append(column)
        return self._known[key]
