"""What a convolution asks of any kernel, whatever its config."""

import math

from autotune_configs.errors import InputError
from roofline.gpus import Gpu
from roofline.model import Counts, Roof
from tuner.families.conv.geometry import CONV_BWD_INPUT
from tuner.families.conv.types import ConvProblem


def counts(problem: ConvProblem) -> Counts:
    """Each gradient has the FLOPs of the forward pass. A stride wider than the kernel leaves some pixels unread."""
    geometry = problem.geometry
    image, weight, output = map(math.prod, (geometry.input_shape, geometry.weight_shape, geometry.output_shape))
    if problem.op != CONV_BWD_INPUT:
        image = min(image, output // problem.out_channels * problem.in_channels * geometry.taps)
    return Counts(2.0 * output * weight / problem.out_channels, float(image + weight + output) * problem.element_bytes)


def roof(problem: ConvProblem, gpu: Gpu) -> Roof:
    return Roof(problem.dtype, gpu.peak_tflops(problem.dtype))


def floor_us(problem: ConvProblem, gpu: Gpu) -> float:
    work = counts(problem)
    return max(work.flops / gpu.peak_tflops(problem.dtype) / 1e6, work.bytes / gpu.mem_gb_s / 1e3)


def check_problem(problem: ConvProblem, gpu: Gpu) -> None:
    gpu.peak_tflops(problem.dtype)
    needed_gb = counts(problem).bytes / 2**30
    if needed_gb > gpu.mem_gb:
        raise InputError(f"{problem} needs {needed_gb:,.0f} GB, and {gpu.name} has {gpu.mem_gb:g}")
