"""A grouped matmul's problem, and the traits that its sets can test."""

from autotune_configs.conditions import Traits
from autotune_configs.names import canonical_dtype
from autotune_configs.problems import Problem
from autotune_configs.schema import OpSchema
from autotune_configs.traits import Choice, Flag, Size
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import LAYOUTS
from tuner.families.grouped.rules import GROUPED_DTYPES, grouped_traits
from tuner.families.grouped.shared_memory import RAGGED_SIZES

ROUTINGS = ("uneven", "even", "skewed")

_SMALLEST_BLOCK = 16


class GroupedProblem(Problem, frozen=True):
    """An `(m, k) @ (k, n)` for each group. The sizes are the tensors' own, so the ragged one is the groups' sum."""

    groups: int
    m: int
    n: int
    k: int
    operands: str = "2d3d"  # a key of RAGGED_SIZES
    layout: str = "nt"  # as a GEMM's
    fast_accum: bool = False  # fp8 only: torch's `use_fast_accum`
    routing: str = "uneven"  # one of ROUTINGS. It is data, which neither Inductor nor a set can see

    @property
    def ragged(self) -> str:
        """The name of the size that is divided among the groups. Empty if none is."""
        return RAGGED_SIZES[self.operands]

    @property
    def needs_wide_indices(self) -> bool:
        return max(self.tensor_elements()) >= 2**31

    def tensor_elements(self) -> tuple[int, ...]:
        """Those of A, of B and of the output. A tensor that lacks the ragged size has a matrix for each group."""
        elements = []
        for rows, columns in ("mk", "kn", "mn"):
            matrices = 1 if self.ragged in (rows, columns) else self.groups
            elements.append(matrices * getattr(self, rows) * getattr(self, columns))
        return tuple(elements)

    def traits(self) -> Traits:
        sizes = (self.groups, self.m, self.n, self.k)
        return grouped_traits(self.dtype, *sizes, self.operands, self.layout, self.fast_accum)

    def extent(self) -> tuple[int, ...]:
        return self.groups, self.m, self.n, self.k

    def __str__(self) -> str:
        """Such as `4096x1024x512 in 8 groups bf16 2d3d nt`."""
        words = [f"{self.m}x{self.n}x{self.k} in {self.groups} groups", self.dtype, self.operands, self.layout]
        if self.fast_accum:
            words.append("fast_accum")
        if self.routing != "uneven":
            words.append(self.routing)
        return " ".join(words)


SCHEMA = OpSchema(
    TileConfig,
    (
        Choice("dtype", "group", GROUPED_DTYPES, parse=canonical_dtype),
        Choice("operands", "group", tuple(RAGGED_SIZES)),
        Choice("layout", "group", LAYOUTS),
        Flag("fast_accum", "group", if_true="fast-accum"),
        Size("groups"),
        *(Size(name, alike_up_to=_SMALLEST_BLOCK, smallest_split=_SMALLEST_BLOCK) for name in "mnk"),
    ),
)
