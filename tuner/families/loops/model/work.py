"""What a pointwise or reduction kernel asks of the GPU, whatever its config."""

from autotune_configs.errors import InputError
from roofline.gpus import Gpu
from roofline.model import Counts, Roof
from tuner.families.loops.types import LoopProblem


def counts(problem: LoopProblem) -> Counts:
    """Count one operation for each element. A kernel that was never inspected has one input and one output."""
    outputs = problem.x * problem.y * problem.z
    elements = outputs * problem.r
    return Counts(elements, problem.moved_bytes or (elements + outputs) * problem.element_bytes)


def accesses_along(problem: LoopProblem) -> dict[str, int]:
    """How many loads and stores are contiguous along each dimension.

    Across a reduction's main direction there is one value for a whole row or column, which costs next to nothing.
    """
    if problem.accesses:
        along = {"x": problem.along_x, "y": problem.along_y, "z": problem.along_z, "r": problem.along_r}
        minor = {"inner": "x", "outer": "r", "outer_tiny": "r"}.get(problem.hint)
        return along | ({minor: 0} if minor and along["x"] and along["r"] else {})
    if problem.op == "pointwise":
        return {"x": 1 + (problem.y == 1), "y": int(problem.y > 1), "z": int(problem.z > 1), "r": 0}
    outer = problem.hint.startswith("outer")
    return {"x": int(outer), "y": 0, "z": 0, "r": int(not outer)}


def roof(problem: LoopProblem, gpu: Gpu) -> Roof:
    return Roof("vector", gpu.vector_tflops)


def floor_us(problem: LoopProblem, gpu: Gpu) -> float:
    gpu.require_rates()
    return counts(problem).bytes / gpu.mem_gb_s / 1e3


def check_problem(problem: LoopProblem, gpu: Gpu) -> None:
    gpu.require_rates()
    needed_gb = counts(problem).bytes / 2**30
    if needed_gb > gpu.mem_gb:
        raise InputError(f"{problem} needs {needed_gb:,.0f} GB, and {gpu.name} has {gpu.mem_gb:g}")
