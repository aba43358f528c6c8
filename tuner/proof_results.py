"""What compiling and timing a program's graphs three ways showed, as it passes from the proof to the reports."""

from dataclasses import dataclass, field
from typing import Literal

from tuner.captures.model import Pass

PROOF_FILE = "proof.json"  # in a run's directory

Way = Literal["plain compile", "max-autotune", "with the table"]

PLAIN_COMPILE: Way = "plain compile"
MAX_AUTOTUNED: Way = "max-autotune"
WITH_TABLE: Way = "with the table"  # in plain compile
WAYS = (PLAIN_COMPILE, MAX_AUTOTUNED, WITH_TABLE)


@dataclass(frozen=True)
class WayFigures:
    """One way's totals over the graphs that all three ran, each as often as the program called it.

    A rehearsal has no times. There `benchmarks` counts the configs among which Inductor would have had to choose.
    """

    benchmarks: int
    compile_s: float | None = None  # with the first call, in which Inductor autotunes
    run_us: float | None = None
    noise_us: float = 0.0  # of `run_us`: the spread between the rounds' quartiles
    generated_us: float | None = None  # on the GPU, in pointwise and reduction kernels; None without a profiler
    templates_us: float | None = None  # on the GPU, in Triton's GEMM and other templates


@dataclass(frozen=True)
class LeftOut:
    """A graph that counts in none of the three ways."""

    key: str
    pass_: Pass
    calls: int
    reason: str


@dataclass(frozen=True)
class Proof:
    ways: dict[Way, WayFigures] = field(default_factory=dict)  # empty if no graph ran all three ways
    graphs: int = 0
    calls: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    pin_hits: int = 0
    pin_misses: list[str] = field(default_factory=list)  # the kernels' names
    # How the table harms the program: it is slower, gives other numbers, or fails. With any, it must not be kept.
    objections: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_timed(self) -> bool:
        return bool(self.ways) and self.ways[WITH_TABLE].run_us is not None
