"""What a GEMM asks of any kernel, whatever its config."""

import math

from roofline.gpus import Gpu
from roofline.matrix_work import require_dtype_and_room, roofline_us
from roofline.model import Counts
from tuner.families.gemm.templates import BLOCK_SCALINGS, block_scale_sizes
from tuner.families.gemm.types import GemmProblem


def output_element_bytes(problem: GemmProblem) -> int:
    """The size of one output value: int8 products are returned as int32, and fp8 ones as bf16."""
    return {"int8": 4, "fp8": 2}.get(problem.dtype, problem.element_bytes)


def epilogue_bytes(problem: GemmProblem) -> float:
    """The bytes of the output, and of the bias or fp32 scales that go into it."""
    m, n = problem.m, problem.n
    bias = {"full": problem.batch * m * n, "broadcast": n}.get(problem.bias, 0)
    return (problem.batch * m * n + bias) * output_element_bytes(problem) + 4.0 * _scale_count(problem)


def _scale_count(problem: GemmProblem) -> int:
    if problem.scaling not in BLOCK_SCALINGS:
        return {"tensorwise": 2, "rowwise": problem.m + problem.n}.get(problem.scaling, 0)
    return sum(map(math.prod, block_scale_sizes(problem.scaling, *problem.extent())))


def counts(problem: GemmProblem) -> Counts:
    m, n, k = problem.m, problem.n, problem.k
    flops = problem.batch * m * n * (2.0 * k + bool(problem.bias))
    return Counts(flops, problem.batch * (m + n) * k * problem.element_bytes + epilogue_bytes(problem))


def floor_us(problem: GemmProblem, gpu: Gpu) -> float:
    return roofline_us(counts(problem), problem, gpu)


def check_problem(problem: GemmProblem, gpu: Gpu) -> None:
    require_dtype_and_room(counts(problem).bytes, problem, gpu)
