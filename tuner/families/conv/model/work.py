"""What a convolution asks of any kernel, whatever its config."""

import math

from roofline.gpus import Gpu
from roofline.matrix_work import require_dtype_and_room, roofline_us
from roofline.model import Counts
from tuner.families.conv.geometry import CONV_BWD_INPUT
from tuner.families.conv.types import ConvProblem


def counts(problem: ConvProblem) -> Counts:
    """Each gradient has the FLOPs of the forward pass. A stride wider than the kernel leaves some pixels unread."""
    geometry = problem.geometry
    image, weight, output = map(math.prod, (geometry.input_shape, geometry.weight_shape, geometry.output_shape))
    if problem.op != CONV_BWD_INPUT:
        image = min(image, output // problem.out_channels * problem.in_channels * geometry.taps)
    return Counts(2.0 * output * weight / problem.out_channels, float(image + weight + output) * problem.element_bytes)


def floor_us(problem: ConvProblem, gpu: Gpu) -> float:
    return roofline_us(counts(problem), problem, gpu)


def check_problem(problem: ConvProblem, gpu: Gpu) -> None:
    require_dtype_and_room(counts(problem).bytes, problem, gpu)
