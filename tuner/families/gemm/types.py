"""A GEMM's problem, its knobs, and the traits that its sets can test."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from msgspec.structs import asdict

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.configs import Knob
from autotune_configs.errors import InputError
from autotune_configs.names import canonical_dtype
from autotune_configs.problems import Problem
from autotune_configs.schema import OpSchema
from autotune_configs.targets import DTYPE_BYTES
from autotune_configs.traits import Choice, Flag, Size
from tuner.families.gemm.rules import BATCHED_OPS, gemm_traits
from tuner.families.gemm.templates import BLOCK_SCALINGS, OTHER_TEMPLATES, gemm_template_of
from tuner.families.gemm.tile_config import INSTRUCTION, KPACK, WAVES, BlockConfig

LAYOUTS = ("nn", "nt", "tn", "tt")
BIASES = ("full", "broadcast")
SCALINGS = ("tensorwise", "rowwise", *BLOCK_SCALINGS)

_SMALLEST_BLOCK = 16
# By A's layout, by B's, or one pair against the rest.
_LAYOUT_SPLITS = (("nn", "nt"), ("nn", "tn"), ("nt",), ("tn",), ("nn",), ("tt",))
_BLOCK_SCALES = Choice("block_scales", "group", BLOCK_SCALINGS, optional=True, is_rare=True)

_OF_A_TEMPLATE = Knob(least=0, omit_default=True, added_later=True)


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
        return gemm_traits(self.dtype, self.m, self.n, self.k, self.layout, self.batch, self.scaling)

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
    """The knobs of Inductor's GEMM templates. The last four say which template; with none it is the plain one."""

    group_m: Annotated[int, Knob(search_weight=0.4, refines=True, short="g", aliases=("group_size_m",))] = 8
    waves_per_eu: Annotated[int, WAVES] = 0
    matrix_instr_nonkdim: Annotated[int, INSTRUCTION] = 0
    kpack: Annotated[int, KPACK] = 1
    persistent: Annotated[int, replace(_OF_A_TEMPLATE, most=1, doubtful=(0, 1))] = 0
    epilogue_subtile: Annotated[int, replace(_OF_A_TEMPLATE, power_of_two=True, refines=True, short="subtile")] = 0
    block_scaled: Annotated[int, replace(_OF_A_TEMPLATE, most=1)] = 0
    k_split: Annotated[int, replace(_OF_A_TEMPLATE, short="split")] = 0  # such a config has no other knob

    @classmethod
    def implied_by(cls, knobs: Mapping[str, int]) -> Knobs:
        if not knobs.get("k_split"):
            return {}
        if len(knobs) > 1:
            raise InputError("a config with a k_split has no other knob, since the library multiplies the slices")
        return dict.fromkeys(BlockConfig.__struct_fields__, 0)

    def knobs(self) -> Knobs:
        return {"k_split": self.k_split} if self.k_split else super().knobs()

    def template(self) -> str:
        return gemm_template_of(asdict(self))

    def is_subgraph(self) -> bool:
        return bool(self.k_split)

    def __str__(self) -> str:
        """Such as `128x128x64 s3 w8 g8 persistent1`, or `split16`."""
        return f"split{self.k_split}" if self.k_split else super().__str__()


def gemm_schema(op: str) -> OpSchema:
    return OpSchema(
        GemmConfig,
        (
            Choice("dtype", "group", tuple(DTYPE_BYTES), alike={"16bit": ("fp16", "bf16")}, parse=canonical_dtype),
            *([_BLOCK_SCALES] if op == "scaled_mm" else []),
            Choice("layout", "split", LAYOUTS, splits=_LAYOUT_SPLITS),
            *(Size(name, alike_up_to=_SMALLEST_BLOCK, smallest_split=_SMALLEST_BLOCK) for name in "mnk"),
            Size("mn", product_of=("m", "n"), alike_up_to=_SMALLEST_BLOCK**2),
            Size("batch", "split" if op in BATCHED_OPS else "manual"),
            *(
                Flag(f"{name}_aligned", "split", if_true=f"{name}-aligned", if_false=f"{name}-unaligned")
                for name in "mnk"
            ),
        ),
        choices={"fuse": range(2)},
        templates=OTHER_TEMPLATES,
    )
