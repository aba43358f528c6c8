"""One study for each shape, and what they learn for each other."""

import zlib

import numpy as np

from autotune_configs.names import one_of
from autotune_configs.problems import Problem
from roofline.estimator import Estimator
from roofline.pruning import Pruned
from tuner.search.study import Study, Sweep
from tuner.search.surrogate import Lessons

SAMPLERS = ("model", "tpe", "random")


class Searcher:
    def __init__(self, estimator: Estimator, *, sampler: str = "model", trials: int, seed: int = 0) -> None:
        self.estimator, self.trials, self.seed = estimator, trials, seed
        self.sampler = one_of("sampler", sampler, SAMPLERS)
        self._lessons = Lessons()

    def study(self, problem: Problem, pruned: Pruned) -> Study:
        if self.trials >= pruned.sensible.sum():
            return Sweep(self.estimator, problem, pruned)
        from tuner.search import samplers  # Optuna is slow to import, and a sweep does not need it

        rng = np.random.default_rng([self.seed % 2**64, zlib.crc32(repr(problem).encode())])
        if self.sampler == "model":
            return samplers.GuidedStudy(self.estimator, problem, pruned, self.trials, rng, self._lessons)
        return samplers.BaselineStudy(self.estimator, problem, pruned, self.trials, rng, self.sampler)
