"""What a grouped matmul asks of any kernel, whatever its config."""

from autotune_configs.errors import InputError
from roofline.gpus import Gpu
from roofline.model import Counts, Roof
from tuner.families.grouped.routing import group_sizes
from tuner.families.grouped.types import GroupedProblem

_OUTPUT_BYTES = 2  # bf16, also from fp8


def counts(problem: GroupedProblem) -> Counts:
    """An empty group's weights are never read."""
    busy_groups = sum(map(bool, group_sizes(problem))) if problem.ragged else problem.groups
    products = 1 if problem.ragged else problem.groups
    return Counts(2.0 * products * problem.m * problem.n * problem.k, _bytes(problem, busy_groups / problem.groups))


def roof(problem: GroupedProblem, gpu: Gpu) -> Roof:
    return Roof(problem.dtype, gpu.peak_tflops(problem.dtype))


def floor_us(problem: GroupedProblem, gpu: Gpu) -> float:
    work = counts(problem)
    return max(work.flops / roof(problem, gpu).peak_tflops / 1e6, work.bytes / gpu.mem_gb_s / 1e3)


def check_problem(problem: GroupedProblem, gpu: Gpu) -> None:
    roof(problem, gpu)
    held_gb = _bytes(problem) / 2**30
    if held_gb > gpu.mem_gb:
        raise InputError(f"{problem} needs {held_gb:,.0f} GB, and {gpu.name} has {gpu.mem_gb:g}")


def _bytes(problem: GroupedProblem, read_share: float = 1.0) -> float:
    """Those of the output and the operands, with only a share of a 3D one. Scales are too few to count."""
    a, b, output = problem.tensor_elements()
    a_share, b_share = (read_share if dimensions == "3" else 1 for dimensions in problem.operands[::2])
    return (a * a_share + b * b_share) * problem.element_bytes + output * _OUTPUT_BYTES
