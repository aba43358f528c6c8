"""A flex attention problem, each kernel's knobs, and the traits that its sets can test."""

from typing import Annotated, TypeVar

from msgspec.structs import replace

from autotune_configs.conditions import Traits
from autotune_configs.configs import Config, Knob, knobs_of
from autotune_configs.names import canonical_dtype
from autotune_configs.problems import Problem
from autotune_configs.schema import OpSchema
from autotune_configs.traits import Choice, Size
from tuner.families.amd_knobs import AMD_DEFAULTS, ignores_kpack
from tuner.families.flex.rules import FLEX_DTYPES, flex_traits
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_DECODE, FLEX_FORWARD

MASKS = ("dense", "causal", "sliding_window", "document")
SCORES = ("none", "alibi", "softcap")
OWN = "own"  # the mask and the score function of a captured kernel

FlexConfigT = TypeVar("FlexConfigT", bound="FlexConfig")

Tile = Annotated[int, Knob(power_of_two=True, is_tile=True)]
Stages = Annotated[int, Knob(short="s", assumed=2)]
Warps = Annotated[int, Knob(power_of_two=True, short="w")]
Waves = Annotated[int, Knob(least=0, omit_default=True, search_weight=0.3, short="waves")]
Instruction = Annotated[int, Knob(least=0, power_of_two=True, omit_default=True, short="mfma")]
Kpack = Annotated[int, Knob(power_of_two=True, omit_default=True)]


class FlexProblem(Problem, frozen=True):
    """Attention of `q_len` queries to `kv_len` keys. The last query stands at the last key, as with a KV cache."""

    batch: int
    q_heads: int
    kv_heads: int
    q_len: int
    kv_len: int
    qk_dim: int
    v_dim: int
    mask: str = "dense"  # one of MASKS; all but this one are causal too
    span: int = 0  # the tokens in a sliding window, or in a document
    score: str = "none"  # one of SCORES
    mask_block: int = 128
    kernel: str = ""  # `NAME@KEY` of a captured one
    density: float = 0.0  # of a captured one: the share of the mask's blocks that are computed
    pin_key: str = ""  # of a captured one

    def traits(self) -> Traits:
        sizes = (self.q_len, self.qk_dim, self.kv_len, self.v_dim, self.batch, self.q_heads, self.kv_heads)
        return flex_traits(self.dtype, *sizes, self.mask_block)

    def extent(self) -> tuple[int, ...]:
        return self.q_len, self.kv_len, self.qk_dim, self.v_dim

    def __str__(self) -> str:
        """Such as `2x32/8x4096x128 bf16 causal`: batch, heads, length and head size, with K's or V's if it differs."""
        pairs = ((self.q_heads, self.kv_heads), (self.q_len, self.kv_len), (self.qk_dim, self.v_dim))
        sizes = [str(self.batch), *("/".join(map(str, dict.fromkeys(pair))) for pair in pairs)]
        words = ["x".join(sizes), self.dtype, self.kernel or self.mask]
        if self.span:
            words.append(str(self.span))
        if self.score not in ("none", OWN):
            words.append(self.score)
        if self.mask_block != 128:
            words.append(f"block {self.mask_block}")
        return " ".join(words)


class FlexConfig(Config, frozen=True):
    """Each kernel's config ends with AMD's three knobs. A value of 0 leaves one to the compiler."""

    def without_ignored_knobs(self: FlexConfigT, arch: str) -> FlexConfigT:
        return replace(self, kpack=1) if ignores_kpack(arch) else self

    def as_stock_compiles(self: FlexConfigT, arch: str) -> FlexConfigT:
        return replace(self, **AMD_DEFAULTS) if arch.startswith("gfx") else self

    def __str__(self) -> str:
        """Such as `128x64 s2 w4 mfma16`."""
        declared = knobs_of(type(self))
        words = ["x".join(map(str, self.tile()))]
        for name, value in self.knobs().items():
            if not declared[name].is_tile:
                words.append(f"{declared[name].short or name}{value}")
        return " ".join(words)


class ForwardConfig(FlexConfig, frozen=True):
    block_m: Tile  # queries
    block_n: Tile  # keys
    num_stages: Stages
    num_warps: Warps
    waves_per_eu: Waves = 0
    matrix_instr_nonkdim: Instruction = 0
    kpack: Kpack = 1


class BackwardConfig(FlexConfig, frozen=True):
    block_m1: Tile  # queries and keys, for the gradients of K and V
    block_n1: Tile
    block_m2: Tile  # the same for the gradient of Q
    block_n2: Tile
    num_stages: Stages
    num_warps: Warps
    waves_per_eu: Waves = 0
    matrix_instr_nonkdim: Instruction = 0
    kpack: Kpack = 1


class DecodeConfig(FlexConfig, frozen=True):
    block_n: Tile
    num_stages: Stages
    num_warps: Warps
    waves_per_eu: Waves = 0
    matrix_instr_nonkdim: Instruction = 0
    kpack: Kpack = 1
    # The most rows of a program. With 0 it has them all, as in each of Inductor's own configs.
    block_m: Annotated[int, Knob(least=0, power_of_two=True, omit_default=True, short="rows")] = 0


CONFIG_TYPES: dict[str, type[FlexConfig]] = {
    FLEX_FORWARD: ForwardConfig,
    FLEX_BACKWARD: BackwardConfig,
    FLEX_DECODE: DecodeConfig,
}


def flex_schema(op: str) -> OpSchema:
    """In decode, the heads that share a KV head share a tile, so their number changes the kernel."""
    return OpSchema(
        CONFIG_TYPES[op],
        (
            Choice("dtype", "group", FLEX_DTYPES, alike={"16bit": ("fp16", "bf16")}, parse=canonical_dtype),
            Size("qk_dim", "group", label="qk{}"),
            Size("v_dim", "group", label="v{}"),
            Size("mask_block", "group", label="block{}"),
            Size("group", "group" if op == FLEX_DECODE else "manual", label="group{}"),
            Size("q_len"),
            Size("kv_len"),
            Size("batch"),
            Size("q_heads", "manual"),
            Size("kv_heads", "manual"),
        ),
    )
