"""Hard limits first, then configs not worth a compile, then those that the model puts far from the best."""

from dataclasses import dataclass

import numpy as np

from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray, Floats, Mask
from roofline.estimator import Estimator, unbroken
from roofline.model import Breach, Estimate

# Where the launch takes most of the time, nearly everything is close to the best, and the order is all there is.
_MOST_KEPT = 0.045
_ALWAYS_KEPT = 300


@dataclass(frozen=True)
class Pruned:
    """Each mask lies within the one before it."""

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
    best_us = np.min(found.times_us, where=sensible, initial=np.inf)
    loose, tight = model.keep_within(False), model.keep_within(True)
    far = found.times_us > best_us * (loose + (tight - loose) * found.trust)

    def too_slow(index: int) -> str:
        return f"estimated {found.times_us[index] / best_us:.2f}x the best time, bound by {found.estimate.bound(index)}"

    most = max(_ALWAYS_KEPT, int(_MOST_KEPT * len(configs)))
    crowded = found.times_us > _nth_least(found.times_us[sensible], most)
    breaches = [
        *found.limits,
        *waste,
        Breach(far, too_slow),
        Breach(crowded, lambda _: f"{most} others are estimated faster"),
    ]
    return Pruned(
        configs,
        found.estimate,
        found.times_us,
        found.trust,
        found.legal,
        sensible,
        sensible & ~far & ~crowded,
        breaches,
    )


def _nth_least(values: Floats, n: int) -> float:
    return np.partition(values, n - 1)[n - 1] if len(values) > n else np.inf
