"""What the search asks of a timer."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from typing import ClassVar

from autotune_configs.configs import Config
from autotune_configs.offers import USUAL_TEMPLATE
from autotune_configs.problems import Problem
from autotune_configs.sets import Evidence
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families import OPS, family_of
from tuner.inductor.baseline import Baseline
from tuner.results import ShapeResult, Timing, Timings
from tuner.workers.futures import finished


class Timer(ABC):
    """A source of times.

    A config that fails gets a Timing with its reason. A future raises only when the run cannot go on.
    """

    evidence: Evidence
    default_trials: ClassVar[int] = 20
    repeatable: ClassVar[bool] = False  # a config's final time is the time of its trial
    times_afresh: ClassVar[bool] = False  # a fresh round takes time, which a budget must keep for it
    trials_in_flight: ClassVar[int] = 1  # for one shape, when there are too few shapes to keep the workers busy

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.triton: str | None = None

    @property
    def resumes(self) -> bool:
        """Whether a run carries on from an earlier one's log. Predictions are cheap, and start anew."""
        return self.evidence == "measured"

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
        """The final round: comparable times of the shape's best configs, Inductor's own, and the vendor library.

        Inductor's own are `shape.stock` and `shape.baseline`, to which a timer that descends adds the descent's end.
        """

    def baseline(self, problems: Sequence[Problem]) -> list[Baseline[Config]]:
        """What else Inductor runs for each problem, short of coordinate descent."""
        autotunings = [family_of(problem.op).autotuning for problem in problems]
        return [
            Baseline(tuple(autotuning.plain_configs(problem, self.gpu)))
            for autotuning, problem in zip(autotunings, problems, strict=True)
        ]

    def recorded_baseline(self, problem: Problem) -> Baseline[Config] | None:
        """For a timer that repeats a recording, the roles that it names. A log must not add guessed ones."""
        return None

    def descends(self, problem: Problem) -> bool:
        """Whether the final round runs Inductor's coordinate descent."""
        return False

    def owes_descent(self, shape: ShapeResult) -> bool:
        return self.descends(shape.problem) and not shape.is_minor and not shape.baseline.descended

    def with_fused_spills(self, shape: ShapeResult, finalists: Sequence[Config], timings: Timings) -> Future[Timings]:
        """A final round's timings, with `fused_spills` wherever they lack it and this timer can tell."""
        return finished(timings)

    def fresh(self, shape: ShapeResult, configs: Sequence[Config | None]) -> Future[Timings]:
        """Times taken side by side apart from the final round. Empty if this timer has no second opinion to give."""
        return finished({})

    def space(self, problem: Problem, templates: Collection[str] = (USUAL_TEMPLATE,)) -> ConfigArray:
        return OPS[problem.op].space(problem, self.gpu, templates)

    def vouches_for(self, timing: Timing) -> bool:
        """Whether a set may offer the config that got this timing."""
        return timing.time_us is not None

    def skipped_for_spills(self, problem: Problem, timing: Timing) -> bool:
        """Whether Inductor would pass over the config that got this timing."""
        if timing.binary is None:
            return False
        most_spills = family_of(problem.op).autotuning.most_spills(self.gpu)
        return most_spills is not None and timing.binary.spills > most_spills

    def only_for_baseline(self, shape: ShapeResult, finalists: Sequence[Config]) -> set[Config]:
        """Those of the baseline whose time will do to compare with, but not to put them in a set."""
        return set()

    def fusion_note(self, op: str, shapes: Sequence[ShapeResult]) -> str | None:
        """For an op that fuses epilogues: how that was judged, where there is more than one way."""
        return None

    def notes(self) -> list[str]:
        """What a reader of the report must know about these times."""
        return []
