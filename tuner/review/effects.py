"""What a change does to one shape: the fastest of the candidates before, and after."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from autotune_configs.configs import Config
from autotune_configs.lookup import Traits
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigTree
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.ops import OPS
from tuner.review.inductor_lists import candidates, inductors_own
from tuner.review.recorded import Recorded
from tuner.review.samples import can_run, estimator_for

Basis = Literal["measured", "predicted"]

_FAILURE = 10  # a shape left without a working config counts as this many times slower


@dataclass(frozen=True)
class Side:
    candidates: list[Config]
    times_us: dict[Config, float]  # of those that could be judged; infinite where one fails

    @property
    def time_us(self) -> float:
        return min(self.times_us.values(), default=math.inf)

    @property
    def winner(self) -> Config | None:
        return min(self.times_us, key=self.times_us.__getitem__) if self.time_us < math.inf else None


@dataclass(frozen=True)
class Effect:
    problem: Problem
    basis: Basis
    old: Side
    new: Side
    noise: float  # as a share of the time

    @cached_property
    def traits(self) -> Traits:
        return self.problem.traits()

    @cached_property
    def is_changed(self) -> bool:
        return set(self.old.candidates) != set(self.new.candidates)

    @property
    def speedup(self) -> float | None:
        """None where a tree has neither a set for the shape nor Inductor's list."""
        if not self.is_changed:
            return 1.0
        if not self.old.candidates or not self.new.candidates:
            return None
        before, after = self.old.time_us, self.new.time_us
        if math.inf in (before, after):
            return 1.0 if before == after else 1 / _FAILURE if after == math.inf else _FAILURE
        return before / after

    @property
    def slowdown(self) -> float:
        """The share by which the time grows; 0 unless that is beyond the noise."""
        growth = 1 / (self.speedup or 1) - 1
        return growth if growth > self.noise else 0.0


@dataclass(frozen=True)
class Judge:
    old: ConfigTree
    new: ConfigTree
    gpu: Gpu
    variant: str | None
    recorded: Recorded | None
    usual_noise: float  # where none was recorded

    def effect(self, problem: Problem) -> Effect | None:
        (before, were_ours), (after, are_ours) = (
            candidates(t, self.gpu, problem, self.variant) for t in (self.old, self.new)
        )
        if self.recorded and self._is_covered(self.recorded, problem, before, after, {*were_ours, *are_ours}):
            return self._measured(self.recorded, problem, before, after)
        configs = list(dict.fromkeys([*before, *after]))
        if not configs or not can_run(problem, self.gpu):
            return None
        array = ConfigArray.of(OPS[problem.op].config_type, configs)
        times = dict(zip(configs, estimator_for(self.gpu, problem.op).times_us(array, problem).tolist(), strict=True))
        old, new = (Side(side, {config: times[config] for config in side}) for side in (before, after))
        return Effect(problem, "predicted", old, new, self.usual_noise)

    def _is_covered(
        self, recorded: Recorded, problem: Problem, before: list[Config], after: list[Config], ours: set[Config]
    ) -> bool:
        """The recording must know each config that comes or goes, if not on this shape. Stock ones are excused."""
        timed = recorded.rows.get(problem, {}).keys()
        differing = set(before) ^ set(after)
        if any(side and timed.isdisjoint(side) for side in (before, after, differing)) or not (before or after):
            return False
        lacking = (differing & ours) - recorded.configs
        for tree in (self.old, self.new):
            lacking = lacking and lacking - set(inductors_own(tree, self.gpu, problem))
        return not lacking

    def _measured(self, recorded: Recorded, problem: Problem, before: list[Config], after: list[Config]) -> Effect:
        timed = recorded.rows[problem]
        old, new = (
            Side(side, {c: recorded.time_us(problem, c) for c in side if c in timed}) for side in (before, after)
        )
        noises = [recorded.noise_us(problem, side.winner) / side.time_us for side in (old, new) if side.winner]
        return Effect(problem, "measured", old, new, max(noises, default=0) or self.usual_noise)
