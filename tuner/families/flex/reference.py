"""Attention and its gradients in plain fp32 arithmetic, to check a kernel against. Only workers import this."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.nn import functional

from tuner.families.flex.masks import visible_keys
from tuner.families.flex.programs import score_function
from tuner.families.flex.types import FlexProblem

_MOST_SCORES = 1 << 26  # at a time, so that a long sequence needs little memory


class Attention(NamedTuple):
    output: torch.Tensor
    logsumexp: torch.Tensor  # to base 2, as the kernels keep it
    gradients: list[torch.Tensor]  # of the query, key and value; empty without a gradient of the output


def exact_attention(problem: FlexProblem, operands: list[torch.Tensor], gradient: torch.Tensor | None) -> Attention:
    device, group = operands[0].device, problem.q_heads // problem.kv_heads
    output = torch.empty(problem.batch, problem.q_heads, problem.q_len, problem.v_dim, device=device)
    logsumexp = output.new_empty(output.shape[:-1])
    gradients = [] if gradient is None else [output.new_zeros(operand.shape) for operand in operands]
    rows_at_a_time = max(_MOST_SCORES // (problem.batch * problem.kv_len), 1)
    for head in range(problem.q_heads):
        for start in range(0, problem.q_len, rows_at_a_time):
            rows = slice(start, min(start + rows_at_a_time, problem.q_len))
            of_queries, of_keys = (slice(None), head, rows), (slice(None), head // group)
            places = (of_queries, of_keys, of_keys)
            parts = [operand[place].detach().float() for operand, place in zip(operands, places, strict=True)]
            with torch.enable_grad():
                query, key, value = (part.requires_grad_(gradient is not None) for part in parts)
                scores = _scores(problem, query @ key.mT, head, rows)
                attended = scores.softmax(-1) @ value
            output[of_queries] = attended.detach()
            logsumexp[of_queries] = scores.detach().logsumexp(-1) / math.log(2)
            if gradient is not None:
                found = torch.autograd.grad(attended, parts, gradient[of_queries].float())
                for whole, place, part in zip(gradients, places, found, strict=True):
                    whole[place] += part
    return Attention(output, logsumexp, gradients)


def sdpa_call(
    problem: FlexProblem, operands: list[torch.Tensor], gradient: torch.Tensor | None
) -> Callable[[], object]:
    """The same work in `scaled_dot_product_attention`. With a gradient, only its backward."""
    options = {"is_causal": problem.mask == "causal" and problem.q_len > 1}
    options["enable_gqa"] = problem.q_heads != problem.kv_heads
    if gradient is None:
        return lambda: functional.scaled_dot_product_attention(*operands, **options)
    leaves = [operand.detach().requires_grad_() for operand in operands]
    forward: list[torch.Tensor] = []

    def backward() -> object:
        if not forward:  # at the first call, which is not timed, and whose refusal is reported
            with torch.enable_grad():
                forward.append(functional.scaled_dot_product_attention(*leaves, **options))
        return torch.autograd.grad(forward, leaves, gradient, retain_graph=True)

    return backward


def _scores(problem: FlexProblem, products: torch.Tensor, head: int, rows: slice) -> torch.Tensor:
    queries = torch.arange(rows.start, rows.stop, device=products.device)[:, None]
    keys = torch.arange(problem.kv_len, device=products.device)
    scaled = products * problem.qk_dim**-0.5
    scores = score_function(problem)(scaled, None, keys.new_tensor(head), queries, keys)
    first, last = visible_keys(problem, queries)
    return scores.masked_fill((keys < first) | (keys > last), -math.inf)
