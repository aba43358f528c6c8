"""A grouped matmul's inputs, torch's call of it, and what that must return. Only workers import this."""

import itertools

import torch

from tuner.families.grouped.routing import aligned_elements, group_sizes
from tuner.families.grouped.types import GroupedProblem


def make_inputs(problem: GroupedProblem, dtype: torch.dtype, device: torch.device) -> list[torch.Tensor]:
    """In the template's order: A and B, the two scales for fp8, and the groups' ends unless both operands are 3D."""
    a_groups, b_groups = ((problem.groups,) if dimensions == "3" else () for dimensions in problem.operands[::2])
    step = aligned_elements(problem)
    inputs = [
        _matrices((*a_groups, problem.m, problem.k), problem.layout[0], step, dtype, device),
        _matrices((*b_groups, problem.k, problem.n), problem.layout[1], step, dtype, device),
    ]
    if problem.dtype == "fp8":
        repeats = problem.groups if problem.ragged == "k" else 1  # each group then has its own, in one row
        shapes = [(*a_groups, repeats * problem.m), (*b_groups, repeats * problem.n)]
        inputs += [torch.rand(shape, device=device) + 0.5 for shape in shapes]
    if problem.ragged:
        inputs.append(torch.tensor([*itertools.accumulate(group_sizes(problem))], dtype=torch.int32, device=device))
    return inputs


def eager(problem: GroupedProblem, *inputs: torch.Tensor) -> torch.Tensor:
    if problem.dtype == "fp8":
        return torch._scaled_grouped_mm(*inputs, out_dtype=torch.bfloat16, use_fast_accum=problem.fast_accum)
    return torch._grouped_mm(*inputs)


def exact(problem: GroupedProblem, inputs: list[torch.Tensor]) -> torch.Tensor:
    """The expected output, computed in fp32 one group at a time."""
    ends = itertools.accumulate(group_sizes(problem) or [0] * problem.groups, initial=0)
    products = [_product(problem, inputs, group, slice(*span)) for group, span in enumerate(itertools.pairwise(ends))]
    if problem.ragged in ("m", "n"):
        return torch.cat(products, dim="mn".index(problem.ragged))
    return torch.stack(products)


def _product(problem: GroupedProblem, inputs: list[torch.Tensor], group: int, span: slice) -> torch.Tensor:
    rows, columns, depth = (span if problem.ragged == name else slice(None) for name in "mnk")
    a, b = (operand[group] if operand.dim() == 3 else operand for operand in inputs[:2])
    product = a[rows, depth].float() @ b[depth, columns].float()
    if problem.dtype != "fp8":
        return product
    of_rows, of_columns = (
        scale if problem.ragged == name else scale.view(problem.groups, -1)[group]
        for name, scale in zip("mn", inputs[2:4], strict=True)
    )
    return product * of_rows[rows, None] * of_columns[columns]


def _matrices(shape: tuple[int, ...], letter: str, step: int, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    """Rows are padded to the alignment that torch asks for."""
    *groups, rows, columns = shape
    outer, inner = (columns, rows) if letter == "t" else (rows, columns)
    padded = torch.randn((*groups, outer, -(-inner // step) * step), dtype=torch.bfloat16, device=device).to(dtype)
    return padded[..., :inner].mT if letter == "t" else padded[..., :inner]
