"""What flex attention asks of any kernel, whatever its config."""

from autotune_configs.errors import InputError
from roofline.gpus import Gpu
from roofline.model import Counts, Roof
from tuner.families.flex.masks import density
from tuner.families.flex.tiles import FLEX_BACKWARD
from tuner.families.flex.types import FlexProblem


def scores(problem: FlexProblem) -> float:
    """The pairs of a query and a key in the blocks that are computed."""
    return problem.batch * problem.q_heads * problem.q_len * problem.kv_len * density(problem)


def counts(problem: FlexProblem) -> Counts:
    """A backward needs five products, one of which computes the scores again. Inductor's does seven."""
    qk_dim, v_dim, is_backward = problem.qk_dim, problem.v_dim, problem.op == FLEX_BACKWARD
    depth = 3 * qk_dim + 2 * v_dim if is_backward else qk_dim + v_dim
    keys_read = problem.kv_len * (density(problem) if problem.q_len < problem.kv_len else 1)
    rows = problem.batch * (problem.q_heads * problem.q_len + problem.kv_heads * keys_read)
    moved = rows * (qk_dim + v_dim) * problem.element_bytes
    return Counts(2 * scores(problem) * depth, moved * (2 if is_backward else 1))


def roof(problem: FlexProblem, gpu: Gpu) -> Roof:
    """On ROCm, Inductor's flex attention never uses tf32."""
    dtype = "fp32" if problem.dtype == "tf32" and gpu.is_amd else problem.dtype
    return Roof(dtype, gpu.peak_tflops(dtype))


def floor_us(problem: FlexProblem, gpu: Gpu) -> float:
    work = counts(problem)
    return max(work.flops / roof(problem, gpu).peak_tflops / 1e6, work.bytes / gpu.mem_gb_s / 1e3)


def check_problem(problem: FlexProblem, gpu: Gpu) -> None:
    roof(problem, gpu)
    needed_gb = counts(problem).bytes / 2**30
    if needed_gb > gpu.mem_gb:
        raise InputError(f"{problem} needs {needed_gb:,.0f} GB, and {gpu.name} has {gpu.mem_gb:g}")
