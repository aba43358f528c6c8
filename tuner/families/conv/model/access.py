"""How each template walks through its two operands, and so how wide a load Triton can prove to be safe."""

import math
from typing import NamedTuple

from tuner.families.conv.geometry import CHANNELS_LAST, CONV_BWD_INPUT, CONV_BWD_WEIGHT
from tuner.families.conv.types import ConvProblem


class Access(NamedTuple):
    along_k: bool  # neighbouring threads take neighbours along K; otherwise along M or N
    vector: int = 1  # any run of a power of two that divides this is contiguous, aligned and under one mask
    spacing: int = 1  # elements in memory from one that the tile takes to the next
    period: int = 0  # a run along K is lost on Triton unless `block_k` divides this


def accesses(problem: ConvProblem) -> tuple[Access, Access]:
    """Of the left operand and of the right one."""
    if problem.op == CONV_BWD_INPUT:
        return _of_input_gradient(problem)
    if problem.op == CONV_BWD_WEIGHT:
        return _of_weight_gradient(problem)
    inputs, taps = problem.in_channels // problem.groups, problem.geometry.taps
    if problem.layout == CHANNELS_LAST:
        return Access(True, inputs), Access(True, inputs)
    if taps == 1:  # its loop is unrolled, so the tap's offset is a constant
        return Access(False, _pixels_in_a_run(problem), problem.stride_w), Access(True, inputs)
    return Access(False, spacing=problem.stride_w), Access(True, spacing=taps)


def _of_input_gradient(problem: ConvProblem) -> tuple[Access, Access]:
    """K runs over the taps fastest, and then over the output's channels."""
    inputs, outputs = problem.in_channels // problem.groups, problem.out_channels // problem.groups
    has_one_tap = problem.geometry.taps == 1
    if problem.layout == CHANNELS_LAST:
        return Access(True, outputs if has_one_tap else 1), Access(False, inputs)
    return Access(False), Access(False, inputs) if has_one_tap else Access(True)


def _of_weight_gradient(problem: ConvProblem) -> tuple[Access, Access]:
    """M runs over the taps fastest, and then over the input's channels. K runs over the output's pixels."""
    inputs, outputs = problem.in_channels // problem.groups, problem.out_channels // problem.groups
    if problem.layout == CHANNELS_LAST:
        return Access(False, inputs if problem.geometry.taps == 1 else 1), Access(False, outputs)
    row = problem.geometry.out_size[-1]
    tap_offset = problem.dilation_w if problem.kernel_w > 1 else 0
    follows_rows = problem.stride_w == 1 and row % 2 == 0
    pixels, run = math.prod(problem.geometry.out_size), math.gcd(_pixels_in_a_run(problem), tap_offset)
    return Access(follows_rows, run, problem.stride_w, pixels), Access(True, row, period=pixels)


def _pixels_in_a_run(problem: ConvProblem) -> int:
    """Of a contiguous input, when the output's pixels are taken in turn."""
    if problem.stride_w > 1:
        return 1
    return math.gcd(problem.width, problem.geometry.out_size[-1], problem.padding_w)
