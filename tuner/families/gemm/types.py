"""A GEMM's problem, its knobs, and the traits that its sets can test."""

from typing import Annotated

from autotune_configs.conditions import Traits
from autotune_configs.configs import Knob
from autotune_configs.names import canonical_dtype
from autotune_configs.problems import Problem
from autotune_configs.schema import OpSchema
from autotune_configs.targets import DTYPE_BYTES
from autotune_configs.traits import Choice, Flag, Size
from tuner.families.gemm.rules import gemm_traits
from tuner.families.gemm.tile_config import INSTRUCTION, KPACK, WAVES, BlockConfig

LAYOUTS = ("nn", "nt", "tn", "tt")
BIASES = ("full", "broadcast")
SCALINGS = ("tensorwise", "rowwise")

_SMALLEST_BLOCK = 16
# By A's layout, by B's, or one pair against the rest.
_LAYOUT_SPLITS = (("nn", "nt"), ("nn", "tn"), ("nt",), ("tn",), ("nn",), ("tt",))


class GemmProblem(Problem, frozen=True):
    """`(m, k) @ (k, n)`; `layout` has a letter for each operand: `n` row-major, `t` transposed."""

    m: int
    n: int
    k: int
    layout: str = "nn"
    batch: int = 1
    bias: str = ""  # addmm and baddbmm only: one of BIASES
    scaling: str = ""  # scaled_mm only: one of SCALINGS

    ALWAYS_IN_KEY = ("layout", "batch", "bias", "scaling")  # released searches were seeded so; do not extend it

    def traits(self) -> Traits:
        return gemm_traits(self.dtype, self.m, self.n, self.k, self.layout, self.batch)

    def extent(self) -> tuple[int, ...]:
        return self.m, self.n, self.k

    def __str__(self) -> str:
        words = [f"{self.m}x{self.n}x{self.k}", self.dtype, self.layout]
        if self.batch > 1:
            words.insert(0, f"{self.batch} of")
        if self.bias:
            words.append(f"{self.bias} bias")
        if self.scaling:
            words.append(self.scaling)
        return " ".join(words)


class GemmConfig(BlockConfig, frozen=True):
    """The knobs of Inductor's GEMM template."""

    group_m: Annotated[int, Knob(search_weight=0.4, refines=True, short="g", aliases=("group_size_m",))] = 8
    waves_per_eu: Annotated[int, WAVES] = 0
    matrix_instr_nonkdim: Annotated[int, INSTRUCTION] = 0
    kpack: Annotated[int, KPACK] = 1


def gemm_schema(batched: bool) -> OpSchema:
    return OpSchema(
        GemmConfig,
        (
            Choice("dtype", "group", tuple(DTYPE_BYTES), alike={"16bit": ("fp16", "bf16")}, parse=canonical_dtype),
            Choice("layout", "split", LAYOUTS, splits=_LAYOUT_SPLITS),
            *(Size(name, alike_up_to=_SMALLEST_BLOCK, smallest_split=_SMALLEST_BLOCK) for name in "mnk"),
            Size("mn", product_of=("m", "n"), alike_up_to=_SMALLEST_BLOCK**2),
            Size("batch", "split" if batched else "manual"),
            *(
                Flag(f"{name}_aligned", "split", if_true=f"{name}-aligned", if_false=f"{name}-unaligned")
                for name in "mnk"
            ),
        ),
        choices={"fuse": range(2)},
    )
