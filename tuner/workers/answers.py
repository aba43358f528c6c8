"""What passes between the parent and its workers, besides problems and configs."""

from typing import Any

from msgspec import Struct

from autotune_configs.problems import Problem
from roofline.model import Binary
from tuner.captures.model import CapturedKernel, Pass
from tuner.families import family_of
from tuner.results import Timings


class Measured(Struct, frozen=True):
    """A timing worker's answer."""

    timings: Timings
    device: str = ""
    reference_us: float | None = None  # a fixed kernel, timed now and then to notice a busy or throttling GPU


class Installation(Struct, frozen=True):
    """A generated table's path, and the arguments of its `install`."""

    table: str
    variant: str | None = None
    replace: bool = False
    unmeasured: bool = False


class Built(Struct, frozen=True):
    """A kernel as `torch.compile` would emit it: the options that its compiler got, and what came out."""

    knobs: dict[str, int] = {}
    binary: Binary | None = None
    error: str = ""
    fused_spills: int | None = None  # as Inductor counts them; None without an epilogue


class CompiledGraph(Struct, frozen=True):
    """What compiling one of a program's graphs took. The pins are those looked up so far, as names by op and key."""

    compile_s: float | None  # None in a worker that has no clock
    benchmarks: int
    pin_hits: dict[tuple[str, str], str] = {}
    pin_misses: dict[tuple[str, str], str] = {}


class Captured(Struct, frozen=True):
    """The problems of one program. They travel as plain fields, so that the compile cache can hold any family's."""

    rows: list[tuple[dict[str, Any], int]]
    untunable: int  # kernels whose config a table cannot change

    def calls(self) -> dict[Problem, int]:
        return {family_of(fields["op"]).problem_type(**fields): count for fields, count in self.rows}


class InventoryRow(Struct, frozen=True):
    """The calls of one kernel, or of one library function on one problem."""

    name: str  # Inductor's own, such as `triton_red_fused_sum_0` or `extern_kernels.mm`
    pass_: Pass
    count: int
    fields: dict[str, Any] | None  # of its problem; plain, so that the compile cache can hold any family's
    skipped: str = ""  # why it has no problem
    flops: float = 0  # of one call, on average; 0 where they are not known
    bytes: float = 0
    key: str = ""  # Triton kernels only: `kernel_key` of the source

    @property
    def problem(self) -> Problem | None:
        return family_of(self.fields["op"]).problem_type(**self.fields) if self.fields else None


class Inventory(Struct, frozen=True):
    """All that a graph, or a whole program, runs on the GPU."""

    kernels: list[CapturedKernel]  # those that were launched with known sizes
    rows: list[InventoryRow]
