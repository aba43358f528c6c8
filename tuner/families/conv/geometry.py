"""The sizes of a convolution, and which of Inductor's templates computes what.

The generated table carries this file, so it imports only the standard library.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

CONV_FORWARD = "convolution"
CONV_BWD_INPUT = "convolution_bwd_input"  # a transposed convolution is this kernel too
CONV_BWD_WEIGHT = "convolution_bwd_weight"
CONV_DEPTHWISE = "depthwise_conv1d"
CONV_OPS = (CONV_FORWARD, CONV_BWD_INPUT, CONV_BWD_WEIGHT, CONV_DEPTHWISE)
CONV_GRADIENTS = (CONV_BWD_INPUT, CONV_BWD_WEIGHT)
CONV_OPS_BY_TEMPLATE = {
    "convolution2d": CONV_FORWARD,
    "convolution3d": CONV_FORWARD,
    "convolution2d_bwd_input": CONV_BWD_INPUT,
    "convolution2d_bwd_weight": CONV_BWD_WEIGHT,
    "depthwise_conv1d": CONV_DEPTHWISE,
}

CONTIGUOUS, CHANNELS_LAST = "contiguous", "channels_last"


class ConvGeometry(NamedTuple):
    """A forward convolution. A gradient has the geometry of the convolution that it is the gradient of."""

    batch: int
    in_channels: int
    out_channels: int
    size: tuple[int, ...]  # of the input; this and the next four have a value for each of 1 to 3 dimensions
    kernel: tuple[int, ...]
    stride: tuple[int, ...]
    padding: tuple[int, ...]
    dilation: tuple[int, ...]
    groups: int
    layout: str

    @property
    def taps(self) -> int:
        """The positions in the kernel: 9 for 3x3."""
        return math.prod(self.kernel)

    @property
    def out_size(self) -> tuple[int, ...]:
        sides = zip(self.size, self.kernel, self.stride, self.padding, self.dilation, strict=True)
        return tuple((size + 2 * pad - gap * (kernel - 1) - 1) // step + 1 for size, kernel, step, pad, gap in sides)

    @property
    def input_shape(self) -> tuple[int, ...]:
        return self.batch, self.in_channels, *self.size

    @property
    def weight_shape(self) -> tuple[int, ...]:
        return self.out_channels, self.in_channels // self.groups, *self.kernel

    @property
    def output_shape(self) -> tuple[int, ...]:
        return self.batch, self.out_channels, *self.out_size

    @property
    def is_depthwise(self) -> bool:
        return self.in_channels == self.out_channels == self.groups > 1

    @property
    def is_matmul(self) -> bool:
        """Whether max-autotune lowers the forward pass to an mm, and never asks for a convolution's template."""
        is_pointwise = self.kernel == self.stride == self.dilation == (1, 1) and not any(self.padding)
        return is_pointwise and self.groups == 1 and self.layout == CHANNELS_LAST

    def __str__(self) -> str:
        """Such as `32x64x56x56 to 128 k3x3 s2x2 p1x1 channels_last`. Stored pins depend on it."""
        words = [_by(self.input_shape), f"to {self.out_channels}", f"k{_by(self.kernel)}"]
        for letter, values, usual in (("s", self.stride, 1), ("p", self.padding, 0), ("d", self.dilation, 1)):
            if set(values) != {usual}:
                words.append(letter + _by(values))
        if self.groups > 1:
            words.append(f"g{self.groups}")
        return " ".join([*words, self.layout])


def conv_geometry(
    input_shape: Sequence[int],
    weight_shape: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    layout: str,
) -> ConvGeometry:
    """From ATen's arguments, where one stride, padding or dilation may stand for every dimension."""
    batch, in_channels, *size = input_shape
    out_channels, channels_in_a_group, *kernel = weight_shape
    steps, pads, gaps = (tuple(each) * (len(size) if len(each) == 1 else 1) for each in (stride, padding, dilation))
    groups = in_channels // channels_in_a_group
    layout = layout if len(size) > 1 else CONTIGUOUS  # Inductor copies any other input of a 1D convolution
    return ConvGeometry(batch, in_channels, out_channels, tuple(size), tuple(kernel), steps, pads, gaps, groups, layout)


def conv_layout_of(sizes: Sequence[int], strides: Sequence[int | None]) -> str:
    """A tensor whose image is one pixel has a channel stride of 1 in both layouts, and its last stride tells."""
    if len(strides) > 3 and strides[1] == 1 and (strides[-1] != 1 or math.prod(sizes[2:]) > 1):
        return CHANNELS_LAST
    return CONTIGUOUS


def conv_settings_in(constants: Mapping[str, Any]) -> tuple[list[int], list[int], list[int]]:
    """The stride, padding and dilation among a template's constants. Raises KeyError if one is missing."""
    if "CONV_STRIDE" in constants:
        return [constants["CONV_STRIDE"]], [constants["PADDING"]], [1]
    axes = "DHW" if "STRIDE_D" in constants else "HW"
    stride = [constants[f"STRIDE_{axis}"] for axis in axes]
    padding = [constants[f"PADDING_{axis}"] for axis in axes]
    return stride, padding, [constants.get(f"DILATION_{axis}", 1) for axis in axes]


def forward_op_of(geometry: ConvGeometry) -> str:
    return CONV_DEPTHWISE if len(geometry.size) == 1 else CONV_FORWARD


def why_conv_has_no_template(op: str, geometry: ConvGeometry) -> str | None:
    """Why Inductor always calls the library, on any GPU."""
    dims = len(geometry.size)
    if op in CONV_GRADIENTS:
        return None if dims == 2 else "Inductor has templates for backward and transposed convolutions only in 2D"
    if max(geometry.dilation) > 1:
        return "Inductor has no template for a dilated forward convolution"
    if dims == 1 and not geometry.is_depthwise:
        return "Inductor has a template for a 1D convolution only if it is depthwise"
    return None


def conv_key(op: str, dtype: str, geometry: ConvGeometry) -> str:
    """What a convolution's pin is found by."""
    return f"{op} {geometry} {dtype}"


def _by(sizes: Sequence[int]) -> str:
    return "x".join(map(str, sizes))
