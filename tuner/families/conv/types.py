"""A convolution's problem, its kernels' knobs, and the traits that its sets can test."""

import functools
import math
from typing import Annotated

from msgspec.structs import asdict

from autotune_configs.conditions import Traits
from autotune_configs.configs import Config, Knob
from autotune_configs.names import canonical_dtype, one_of
from autotune_configs.problems import Problem
from autotune_configs.schema import OpSchema
from autotune_configs.traits import Choice, Flag, Role, Size
from tuner.families.conv.geometry import (
    CHANNELS_LAST,
    CONTIGUOUS,
    CONV_BWD_INPUT,
    CONV_BWD_WEIGHT,
    CONV_DEPTHWISE,
    ConvGeometry,
)
from tuner.families.conv.rules import CONV_AXES, CONV_DTYPES, CONV_LAYOUTS, conv_traits, geometry_in_columns
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import GemmProblem

_OTHER_LAYOUT_NAMES = {
    **dict.fromkeys(("ncl", "nchw", "ncdhw", "contiguous_format"), CONTIGUOUS),
    **dict.fromkeys(("nhwc", "ndhwc", "channels_last_3d"), CHANNELS_LAST),
}

Block = Annotated[int, Knob(power_of_two=True, is_tile=True)]


class ConvProblem(Problem, frozen=True):
    """A `ConvGeometry` as columns. Sizes are the forward input's, for a gradient too."""

    batch: int
    in_channels: int
    out_channels: int
    height: int = 1
    width: int = 1
    kernel_h: int = 1
    kernel_w: int = 1
    stride_h: int = 1
    stride_w: int = 1
    padding_h: int = 0
    padding_w: int = 0
    dilation_h: int = 1
    dilation_w: int = 1
    groups: int = 1
    layout: str = CONTIGUOUS
    dims: int = 2
    depth: int = 1
    kernel_d: int = 1
    stride_d: int = 1
    padding_d: int = 0

    @classmethod
    def of(cls, op: str, dtype: str, geometry: ConvGeometry) -> "ConvProblem":
        dims = len(geometry.size)
        sides = {}
        for index, (name, letter) in enumerate(CONV_AXES[-dims:]):
            sides[name] = geometry.size[index]
            for setting in ("kernel", "stride", "padding", "dilation"):
                sides[f"{setting}_{letter}"] = getattr(geometry, setting)[index]
        sides.pop("dilation_d", None)  # no 3D template has a dilation
        sizes = geometry.batch, geometry.in_channels, geometry.out_channels
        return cls(op, dtype, *sizes, groups=geometry.groups, layout=geometry.layout, dims=dims, **sides)

    @property
    def geometry(self) -> ConvGeometry:
        return _geometry_of(self)

    @property
    def result_shape(self) -> tuple[int, ...]:
        """Of the tensor that the kernel writes."""
        if self.op == CONV_BWD_INPUT:
            return self.geometry.input_shape
        return self.geometry.weight_shape if self.op == CONV_BWD_WEIGHT else self.geometry.output_shape

    def as_gemm(self) -> GemmProblem:
        """The matrix products that the kernel computes, one for each group."""
        geometry = self.geometry
        inputs, outputs = self.in_channels // self.groups, self.out_channels // self.groups
        in_pixels, out_pixels = (self.batch * math.prod(size) for size in (geometry.size, geometry.out_size))
        if self.op == CONV_BWD_INPUT:
            m, n, k = in_pixels, inputs, outputs * geometry.taps
        elif self.op == CONV_BWD_WEIGHT:
            m, n, k = inputs * geometry.taps, outputs, out_pixels
        else:
            m, n, k = out_pixels, outputs, inputs * geometry.taps
        return GemmProblem("bmm", self.dtype, m, n, k, batch=self.groups)

    def traits(self) -> Traits:
        return conv_traits(self.dtype, self.geometry)

    def extent(self) -> tuple[int, ...]:
        return *self.geometry.input_shape, self.out_channels, self.geometry.taps

    def __str__(self) -> str:
        return f"{self.geometry} {self.dtype}"


class DepthwiseConfig(Config, frozen=True):
    """The knobs of the 1D depthwise template, which uses no matrix instruction."""

    block_n: Block  # of the batch
    block_l: Block  # of the output's length
    block_c: Block  # of the channels
    num_stages: Annotated[int, Knob(short="s", assumed=2)]
    num_warps: Annotated[int, Knob(power_of_two=True, short="w")]

    def __str__(self) -> str:
        return f"{'x'.join(map(str, self.tile()))} s{self.num_stages} w{self.num_warps}"


def config_type_of(op: str) -> type[Config]:
    return DepthwiseConfig if op == CONV_DEPTHWISE else TileConfig


def canonical_layout(text: str) -> str:
    name = text.strip().lower().replace("-", "_").removeprefix("torch.")
    return one_of("layout", _OTHER_LAYOUT_NAMES.get(name, name), CONV_LAYOUTS)


def conv_schema(op: str) -> OpSchema:
    """The 1D depthwise kernel has one layout, and one number for its channels and its groups."""
    is_1d = op == CONV_DEPTHWISE
    group: Role = "manual" if is_1d else "group"
    split: Role = "manual" if is_1d else "split"
    sides = [Size(f"{setting}_{letter}", "manual") for setting in ("kernel", "stride") for _, letter in CONV_AXES]
    return OpSchema(
        config_type_of(op),
        (
            Choice("dtype", "group", CONV_DTYPES, alike={"16bit": ("fp16", "bf16")}, parse=canonical_dtype),
            Choice("layout", group, CONV_LAYOUTS, parse=canonical_layout),
            Size("dims", group, label="{}d"),
            Size("taps", "group", label="taps{}"),
            Size("subsampling", "group", label="sub{}"),
            Size("groups", group, label="g{}"),
            Size("batch"),
            Size("in_channels"),
            Size("out_channels", split),
            Size("depth", split, optional=True),
            Size("height", split),
            Size("width"),
            Flag("in_aligned", split, if_true="in-aligned", if_false="in-unaligned"),
            Flag("out_aligned", split, if_true="out-aligned", if_false="out-unaligned"),
            *sides,
        ),
        choices={"fuse": range(2)},
    )


@functools.lru_cache(maxsize=1 << 12)
def _geometry_of(problem: ConvProblem) -> ConvGeometry:
    columns = asdict(problem)
    del columns["op"], columns["dtype"]
    return geometry_in_columns(**columns)
