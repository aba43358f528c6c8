"""How far the model's verdict on a shape can be off, by its errors on a recorded shape nearby."""

import math
from collections.abc import Sequence
from dataclasses import replace

from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families import OPS
from tuner.review.effects import Effect, Judge
from tuner.review.samples import shipped_estimator

_NEAR = 2  # shapes are near each other if no size differs by more than this factor
_MARGIN = 2  # one shape shows how large the error is about there, and not its largest


def allowing_for_model_error(effect: Effect, measured: Sequence[Effect], judge: Judge) -> Effect:
    """A predicted effect, with its noise raised to the model's error on the nearest measured shape, if one is near."""
    if not effect.slowdown or not effect.new.winner:  # that nothing can run is no matter of estimates
        return effect
    nearest = min(measured, key=lambda other: _distance(effect.problem, other.problem), default=None)
    if nearest is None or _distance(effect.problem, nearest.problem) > _NEAR:
        return effect
    error = max(_error_of_verdict(nearest, judge), _error_of_winners(effect, nearest, judge.gpu))
    return replace(effect, noise=effect.noise + _MARGIN * error)


def _distance(first: Problem, second: Problem) -> float:
    """The largest factor between two shapes' sizes."""
    sizes = first.extent(), second.extent()
    if (first.element_bytes, first.form(), len(sizes[0])) != (second.element_bytes, second.form(), len(sizes[1])):
        return math.inf
    return max(max(one / other, other / one) for one, other in zip(*sizes, strict=True))


def _error_of_verdict(measured: Effect, judge: Judge) -> float:
    """By what share the model's speedup on a measured shape is under the recording's."""
    predicted = judge.prediction(measured.problem)
    if not predicted or not predicted.speedup or not measured.speedup or not predicted.new.winner:
        return 0.0
    return measured.speedup / predicted.speedup - 1


def _error_of_winners(effect: Effect, measured: Effect, gpu: Gpu) -> float:
    """By what share the model misjudges, on the measured shape, the configs that win on either shape.

    An error that they all share cancels in a ratio of times, so only the spread counts.
    """
    recorded_us = measured.old.times_us | measured.new.times_us
    winners = {side.winner for side in (effect.old, effect.new, measured.old, measured.new)}
    timed = [config for config, time_us in recorded_us.items() if config in winners and time_us < math.inf]
    if not timed:
        return 0.0
    problem = measured.problem
    estimates_us = shipped_estimator(gpu, problem.op).times_us(
        ConfigArray.of(OPS[problem.op].config_type, timed), problem
    )
    ratios = [
        us / recorded_us[config] for config, us in zip(timed, estimates_us.tolist(), strict=True) if us < math.inf
    ]
    return max(ratios) / min(ratios) - 1 if ratios else 0.0
