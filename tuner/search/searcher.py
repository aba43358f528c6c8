"""One study for each shape, and what they learn for each other."""

import zlib
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from autotune_configs.names import one_of
from autotune_configs.problems import Problem
from roofline.config_array import Ints
from roofline.estimator import Estimator
from roofline.pruning import Pruned
from tuner.search.study import Study, Sweep

if TYPE_CHECKING:
    from tuner.search.surrogate import SharedPrior

SAMPLERS = ("model", "tpe", "random")


class Searcher:
    """Optuna and scipy are slow to import and a sweep needs neither, so they load with the first real search."""

    def __init__(self, estimator: Estimator, *, sampler: str = "model", trials: int, seed: int = 0) -> None:
        self.estimator, self.trials, self.seed = estimator, trials, seed
        self.sampler = one_of("sampler", sampler, SAMPLERS)

    def study(self, problem: Problem, pruned: Pruned) -> Study:
        order = _best_first(pruned)
        if self.trials >= len(order):
            return Sweep(self.estimator, problem, pruned.configs.take(order))
        from tuner.search.optuna_study import OptunaStudy
        from tuner.search.samplers import BaselineSampler, GuidedSampler

        rng = np.random.default_rng([self.seed % 2**64, zlib.crc32(problem.search_key().encode())])
        if self.sampler == "model":
            guided = GuidedSampler(pruned, order, self.trials, rng, self._lessons)
            return OptunaStudy(self.estimator, problem, guided, self.trials)
        listed = order[pruned.kept[order] | (np.arange(len(order)) < max(self.trials, 2))]
        baseline = BaselineSampler(pruned.configs.take(listed), self.sampler, rng)
        return OptunaStudy(self.estimator, problem, baseline, self.trials)

    @cached_property
    def _lessons(self) -> "SharedPrior":
        from tuner.search.surrogate import SharedPrior

        return SharedPrior()


def _best_first(pruned: Pruned) -> Ints:
    """Indices of the configs that a search may try, none twice, whatever order they were listed in."""
    indices = np.flatnonzero(pruned.sensible)
    columns = pruned.configs.columns[:, indices]
    order = np.lexsort((*columns[::-1], pruned.times_us[indices]))
    is_new = np.diff(columns[:, order], prepend=-1).any(0)
    return indices[order[is_new]]
