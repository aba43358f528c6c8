"""Optuna studies: our model-guided sampler, and TPE and random search as baselines."""

from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState
from scipy.special import ndtr

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray, Floats
from roofline.estimator import Estimator
from roofline.pruning import Pruned
from tuner.search.study import Study, best_first
from tuner.search.surrogate import Lessons, Surrogate, coordinates

optuna.logging.set_verbosity(optuna.logging.WARNING)

_POOL = 700


class GuidedStudy(Study):
    def __init__(self, estimator: Estimator, problem: Problem, pruned: Pruned, trials: int, rng: np.random.Generator, lessons: Lessons) -> None:
        super().__init__(estimator, problem)
        order = best_first(pruned)[: max(_POOL, trials)]
        self.configs = pruned.configs.take(order)
        self.prior = np.log(pruned.times_us[order])
        self.points = lessons.points(coordinates(pruned.configs, pruned.estimate, order), pruned.trust[order])
        self.lessons, self.trials = lessons, trials
        self.asked: dict[Config, int] = {}
        self.seen: list[int] = []
        self.surrogate = Surrogate(self.points.take([]), np.zeros(0))

    def ask(self) -> Config | None:
        if len(self.asked) >= self.trials:
            return None
        mean, spread = self.surrogate.predict(self.points, self.lessons)
        score = self.prior + mean - (spread if self.seen else 0)
        score[list(self.asked.values())] = np.inf
        index = int(np.argmin(score))
        self.asked[self.configs[index]] = index
        return self.configs[index]

    def tell(self, config: Config, time_us: float | None) -> None:
        super().tell(config, time_us)
        if time_us and np.isfinite(time_us):
            index = self.asked[config]
            self.seen.append(index)
            self.lessons.count(self.surrogate.evidence(), -1)
            self.surrogate = Surrogate(self.points.take(self.seen), np.append(self.surrogate.errors, np.log(time_us) - self.prior[index]))
            self.lessons.count(self.surrogate.evidence(), 1)
