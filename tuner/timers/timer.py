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
from tuner.families import OPS
from tuner.results import ShapeResult, Timing, Timings


class Timer(ABC):
    """A source of times.

    A config that fails gets a Timing with its reason. A future raises only when the run cannot go on.
    """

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
        """The final round: comparable times of the shape's best configs, Inductor's own, and the vendor library."""

    def space(self, problem: Problem) -> ConfigArray:
        return OPS[problem.op].model.space(problem, self.gpu)

    def vouches_for(self, timing: Timing) -> bool:
        """Whether a set may offer the config that got this timing."""
        return timing.time_us is not None

    def notes(self) -> list[str]:
        """What a reader of the report must know about these times."""
        return []
