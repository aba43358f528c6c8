"""Convolutions drawn at random, for each of Inductor's templates."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from tuner.families.conv.geometry import (
    CONV_BWD_INPUT,
    CONV_BWD_WEIGHT,
    CONV_DEPTHWISE,
    CONV_FORWARD,
    conv_geometry,
)
from tuner.families.conv.rules import CONV_LAYOUTS
from tuner.families.conv.types import ConvProblem

# Each template's op, and the dimensions of its image
TEMPLATES = {
    "convolution2d": (CONV_FORWARD, 2),
    "convolution3d": (CONV_FORWARD, 3),
    "convolution2d_bwd_input": (CONV_BWD_INPUT, 2),
    "convolution2d_bwd_weight": (CONV_BWD_WEIGHT, 2),
    "depthwise_conv1d": (CONV_DEPTHWISE, 1),
}


class Sizes(NamedTuple):
    batches: Sequence[int]
    channels: Sequence[int]  # in a group
    sides: Sequence[int]


REAL = Sizes((1, 8, 32, 64), (3, 24, 64, 96, 100, 128, 192, 256, 320, 512, 1024), (7, 14, 16, 28, 32, 56, 64, 75))
TINY = Sizes((1, 2, 3), (1, 3, 8, 17, 40), (5, 6, 9))  # for the interpreter


def drawn_problem(template: str, sizes: Sizes, draws: random.Random) -> ConvProblem:
    op, dims = TEMPLATES[template]
    while True:
        groups, inputs, outputs = draws.choice((1, 1, 1, 2)), *draws.choices(sizes.channels, k=2)
        size = draws.choices(sizes.sides, k=dims)
        kernel = [draws.choice((1, 1, 2, 3, 3, 3, 5))] * dims
        if op == CONV_DEPTHWISE:
            groups, inputs, outputs, size = 2 * inputs, 1, 1, [size[0] * size[0]]
        stride, padding = draws.choice((1, 1, 2)), draws.choice((0, kernel[0] // 2, kernel[0] // 2))
        dilation = draws.choice((1, 1, 2)) if op in (CONV_BWD_INPUT, CONV_BWD_WEIGHT) else 1
        shapes = (draws.choice(sizes.batches), groups * inputs, *size), (groups * outputs, inputs, *kernel)
        geometry = conv_geometry(*shapes, [stride], [padding], [dilation], draws.choice(CONV_LAYOUTS))
        if min(geometry.out_size) > 0 and not (op == CONV_FORWARD and geometry.is_matmul):
            dtypes = ("bf16", "bf16", "fp16", "fp16", "fp32", "fp32" if op == CONV_DEPTHWISE else "tf32")
            return ConvProblem.of(op, draws.choice(dtypes), geometry)
