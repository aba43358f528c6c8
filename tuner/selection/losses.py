"""A run's times as a table: what each shape loses when it is served by each config."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from autotune_configs.configs import Config, clamped
from autotune_configs.lookup import Condition
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigSet
from roofline.config_array import ConfigArray, Floats, Mask
from roofline.gpus import Gpu
from tuner.ops import OPS
from tuner.results import RunResult, ShapeResult
from tuner.selection.probes import breaches, probes

FAILED = math.log(10)  # a shape left without a working config counts as running at a tenth of its speed
_SLOWEST = math.log(9)  # so that any config that works beats one that does not
_TIE_BREAK = 1e-5
_LARGEST_POOL = 384
_LEAST_PREDICTED_GAIN = 0.01  # stands in for the noise: the model cannot tell closer configs apart
_CLEAR_LEAD = 2.5  # in units of the noise: too much for luck, even among thousands of timings
_LUCKY_SHARE = 0.1  # of shapes on which an equal config leads by the noise


@dataclass(frozen=True)
class Losses:
    """Shapes of one kind by configs. A loss is the log of a time over the shape's best time."""

    problems: list[Problem]
    weights: Floats
    configs: list[Config]
    has_headroom: Mask
    timed: Floats  # as timed, for the figures reported
    judged: Floats  # for choosing: differences within the noise go to what is already in use


class _Loss(NamedTuple):
    timed: float
    judged: float
    lead: float  # of a newcomer over all that is in use, in units of the noise; NaN for any other config


_UNUSABLE = _Loss(FAILED, FAILED, math.nan)


def tabulate(run: RunResult, shapes: Sequence[ShapeResult], reach: Condition, present: Sequence[ConfigSet]) -> Losses:
    op = OPS[run.op]
    configs = _pool(shapes)
    hardest = probes(op, reach, run.gpu)[:1] or [shapes[0].problem]
    unsafe = breaches(op, configs, hardest[0], run.gpu)
    configs = [config for config in configs if config not in unsafe]
    timed, judged = np.full((2, len(shapes), len(configs)), FAILED)
    leads = np.full_like(timed, np.nan)
    columns = _Columns(configs, run.gpu)
    for row, shape in enumerate(shapes):
        serving = columns.serving(shape.problem)
        losses = _shape_losses(run, shape, offered(present, shape.problem, run.gpu))
        # A config that a shape did not think worth timing is taken to be as slow as the slowest that it did time.
        timed[row] = max(loss.timed for loss in losses.values())
        for config in shape.times:
            for column in serving.get(config, ()):
                timed[row, column], judged[row, column], leads[row, column] = losses.get(config, _UNUSABLE)
    _discount_luck(judged, leads)
    has_headroom = op.model.has_headroom(ConfigArray.of(op.config_type, configs), hardest[0], run.gpu)
    weights = np.array([shape.count for shape in shapes], float)
    return Losses([shape.problem for shape in shapes], weights, configs, has_headroom, timed, judged)


def offered(sets: Sequence[ConfigSet], problem: Problem, gpu: Gpu) -> list[Config]:
    """What these sets give a shape, clamped to it."""
    configs = (config for entry in sets if entry.covers(problem) for config in entry.configs)
    return list(dict.fromkeys(clamped(config, problem, gpu.arch) for config in configs))


def usable_times(shape: ShapeResult) -> dict[Config, float]:
    return {config: t.time_us for config, t in shape.times.items() if t.time_us and config in shape.eligible}


def judged_loss(run: RunResult, shape: ShapeResult, configs: Sequence[Config], present: Sequence[Config]) -> float:
    losses = _shape_losses(run, shape, present)
    return min((losses[config].judged for config in configs if config in losses), default=FAILED)


def _shape_losses(run: RunResult, shape: ShapeResult, present: Sequence[Config]) -> dict[Config, _Loss]:
    """A newcomer must beat stock by the noise, and stock must beat the tree's present set by it."""
    best_us, best_noise_us = min((t.time_us, t.noise_us) for t in shape.times.values() if t.time_us)
    least_noise_us = best_us * _LEAST_PREDICTED_GAIN if run.evidence == "predicted" else 0
    best_noise_us = max(best_noise_us, least_noise_us)
    standing = dict.fromkeys(shape.stock, 0) | dict.fromkeys(present, -1)
    times = usable_times(shape)
    in_use_us = min((time_us for config, time_us in times.items() if config in standing), default=math.inf)
    losses = {}
    for config, time_us in times.items():
        handicap, noise_us = standing.get(config, 1), max(shape.times[config].noise_us, least_noise_us)
        lead = math.nan if config in standing else (in_use_us - time_us) / noise_us if noise_us else math.inf
        doubted = max((time_us + (0 if lead > 1 else handicap) * noise_us) / (best_us + best_noise_us), 1)
        judged = min(math.log(doubted), _SLOWEST) + (handicap + 1) * _TIE_BREAK
        losses[config] = _Loss(min(math.log(time_us / best_us), _SLOWEST), judged, lead)
    return losses


def _discount_luck(judged: Floats, leads: Floats) -> None:
    """Among many timings, some equal config leads by the noise. Unless it does so often or clearly, it wins nothing."""
    is_new = ~np.isnan(leads)
    contests = is_new.sum(axis=0)
    by_chance = _LUCKY_SHARE * contests + 2 * np.sqrt(_LUCKY_SHARE * (1 - _LUCKY_SHARE) * contests)
    proven = (leads > _CLEAR_LEAD).any(axis=0) | ((leads > 1).sum(axis=0) > by_chance)
    in_use = judged.min(axis=1, where=~is_new, initial=FAILED, keepdims=True)
    np.maximum(judged, in_use + _TIE_BREAK, out=judged, where=is_new & ~proven & (in_use < FAILED))


def _pool(shapes: Sequence[ShapeResult]) -> list[Config]:
    """Bounded, so that the table grows only with the shapes. Large tiles come first and so win ties."""
    merit: dict[Config, float] = defaultdict(float)
    for shape in shapes:
        times = usable_times(shape)
        best_us = min(times.values())
        for config, time_us in times.items():
            merit[config] += shape.count * (best_us / time_us) ** 8
    return sorted(sorted(merit, key=lambda config: (-merit[config], astuple(config)))[:_LARGEST_POOL], reverse=True)


class _Columns:
    """Clamping every config to every shape is slow, and most shapes clamp alike."""

    def __init__(self, configs: list[Config], gpu: Gpu) -> None:
        self.configs, self.arch = configs, gpu.arch
        self.largest = type(configs[0])(*map(max, zip(*map(astuple, configs), strict=True))) if configs else None
        self.known: dict[object, dict[Config, list[int]]] = {}

    def serving(self, problem: Problem) -> dict[Config, list[int]]:
        """The columns that become each clamped config."""
        key = problem.dtype, self.largest and clamped(self.largest, problem, self.arch)
        if key not in self.known:
            self.known[key] = defaultdict(list)
            for column, config in enumerate(self.configs):
                self.known[key][clamped(config, problem, self.arch)].append(column)
        return self.known[key]
