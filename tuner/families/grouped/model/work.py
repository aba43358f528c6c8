"""What a grouped matmul asks of any kernel, whatever its config."""

from roofline.gpus import Gpu
from roofline.matrix_work import require_dtype_and_room, roofline_us
from roofline.model import Counts
from tuner.families.grouped.routing import group_sizes
from tuner.families.grouped.types import GroupedProblem

_OUTPUT_BYTES = 2  # bf16, also from fp8


def counts(problem: GroupedProblem) -> Counts:
    """An empty group's weights are never read."""
    busy_groups = sum(map(bool, group_sizes(problem))) if problem.ragged else problem.groups
    products = 1 if problem.ragged else problem.groups
    return Counts(2.0 * products * problem.m * problem.n * problem.k, _bytes(problem, busy_groups / problem.groups))


def floor_us(problem: GroupedProblem, gpu: Gpu) -> float:
    return roofline_us(counts(problem), problem, gpu)


def check_problem(problem: GroupedProblem, gpu: Gpu) -> None:
    require_dtype_and_room(_bytes(problem), problem, gpu)


def _bytes(problem: GroupedProblem, read_share: float = 1.0) -> float:
    """Those of the output and the operands, with only a share of a 3D one. Scales are too few to count."""
    a, b, output = problem.tensor_elements()
    a_share, b_share = (read_share if dimensions == "3" else 1 for dimensions in problem.operands[::2])
    return (a * a_share + b * b_share) * problem.element_bytes + output * _OUTPUT_BYTES
