"""A pointwise or reduction kernel's problem, its knobs, and the traits that its sets can test."""

from typing import Annotated

from autotune_configs.conditions import Traits
from autotune_configs.configs import Config, Knob
from autotune_configs.problems import Problem
from autotune_configs.schema import OpSchema
from autotune_configs.traits import Choice, Flag, Size
from tuner.families.loops.rules import loop_traits

HINTS = ("inner", "outer", "outer_tiny", "default")

_TINY = 16  # kernels with a size up to this are tuned as one
_REDUCTION_CHOICES = {"persistent": range(2), "splits": range(1, 2**24), "mix_order_split": range(1, 2**24)}


class LoopProblem(Problem, frozen=True):
    """One pointwise or reduction kernel that Inductor generated: `x`, `y` and `z` outputs, each reducing `r`."""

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
    r1: int = 1  # the inner factor of `r`, in a reduction that is tiled along two dimensions
    rsplit: int = 0  # mix-order reductions only: the rows that each program loops over
    fixed_xblock: int = 0  # where the kernel's source sets it; its configs then have an `xblock` of 1
    least_xblock: int = 0
    least_rblock: int = 0
    least_per_thread: int = 0  # elements
    r_in_grid: bool = False  # a split scan: each block of a row is a program of its own
    pin_only: bool = False  # sets cannot describe it: it has one of the above, a tiled reduction or a symbolic size

    # Released searches were seeded so; do not extend it.
    ALWAYS_IN_KEY = (*"yzr", "hint", "atomic", "moved_bytes", "accesses", "along_x", "along_y", "along_z", "along_r")

    def traits(self) -> Traits:
        return loop_traits(self.x, self.y, self.z, self.r, self.hint, self.atomic, self.accesses)

    def tiled_sizes(self) -> dict[str, int]:
        """The size along each axis that a config can have a block for."""
        return {"x": self.x, "y": self.y, "z": self.z, "r": self.r // self.r1, "r1": self.r1}

    def extent(self) -> tuple[int, ...]:
        return self.x, self.y, self.z, self.r

    def form(self) -> int:
        """How many dimensions of the output are tiled."""
        return 1 + (self.y > 1) + (self.z > 1)

    def __str__(self) -> str:
        sizes = {"x": self.x, "y": self.y, "z": self.z, "r": self.r}
        extent = " ".join(f"{name}={size}" for name, size in sizes.items() if size > 1 or name == "x")
        return f"{self.kernel} ({extent})" if self.kernel else f"{extent} {self.hint}".strip()


class LoopConfig(Config, frozen=True):
    """The knobs of a pointwise or reduction kernel.

    A block of 0 belongs to a dimension that the kernel does not tile. 0 warps leaves them to Inductor.
    """

    xblock: Annotated[int, Knob(power_of_two=True, is_tile=True)]
    yblock: Annotated[int, Knob(least=0, power_of_two=True, is_tile=True, omit_default=True)] = 0
    zblock: Annotated[int, Knob(least=0, power_of_two=True, is_tile=True, omit_default=True)] = 0
    rblock: Annotated[int, Knob(least=0, power_of_two=True, is_tile=True, omit_default=True, aliases=("r0_block",))] = 0
    num_warps: Annotated[int, Knob(least=0, power_of_two=True, omit_default=True, short="w")] = 0
    num_stages: Annotated[int, Knob(omit_default=True, short="s")] = 1
    waves_per_eu: Annotated[int, Knob(least=0, omit_default=True, search_weight=0.3, short="waves")] = 0
    r1block: Annotated[int, Knob(least=0, power_of_two=True, omit_default=True, added_later=True)] = 0
    loop_stages: Annotated[int, Knob(omit_default=True, added_later=True)] = 1  # a mix-order reduction's NUM_STAGES

    def form(self) -> int:
        """How many dimensions of the output it tiles."""
        return 1 + bool(self.yblock) + bool(self.zblock)


def loop_schema(reduces: bool) -> OpSchema:
    return OpSchema(
        LoopConfig,
        (
            Size("x", alike_up_to=_TINY),
            Size("y", alike_up_to=_TINY, optional=True),
            Size("z", alike_up_to=_TINY, optional=True),
            Size("r", "split" if reduces else "manual", alike_up_to=_TINY),
            Size("dims", "group", label="{}d"),
            Choice("hint", "group", HINTS, optional=True),
            Flag("atomic", "group", if_true="atomic"),
            Size("accesses", "plain"),
        ),
        choices=_REDUCTION_CHOICES if reduces else {},
    )
