"""What the search of code choices gives the rest of a run."""

from dataclasses import dataclass, field

from autotune_configs.pins import Pin
from autotune_configs.problems import Problem
from tuner.results import ShapeResult


@dataclass(frozen=True)
class ChoiceRow:
    """For the report: one alternative, at one site or at several that share a kernel."""

    op: str
    site: str
    own: str  # what plain compile does
    tried: str
    calls: int
    own_us: float | None  # of one call, with every kernel that the choice changes; None if it has no time
    tried_us: float | None
    kept: bool
    error: str = ""


@dataclass(frozen=True)
class CodeChoices:
    pins: dict[str, list[Pin]] = field(default_factory=dict)  # by op: the choices, and library or Triton for a GEMM
    kernels: list[ShapeResult] = field(default_factory=list)  # the tuned generated kernels of the program so pinned
    replaced: list[Problem] = field(default_factory=list)  # tuned kernels that the pins take out of the program
    rows: list[ChoiceRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
