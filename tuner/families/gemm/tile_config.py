"""The knobs that Inductor's matrix templates share: those of the GEMMs, grouped GEMM and convolution."""

from typing import TYPE_CHECKING, Annotated

from msgspec.structs import replace

from autotune_configs.configs import Config, Knob, knobs_of
from tuner.families.amd_knobs import AMD_DEFAULTS, ignores_kpack

if TYPE_CHECKING:
    from typing_extensions import Self

WAVES = Knob(least=0, omit_default=True, search_weight=0.3, refines=True, doubtful=(0, 2, 4), short="waves")
INSTRUCTION = Knob(least=0, power_of_two=True, omit_default=True, doubtful=(16, 32), short="mfma")
KPACK = Knob(power_of_two=True, omit_default=True, refines=True, doubtful=(1, 2))


class BlockConfig(Config, frozen=True):
    """A subclass ends with AMD's three knobs, of which a value of 0 leaves one to the compiler."""

    block_m: Annotated[int, Knob(power_of_two=True, is_tile=True, aliases=("block_size_m",))]
    block_n: Annotated[int, Knob(power_of_two=True, is_tile=True, aliases=("block_size_n",))]
    block_k: Annotated[int, Knob(power_of_two=True, is_tile=True, aliases=("block_size_k",))]
    num_stages: Annotated[int, Knob(short="s", assumed=2)]
    num_warps: Annotated[int, Knob(power_of_two=True, short="w")]

    if TYPE_CHECKING:

        @property
        def matrix_instr_nonkdim(self) -> int: ...

    def without_ignored_knobs(self, arch: str) -> "Self":
        return replace(self, kpack=1) if ignores_kpack(arch) else self

    def as_stock_compiles(self, arch: str) -> "Self":
        return replace(self, **AMD_DEFAULTS) if arch.startswith("gfx") else self

    def with_compiler_defaults(self) -> "Self":
        """Name the matrix instruction.

        Triton takes the largest matrix instruction, which clamping then lowers to fit the tile.
        """
        return replace(self, matrix_instr_nonkdim=self.matrix_instr_nonkdim or 32)

    def __str__(self) -> str:
        """Such as `128x128x64 s2 w4 g8 mfma16`."""
        declared = knobs_of(type(self))
        words = ["x".join(map(str, self.tile()))]
        for name, value in self.knobs().items():
            if not declared[name].is_tile:
                words.append(f"{declared[name].short or name}{value}")
        return " ".join(words)


class TileConfig(BlockConfig, frozen=True):
    """The knobs of a template that, unlike the GEMMs', has no `group_m`."""

    waves_per_eu: Annotated[int, WAVES] = 0
    matrix_instr_nonkdim: Annotated[int, INSTRUCTION] = 0
    kpack: Annotated[int, KPACK] = 1
