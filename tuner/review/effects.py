"""What a change does to one shape: the fastest of the candidates before, and after."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from autotune_configs.conditions import Traits
from autotune_configs.configs import Config
from autotune_configs.offers import PLAIN, Mode
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families import OPS, family_of
from tuner.recording import RecordedShape, Recording
from tuner.results import FAILED_SLOWDOWN
from tuner.review.inductor_lists import Candidates, Lists, inductors_own
from tuner.review.samples import can_run, shipped_estimator

Basis = Literal["measured", "predicted"]


@dataclass(frozen=True)
class Side:
    """A shape's candidates in one of the two trees."""

    candidates: list[Config]
    times_us: dict[Config, float]  # of those that could be judged; infinite where one fails
    is_library: bool = False  # a set leaves only the library

    @classmethod
    def of(cls, candidates: list[Config], known_us: dict[Config, float], is_library: bool = False) -> "Side":
        return cls(candidates, {config: known_us[config] for config in candidates if config in known_us}, is_library)

    @property
    def time_us(self) -> float:
        return min(self.times_us.values(), default=math.inf)

    @property
    def winner(self) -> Config | None:
        return min(self.times_us, key=self.times_us.__getitem__) if self.time_us < math.inf else None


@dataclass(frozen=True)
class Effect:
    """One shape, before and after."""

    problem: Problem
    basis: Basis
    old: Side
    new: Side
    noise: float  # as a share of the time
    library_us: float | None = None  # where it was recorded

    @cached_property
    def traits(self) -> Traits:
        return self.problem.traits()

    @cached_property
    def is_changed(self) -> bool:
        return set(self.old.candidates) != set(self.new.candidates)

    @property
    def speedup(self) -> float | None:
        """The old time over the new. None where a tree has neither a set for the shape nor Inductor's list."""
        if not self.is_changed:
            return 1.0
        if self.old.is_library or self.new.is_library:  # Triton cannot be held against Triton
            return self._against_library()
        if not self.old.candidates or not self.new.candidates:
            return None
        before, after = self.old.time_us, self.new.time_us
        if before == after:
            return 1.0
        if after == math.inf:
            return 1 / FAILED_SLOWDOWN
        return FAILED_SLOWDOWN if before == math.inf else before / after

    @property
    def speedup_with_library(self) -> float | None:
        """The same, with the library as a choice on both sides where it was recorded."""
        if not self.library_us or not self.is_changed or self.speedup is None:
            return self.speedup
        return self._against_library()

    def _against_library(self) -> float | None:
        """None where the library was not recorded, as no model predicts it."""
        if not self.library_us:
            return None
        return min(self.old.time_us, self.library_us) / min(self.new.time_us, self.library_us)

    @property
    def slowdown(self) -> float:
        """The share by which the time grows; 0 unless that is beyond the noise."""
        growth = 1 / (self.speedup or 1) - 1
        return growth if growth > self.noise else 0.0


@dataclass(frozen=True)
class Judge:
    """Compares two trees on one GPU, shape by shape."""

    old: Lists
    new: Lists
    gpu: Gpu
    mode: Mode
    recording: Recording | None
    usual_noise: float  # where none was recorded

    def effect(self, problem: Problem) -> Effect | None:
        """The change on one shape: measured if the recording can tell, otherwise predicted. None if nothing runs."""
        before, after = self._candidates(self.old, problem), self._candidates(self.new, problem)
        if self.recording and self._can_tell(self.recording, problem, before, after):
            return self._measured(self.recording.shapes[problem], problem, before, after)
        return self._predicted(problem, before.configs, after.configs)

    def prediction(self, problem: Problem) -> Effect | None:
        """The model's view of the change on one shape. None if the shape is offered the same as before."""
        before, after = self._candidates(self.old, problem), self._candidates(self.new, problem)
        if set(before.configs) == set(after.configs):
            return None
        return self._predicted(problem, before.configs, after.configs)

    def _candidates(self, lists: Lists, problem: Problem) -> Candidates:
        if self.mode != PLAIN:
            return lists.of_max_autotune(problem)
        recorded = self.recording.shapes.get(problem) if self.recording else None
        default = list(recorded.baseline.plain) if recorded else []
        default = default or family_of(problem.op).autotuning.plain_configs(problem, self.gpu)
        return lists.of_plain_compile(problem, default)

    def _can_tell(self, recording: Recording, problem: Problem, before: Candidates, after: Candidates) -> bool:
        """Whether both sides have times here, and each set's config that comes or goes was timed on some shape."""
        if problem not in recording.shapes or not (before.configs or after.configs):
            return False
        timed = recording.shapes[problem].times_us.keys()
        differing = set(before.configs) ^ set(after.configs)
        if any(configs and timed.isdisjoint(configs) for configs in (before.configs, after.configs, differing)):
            return False
        never_timed = differing.intersection([*before.of_sets, *after.of_sets]) - recording.configs
        for tree in (self.old.tree, self.new.tree):
            if never_timed:  # a recording need not hold all of Inductor's own configs
                never_timed -= set(inductors_own(tree, self.gpu, problem))
        return not never_timed

    def _measured(self, shape: RecordedShape, problem: Problem, before: Candidates, after: Candidates) -> Effect:
        old, new = (Side.of(side.configs, shape.times_us, side.is_library) for side in (before, after))
        noises = [shape.timings[side.winner].noise_us / side.time_us for side in (old, new) if side.winner]
        return Effect(problem, "measured", old, new, max(noises, default=0) or self.usual_noise, shape.library_us)

    def _predicted(self, problem: Problem, before: list[Config], after: list[Config]) -> Effect | None:
        configs = list(dict.fromkeys([*before, *after]))
        if not configs or not can_run(problem, self.gpu):
            return None
        array = ConfigArray.of(OPS[problem.op].config_type, configs)
        estimates_us = shipped_estimator(self.gpu, problem.op).times_us(array, problem)
        times_us = dict(zip(configs, estimates_us.tolist(), strict=True))
        return Effect(problem, "predicted", Side.of(before, times_us), Side.of(after, times_us), self.usual_noise)
