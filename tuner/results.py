"""What a run learns, as it passes from the timers to selection and the reports."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from autotune_configs.configs import Config
from autotune_configs.offers import USUAL_TEMPLATE
from autotune_configs.problems import Problem
from autotune_configs.sets import Evidence
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.inductor.baseline import Baseline
from tuner.inductor.failures import PASSING_FAILURE as PASSING_FAILURE

FAILED_SLOWDOWN = 10  # in every score, a shape left without a working config counts as this many times slower

Phase = Literal["search", "final", "stock", "fresh"]  # final and stock are the final round; fresh follows selection


class Timing(Struct, frozen=True):
    """A time, or the reason that there is none. The run's evidence says whether it was measured."""

    time_us: float | None = None
    noise_us: float = 0.0  # two times closer than this cannot be told apart; 0 when unknown
    error: str = ""
    binary: Binary | None = None
    fused_spills: int | None = None  # with an epilogue fused in; None if it was not compiled so

    @property
    def is_passing_failure(self) -> bool:
        """Whether the machine failed and not the config, so that another try may give a time."""
        return self.error.startswith(PASSING_FAILURE)


Timings = dict[Config | None, Timing]  # None is the vendor library


@dataclass(frozen=True)
class Funnel:
    """How many of a shape's configs there are, how many can run, and how many pruning kept."""

    space: int
    legal: int
    kept: int


def templates_of(stock: Iterable[Config]) -> set[str]:
    """The templates that the user's torch and settings allow for a shape, as Inductor's own list for it shows."""
    return {config.template() for config in stock} or {USUAL_TEMPLATE}


@dataclass
class ShapeResult:
    """What a run learnt of one shape. Every config here is as it was compiled for this problem, so already clamped."""

    problem: Problem
    count: float
    funnel: Funnel
    trials: dict[Config, Timing] = field(default_factory=dict)  # the search, in the order tried
    times: dict[Config, Timing] = field(default_factory=dict)  # the final round: comparable with each other
    eligible: set[Config] = field(default_factory=set)  # those of `times` that a set may offer
    stock: list[Config] = field(default_factory=list)  # max-autotune's list; a recording may lack some
    library: Timing | None = None
    baseline: Baseline[Config] = field(default_factory=Baseline)  # its configs are in `times`, where they were timed
    unfusable: set[Config] = field(default_factory=set)  # those of `times` that Inductor would fuse no epilogue into
    fresh: Timings = field(default_factory=dict)  # each side's winners, timed again after the sets were chosen
    yardstick: Timing | None = None  # a library call that does the same work, but is no choice of Inductor's
    is_minor: bool = False  # too small a part of a program to be worth many finalists, or coordinate descent
    switched_off: dict[Config, Timing] = field(default_factory=dict)  # of the baseline's; kept out of `times`

    @property
    def templates(self) -> set[str]:
        return templates_of(self.stock)


@dataclass
class RunResult:
    """One op on one GPU."""

    op: str
    gpu: Gpu
    evidence: Evidence
    source: str  # for the sets' `source`
    triton: str | None  # major.minor of the Triton that made the times, where known
    shapes: list[ShapeResult]
    variant: str | None = None
    notes: list[str] = field(default_factory=list)  # what a reader of the report must know
