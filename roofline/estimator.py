"""A family's physical model on one GPU, with its calibration if there is one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.calibration import Calibration
from roofline.config_array import ConfigArray, Floats, Mask
from roofline.gpus import Gpu
from roofline.model import Binary, Breach, Estimate, Model
from roofline.physics import Physics


@dataclass(frozen=True)
class Assessment:
    """All that the estimator knows of some configs on one problem."""

    estimate: Estimate
    limits: list[Breach]
    legal: Mask
    times_us: Floats  # calibrated; inf where a hard limit is broken
    trust: Floats  # from 0, physics alone, to 1, well inside the calibration's data


@dataclass(frozen=True)
class Estimator:
    """Says which configs are legal, and how long each would take.

    Times come from the version of the physics that the calibration was fitted on. Hard limits are always the current
    version's, since a calibration has no say in what can run.
    """

    model: Model
    gpu: Gpu
    calibration: Calibration | None = None
    uncalibrated_physics: Physics[Any] | None = None  # in place of the current version, where there is no calibration

    @property
    def physics(self) -> Physics[Any]:
        """The version that times come from."""
        if self.calibration:
            return self.calibration.physics_in(self.model)
        return self.uncalibrated_physics or self.model.PHYSICS[-1]

    def assess(self, configs: ConfigArray, problem: Problem) -> Assessment:
        physics = self.physics
        limits = self.model.hard_limits(configs, problem, self.gpu)
        legal = unbroken(limits, len(configs))
        estimate = self.model.estimate(configs, problem, self.gpu, physics=physics)
        times_us, trust = np.where(legal, estimate.time_us, np.inf), np.zeros(len(configs))
        if self.calibration and legal.any():
            factors, trust[legal] = self.calibration.correct(configs, estimate, legal, physics.inputs)
            times_us[legal] = np.maximum(times_us[legal] * factors, self.model.floor_us(problem, self.gpu))
        return Assessment(estimate, limits, legal, times_us, trust)

    def times_us(self, configs: ConfigArray, problem: Problem) -> Floats:
        return self.assess(configs, problem).times_us

    def time_us(self, config: Config, problem: Problem, binary: Binary | None = None) -> float:
        """One config's time. With `binary`, it moves as far as the true resources move the uncalibrated estimate."""
        configs = ConfigArray.of(type(config), [config])
        assumed = self.assess(configs, problem)
        if binary is None:
            return float(assumed.times_us[0])
        if binary.shared_bytes > self.gpu.shared_bytes_per_block:
            return np.inf
        compiled = self.model.estimate(configs, problem, self.gpu, binary, self.physics)
        change = compiled.time_us / assumed.estimate.time_us
        return max(float(assumed.times_us[0] * change[0]), self.model.floor_us(problem, self.gpu))


def unbroken(breaches: list[Breach], size: int) -> Mask:
    """The configs that break none of the rules."""
    clear = np.ones(size, bool)
    for breach in breaches:
        clear &= ~breach.broken
    return clear
