"""A problem's place on a GPU's roofline."""

from dataclasses import dataclass

from autotune_configs.problems import Problem
from roofline.gpus import Gpu
from tuner.families import OPS


@dataclass(frozen=True)
class RooflinePoint:
    roof: str  # the units whose peak applies: a dtype's matrix instructions, or `vector`
    peak_tflops: float
    intensity: float  # FLOP for each byte
    gb_s: float  # reached; times the intensity, it gives the arithmetic rate
    total_us: float  # of all its calls
    bound: str  # `compute` or `memory`, by the side of the ridge that it is on


def roofline_point(problem: Problem, gpu: Gpu, time_us: float, count: float) -> RooflinePoint:
    counts = OPS[problem.op].model.counts(problem)
    roof = OPS[problem.op].model.roof(problem, gpu)
    peak = roof.peak_tflops
    intensity = counts.flops / counts.bytes
    bound = "compute" if peak and intensity * gpu.mem_gb_s / 1e3 > peak else "memory"
    return RooflinePoint(roof.name, peak, intensity, counts.bytes / time_us / 1e3, time_us * count, bound)
