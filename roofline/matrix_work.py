"""The roofline and the check of memory for any work that runs on the matrix units."""

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from roofline.gpus import Gpu
from roofline.model import Counts, Roof


def roof(problem: Problem, gpu: Gpu) -> Roof:
    return Roof(problem.dtype, gpu.peak_tflops(problem.dtype))


def roofline_us(work: Counts, problem: Problem, gpu: Gpu) -> float:
    return max(work.flops / gpu.peak_tflops(problem.dtype) / 1e6, work.bytes / gpu.mem_gb_s / 1e3)


def require_dtype_and_room(held_bytes: float, problem: Problem, gpu: Gpu) -> None:
    gpu.peak_tflops(problem.dtype)
    needed_gb = held_bytes / 2**30
    if needed_gb > gpu.mem_gb:
        raise InputError(f"{problem} needs {needed_gb:,.0f} GB, and {gpu.name} has {gpu.mem_gb:g}")
