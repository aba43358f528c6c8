"""The search of one shape, as the driver sees it."""

import math
from abc import ABC, abstractmethod

import numpy as np

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray, Floats
from roofline.estimator import Estimator


class Study(ABC):
    def __init__(self, estimator: Estimator, problem: Problem) -> None:
        self._estimator, self._problem = estimator, problem
        self._told_us: dict[Config, float] = {}

    @abstractmethod
    def ask(self) -> Config | None:
        """A config not asked for before, or None when trials or configs are used up. Answers may come later."""

    def tell(self, config: Config, time_us: float | None) -> None:
        """None is a config that failed."""
        self._told_us[config] = time_us if time_us and time_us > 0 else math.inf

    def best_guess_us(self, configs: ConfigArray) -> Floats:
        """The present best guess: the time told where there is one, and inf for a config that cannot run."""
        guesses = self._guess_us(configs)
        return np.array([self._told_us.get(config, guess) for config, guess in zip(configs, guesses, strict=True)])

    def _guess_us(self, configs: ConfigArray) -> Floats:
        """The estimate, moved by as much as it has been off on this shape."""
        told = ConfigArray.of(configs.kind, self._told_us)
        both = ConfigArray(configs.kind, np.hstack([told.columns, configs.columns]))
        expected_us, estimates_us = np.split(self._estimator.times_us(both, self._problem), [len(told)])
        told_us = np.array(list(self._told_us.values()))
        ran = np.isfinite(told_us) & np.isfinite(expected_us)
        return estimates_us * (np.median(told_us[ran] / expected_us[ran]) if ran.any() else 1)


class Sweep(Study):
    """With a trial for every config there is nothing to choose, so they go in the model's order."""

    def __init__(self, estimator: Estimator, problem: Problem, configs: ConfigArray) -> None:
        super().__init__(estimator, problem)
        self._untried = iter(configs)

    def ask(self) -> Config | None:
        return next(self._untried, None)
