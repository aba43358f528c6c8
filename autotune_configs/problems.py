"""What a kernel is asked to compute. Field names are the CSV's column names."""

from typing import TypeAlias

from msgspec import Struct

from autotune_configs import lookup

BIASES = ("full", "broadcast")
SCALINGS = ("tensorwise", "rowwise")
HINTS = ("inner", "outer", "outer_tiny", "default")


class GemmProblem(Struct, frozen=True, order=True, cache_hash=True):
    """`(m, k) @ (k, n)`; `layout` has a letter for each operand: `n` row-major, `t` transposed."""

    op: str
    dtype: str
    m: int
    n: int
    k: int
    layout: str = "nn"
    batch: int = 1
    bias: str = ""  # addmm only: one of BIASES
    scaling: str = ""  # scaled_mm only: one of SCALINGS

    @property
    def element_bytes(self) -> int:
        return lookup.DTYPE_BYTES[self.dtype]

    def traits(self) -> lookup.Traits:
        """What a set's `when` can test."""
        return lookup.gemm_traits(self.dtype, self.m, self.n, self.k, self.layout, self.batch)

    def __str__(self) -> str:
        batch = f"{self.batch} of " if self.batch > 1 else ""
        kind = " ".join(filter(None, (self.dtype, self.layout, self.bias and f"{self.bias} bias", self.scaling)))
        return f"{batch}{self.m}x{self.n}x{self.k} {kind}"


class LoopProblem(Struct, frozen=True, order=True, cache_hash=True):
    """One pointwise or reduction kernel that Inductor generated: `x`, `y` and `z` outputs, each reducing `r`."""

    op: str
    dtype: str
    kernel: str  # where to generate it again
    x: int
    y: int = 1
    z: int = 1
    r: int = 1
    hint: str = ""  # reductions only: one of HINTS
    atomic: bool = False
    moved_bytes: int = 0  # each buffer once; 0 when the kernel has not been inspected
    accesses: int = 0  # loads and stores in the kernel's body
    along_x: int = 0  # how many of them are contiguous along this dimension
    along_y: int = 0
    along_z: int = 0
    along_r: int = 0

    @property
    def element_bytes(self) -> int:
        return lookup.DTYPE_BYTES[self.dtype]

    def traits(self) -> lookup.Traits:
        """What a set's `when` can test."""
        return lookup.loop_traits(self.x, self.y, self.z, self.r, self.hint, self.atomic)

    def __str__(self) -> str:
        sizes = {"x": self.x, "y": self.y, "z": self.z, "r": self.r}
        extent = " ".join(f"{name}={size}" for name, size in sizes.items() if size > 1 or name == "x")
        return f"{self.kernel} ({extent})" if self.kernel else f"{extent} {self.hint}".strip()


Problem: TypeAlias = GemmProblem | LoopProblem
Workload: TypeAlias = dict[Problem, float]  # calls of each problem
