"""What the search asks of a timer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future
from typing import ClassVar

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.sets import Evidence
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.ops import OPS
from tuner.results import ShapeResult, Timing

Timings = dict[Config | None, Timing]  # None is the vendor library

_BOOST = 1.1  # a part may clock above the rate that its peak is quoted at
_LEAST_SHARE_OF_FLOOR = 0.25


class Timer(ABC):
    """A config that fails gets a Timing with its reason. A future raises only when the run cannot go on."""

    evidence: Evidence
    default_trials: ClassVar[int] = 20
    repeatable: ClassVar[bool] = False  # a config's final time is the time of its trial
    trials_in_flight: ClassVar[int] = 1  # for one shape, when there are too few shapes to keep the workers busy

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.triton: str | None = None

    @abstractmethod
    def identity(self, problems: Sequence[Problem]) -> dict[str, str]:
        """All that the times depend on. A run directory holds the times of one identity."""

    @abstractmethod
    def source(self) -> str:
        """Where the times come from, for a set's `source`."""

    @abstractmethod
    def stock(self, problems: Sequence[Problem]) -> list[list[Config]]:
        """Inductor's own list for each problem."""

    @abstractmethod
    def trial(self, problem: Problem, config: Config, best_us: float | None) -> Future[Timing]: ...

    @abstractmethod
    def finals(self, shape: ShapeResult, finalists: Sequence[Config]) -> Future[Timings]:
        """Times of the finalists, the stock list and the library that can be compared with each other."""

    def space(self, problem: Problem) -> ConfigArray:
        return OPS[problem.op].model.space(problem, self.gpu)

    def vouches_for(self, timing: Timing) -> bool:
        """Whether a set may offer the config that got this timing."""
        return timing.time_us is not None

    def notes(self) -> list[str]:
        """What a reader of the report must know about these times."""
        return []


def believable(timing: Timing, problem: Problem, gpu: Gpu) -> Timing:
    """The timing, or a failure if no kernel can be that fast. What fits the cache may never reach memory."""
    if timing.time_us is None:
        return timing
    floor_us = OPS[problem.op].model.floor_us(problem, gpu)
    cached_us = gpu.last_level_cache_bytes / gpu.mem_gb_s / 1e3
    least_us = max(floor_us - cached_us, _LEAST_SHARE_OF_FLOOR * floor_us) / _BOOST
    if timing.time_us <= least_us:
        return Timing(error=f"impossible time: {timing.time_us:g} us, where {gpu.name} needs {floor_us:.3g} us")
    return timing
