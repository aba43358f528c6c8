"""A built-in problem as a graph that calls flex attention. Only workers import this."""

from collections.abc import Callable
from typing import Any

import torch
from torch._higher_order_ops.flex_attention import flex_attention
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn.attention.flex_attention import BlockMask

from tuner.families.flex.masks import visible_keys
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_DECODE
from tuner.families.flex.types import FlexProblem
from tuner.inductor.kernel import FLOAT_DTYPES
from tuner.inductor.tracing import Traced

SOFT_CAP = 30.0

_MASK_TENSORS = 8  # counts and indices, of partial and full blocks, along both sequences


def traced_program(problem: FlexProblem, kernel_options: dict[str, Any] | None = None) -> Traced:
    """It calls torch's op itself. On CPU tensors, `flex_attention()` would not save what the backward needs."""
    options = {
        "PRESCALE_QK": False,
        "ROWS_GUARANTEED_SAFE": False,
        "BLOCKS_ARE_CONTIGUOUS": False,
        "WRITE_DQ": True,
        "OUTPUT_LOGSUMEXP": problem.op != FLEX_DECODE,
        "OUTPUT_MAX": False,
        "BACKEND": "TRITON_DECODE" if problem.op == FLEX_DECODE else "TRITON",
    } | (kernel_options or {})

    def step(*inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        query, key, value, gradient, *mask_tensors = inputs
        mask_tensors, buffers = mask_tensors[:_MASK_TENSORS], tuple(mask_tensors[_MASK_TENSORS:])
        lengths, block = (problem.q_len, problem.kv_len), (problem.mask_block, problem.mask_block)
        mask = BlockMask(lengths, *mask_tensors, BLOCK_SIZE=block, mask_mod=_mask_function(problem))
        operands = [tensor.detach().requires_grad_(problem.op == FLEX_BACKWARD) for tensor in (query, key, value)]
        scale = problem.qk_dim**-0.5
        output = flex_attention(*operands, score_function(problem), mask.as_tuple(), scale, options, (), buffers)[0]
        return torch.autograd.grad(output, operands, gradient) if problem.op == FLEX_BACKWARD else (output,)

    with FakeTensorMode(), torch.enable_grad():
        graph = make_fx(step)(*_inputs(problem, torch.device("cpu")))
    return Traced(graph, lambda device: _inputs(problem, device))


def score_function(problem: FlexProblem) -> Callable[..., torch.Tensor]:
    def score_mod(score: Any, batch: Any, head: Any, query: Any, key: Any) -> Any:
        if problem.score == "alibi":
            slope = torch.exp2(-8.0 * (head + 1) / problem.q_heads)
            return score - slope * (query + (problem.kv_len - problem.q_len) - key).abs()
        if problem.score == "softcap":
            return SOFT_CAP * torch.tanh(score / SOFT_CAP)
        return score

    return score_mod


def document_numbers(problem: FlexProblem, device: torch.device) -> torch.Tensor:
    return torch.arange(problem.kv_len, dtype=torch.int32, device=device) // problem.span


def _mask_function(problem: FlexProblem) -> Callable[..., torch.Tensor]:
    """As programs write them. A document mask looks its tokens up in a tensor."""
    offset = problem.kv_len - problem.q_len

    def mask_mod(batch: Any, head: Any, query: Any, key: Any, *documents: Any) -> Any:
        if problem.mask == "dense":
            return batch.new_ones((), dtype=torch.bool)
        position = query + offset if offset else query
        if problem.mask == "sliding_window":
            return (position >= key) & (key >= visible_keys(problem, query)[0])
        if problem.mask == "document":
            look_up = torch.ops.aten.index.Tensor
            return (position >= key) & (look_up(documents[0], [position]) == look_up(documents[0], [key]))
        return position >= key

    return mask_mod


def _inputs(problem: FlexProblem, device: torch.device) -> list[torch.Tensor]:
    """They have only their layouts. `operands.py` gives a kernel's arguments their values."""
    sizes = [
        (problem.q_heads, problem.q_len, problem.qk_dim),
        (problem.kv_heads, problem.kv_len, problem.qk_dim),
        (problem.kv_heads, problem.kv_len, problem.v_dim),
        (problem.q_heads, problem.q_len, problem.v_dim),
    ]
    tensors = [torch.empty(problem.batch, *size, dtype=FLOAT_DTYPES[problem.dtype], device=device) for size in sizes]
    rows, columns = (-(-length // problem.mask_block) for length in (problem.q_len, problem.kv_len))
    for lists, length in ((rows, columns), (rows, columns), (columns, rows), (columns, rows)):
        tensors += [torch.empty(1, 1, *size, dtype=torch.int32, device=device) for size in ((lists,), (lists, length))]
    if problem.mask == "document":
        tensors.append(torch.empty(problem.kv_len, dtype=torch.int32, device=device))
    return tensors
