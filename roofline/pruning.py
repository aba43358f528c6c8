"""Hard limits first, then configs not worth a compile, then those that the model puts far from the best."""

from dataclasses import dataclass

import numpy as np

from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray, Floats, Mask
from roofline.estimator import Assessment, Estimator, unbroken
from roofline.model import Breach, Estimate, Model

_MOST_KEPT = 0.045  # of the configs given
_ALWAYS_KEPT = 300


@dataclass(frozen=True)
class Pruned:
    """Some configs on one problem, and how far each got through pruning. Each mask lies within the one before it."""

    configs: ConfigArray
    estimate: Estimate
    times_us: Floats
    trust: Floats
    legal: Mask
    sensible: Mask  # the search may still turn to these when the model proves wrong
    kept: Mask
    breaches: list[Breach]

    def verdict(self, index: int) -> str:
        return next((breach.reason(index) for breach in self.breaches if breach.broken[index]), "keep")


def prune(configs: ConfigArray, problem: Problem, estimator: Estimator) -> Pruned:
    model = estimator.model
    found = estimator.assess(configs, problem)
    waste = model.wasteful(configs, problem, estimator.gpu)
    sensible = found.legal & unbroken(waste, len(configs))
    slow = [_far_from_best(found, sensible, model), _outnumbered(found, sensible)]
    kept = sensible & unbroken(slow, len(configs))
    breaches = [*found.limits, *waste, *slow]
    return Pruned(configs, found.estimate, found.times_us, found.trust, found.legal, sensible, kept, breaches)


def _far_from_best(found: Assessment, sensible: Mask, model: Model) -> Breach:
    """Drop configs that are estimated far slower than the best.

    The margin is narrower where a calibration can be trusted.
    """
    best_us = np.min(found.times_us, where=sensible, initial=np.inf)
    margin = np.interp(found.trust, (0, 1), (model.keep_within(False), model.keep_within(True)))
    return Breach(
        found.times_us > best_us * margin,
        lambda i: f"estimated {found.times_us[i] / best_us:.2f}x the best time, bound by {found.estimate.bound(i)}",
    )


def _outnumbered(found: Assessment, sensible: Mask) -> Breach:
    """Keep only so many of the fastest.

    Where the launch takes most of the time, nearly everything is close to the best, and only the order tells.
    """
    most, times_us = max(_ALWAYS_KEPT, int(_MOST_KEPT * len(sensible))), found.times_us[sensible]
    last_us = np.partition(times_us, most - 1)[most - 1] if len(times_us) > most else np.inf
    return Breach(found.times_us > last_us, lambda _: f"{most} others are estimated to be faster")
