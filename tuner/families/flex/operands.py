"""A flex attention kernel's arguments, with its real mask, and what it must compute. Only workers import this."""

import functools
from collections.abc import Callable
from typing import Any

import torch

from tuner.captures.model import Argument, TensorSpec
from tuner.families.flex.masks import block_ranges
from tuner.families.flex.programs import document_numbers
from tuner.families.flex.reference import exact_attention, sdpa_call
from tuner.families.flex.source import flex_constants
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_DECODE, FLEX_FORWARD
from tuner.families.flex.types import FlexProblem
from tuner.inductor import setup
from tuner.inductor.arguments import make_arguments
from tuner.inductor.binaries import Rejected
from tuner.inductor.kernel import Operands

Arguments = dict[str, Any]  # by the kernel's names for them

_WRITTEN = {FLEX_FORWARD: ("arg_LSE",), FLEX_BACKWARD: ("arg_DQ", "arg_DV"), FLEX_DECODE: ("arg_M", "arg_L")}
# The kernels round the weights, and the gradients of the scores, to the operands' dtype before each product.
_TOLERANCES = {"fp16": 1e-2, "bf16": 6e-2, "tf32": 2e-2, "fp32": 2e-3}


def built_in_operands(problem: FlexProblem, described: dict[str, Argument], device: torch.device) -> Operands:
    """The output, or all three gradients, must be those of plain attention."""
    args = _made(described, device)
    first, end, first_full, end_full = (torch.from_numpy(ends)[:, None] for ends in block_ranges(problem))
    columns = torch.arange(args["arg_KV_IDX"].shape[-1])
    full = (first_full <= columns) & (columns < end_full)
    _write_mask(args, partial=(first <= columns) & (columns < end) & ~full, full=full)
    for name, tensor in args.items():
        if name.startswith("in_ptr"):
            tensor.copy_(document_numbers(problem, device))

    query = args["arg_Q"].view(problem.batch, problem.q_heads, problem.q_len, problem.qk_dim)
    operands, gradient = [query, args["arg_K"], args["arg_V"]], args.get("arg_DO")
    with setup.matmul_precision("fp32"):
        exact = exact_attention(problem, operands, gradient)
    if gradient is None:
        expected = [exact.output, exact.logsumexp]
    else:
        args["arg_LSE"].copy_(exact.logsumexp)
        args["arg_DELTA"].copy_((exact.output * gradient).sum(-1))
        query_gradient, key_gradient, value_gradient = exact.gradients
        expected = [key_gradient, query_gradient, value_gradient]
    return _operands(problem, args, expected, sdpa_call(problem, operands, gradient))


def captured_operands(
    problem: FlexProblem,
    source: str,
    described: dict[str, Argument],
    launch_reference: Callable[[list[Any]], object],
    device: torch.device,
) -> Operands:
    """It has no eager twin, so every config must compute what the one behind `launch_reference` does."""
    args = _made(described, device)
    columns = args["arg_KV_IDX"].shape[-1]
    partial = _counts(described["arg_KV_NUM_BLKS"], columns)
    has_full_blocks = flex_constants(source)["HAS_FULL_BLOCKS"] == "True"
    full = _counts(described["arg_FULL_KV_NUM_BLKS"], columns) if has_full_blocks else 0 * partial
    # Each row's blocks end at the diagonal, or as soon after it as their number allows.
    diagonal = columns - torch.arange(len(partial)).flip(0)[:, None]
    end = torch.maximum(diagonal, partial + full).clamp(max=columns)
    distance = end - 1 - torch.arange(columns)
    _write_mask(args, (distance >= 0) & (distance < partial), (distance >= partial) & (distance < partial + full))

    operands = _operands(problem, args, [], None)
    operands.reset()
    launch_reference(operands.args)
    assert operands.results
    operands.expected.extend(result.clone() for result in operands.results())
    if operands.expected[0].float().isnan().all():
        raise Rejected("its numbers cannot be checked: its output is all NaN for made-up inputs")
    return operands


def _made(described: dict[str, Argument], device: torch.device) -> Arguments:
    return dict(zip(described, make_arguments(list(described.values()), device), strict=True))


def _operands(
    problem: FlexProblem, args: Arguments, expected: list[torch.Tensor], library: Callable[[], object] | None
) -> Operands:
    stored = [tensor for name, tensor in args.items() if name.startswith("out_ptr")]
    outputs = [*stored, *(args[name] for name in _WRITTEN[problem.op])]

    def reset() -> None:
        for output in outputs:
            output.fill_(float("nan") if output.is_floating_point() else 0)

    results = functools.partial(_joined_splits, *outputs) if problem.op == FLEX_DECODE else lambda: outputs
    tolerance = _TOLERANCES[problem.dtype]
    return Operands(list(args.values()), outputs, expected, reset, tolerance, library, results=results)


def _joined_splits(sums: torch.Tensor, maxima: torch.Tensor, weights: torch.Tensor) -> list[torch.Tensor]:
    """The output and its logsumexp. Each split of decode has a part of the keys, and which part depends on the tile."""
    largest = maxima.amax(1, keepdim=True).nan_to_num(nan=float("nan"), neginf=0.0)
    scales = torch.exp2(maxima - largest)
    total = (weights * scales).sum(1)
    total = torch.where(total == 0, 1.0, total)  # for a query that sees no key
    return [(sums * scales[..., None]).sum(1) / total[..., None], total.log2() + largest[:, 0]]


def _counts(spec: Argument, columns: int) -> torch.Tensor:
    """A count of blocks for each row, rising from the least to the most that were seen, with their mean."""
    assert isinstance(spec, TensorSpec)
    least, most = spec.bounds or (columns, columns)  # without a block mask, there is one block
    mean = min(max(spec.mean or 0, least + 1e-3), most - 1e-3)
    rising = torch.linspace(0, 1, spec.size[-1]) ** ((most - mean) / (mean - least)) if most > least else 0
    counts = least + (most - least) * rising + torch.zeros(spec.size[-1])
    return (counts.round() if spec.size[-1] > 1 else counts + round(mean) - least).long()[:, None]


def _write_mask(args: Arguments, partial: torch.Tensor, full: torch.Tensor) -> None:
    """Fill the kernel's lists of blocks, from a truth value for each block. The backward also lists them by keys."""
    for prefix, blocks in (("KV", partial), ("FULL_KV", full), ("Q", partial.T), ("FULL_Q", full.T)):
        counts, indices = args.get(f"arg_{prefix}_NUM_BLKS"), args.get(f"arg_{prefix}_IDX")
        if counts is not None and indices is not None and counts.numel():
            counts.copy_(blocks.sum(-1))
            indices.copy_(blocks.int().argsort(dim=-1, descending=True, stable=True)[:, : indices.shape[-1]])
