"""Built-in grouped matmuls. Shapes follow from the published dimensions of mixture-of-experts models.

Mixtral 8x7B (Mistral AI), Qwen3-30B-A3B (Alibaba), OLMoE-1B-7B (Ai2) and DeepSeek-V3 (DeepSeek).
A count is the calls in one pass through the model.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from tuner.families.grouped.rules import GROUPED_MM
from tuner.families.grouped.types import GroupedProblem

GroupedCalls = Iterator[tuple[GroupedProblem, int]]

_DECODED_TOKENS = 256


class _Experts(NamedTuple):
    layers: int  # that have experts
    experts: int
    active: int  # for each token
    hidden: int
    mlp: int  # of one expert

    def linears(self) -> list[tuple[int, int]]:
        """(n, k) of an expert's layers, with gate and up fused."""
        return [(2 * self.mlp, self.hidden), (self.hidden, self.mlp)]


_MIXTRAL = _Experts(32, 8, 2, 4096, 14336)
_QWEN3 = _Experts(48, 128, 8, 2048, 768)
_OLMOE = _Experts(16, 64, 8, 2048, 1024)
_DEEPSEEK = _Experts(58, 32, 1, 7168, 2048)  # one GPU of eight: 32 of the 256 experts, and 1 of a token's 8


def _forward(model: _Experts, *tokens: int, dtype: str = "bf16") -> GroupedCalls:
    """With few tokens, as in decoding, some experts get none."""
    for count in tokens:
        rows, routing = count * model.active, "skewed" if count <= _DECODED_TOKENS else "uneven"
        for n, k in model.linears():
            yield GroupedProblem(GROUPED_MM, dtype, model.experts, rows, n, k, routing=routing), model.layers


def _backward(model: _Experts, tokens: int) -> GroupedCalls:
    """The gradients of the input and of the weights."""
    rows = tokens * model.active
    for n, k in model.linears():
        yield GroupedProblem(GROUPED_MM, "bf16", model.experts, rows, k, n, "2d3d", "nn"), model.layers
        yield GroupedProblem(GROUPED_MM, "bf16", model.experts, n, k, rows, "2d2d", "tn"), model.layers


def _moe() -> GroupedCalls:
    for model in (_MIXTRAL, _QWEN3, _OLMOE):
        yield from chain(_forward(model, 64, 512, 4096), _backward(model, 4096))
    yield from chain(_forward(_DEEPSEEK, 256, 8192, dtype="fp8"), _forward(_QWEN3, 64, 4096, dtype="fp8"))


def _default() -> GroupedCalls:
    for model in (_MIXTRAL, _QWEN3):
        yield from chain(_forward(model, 64, 4096), _backward(model, 4096))
    yield from _forward(_DEEPSEEK, 256, 8192, dtype="fp8")


def _sweeps() -> GroupedCalls:
    """For `record`: large groups, small ones, the backward pass and fp8."""
    yield from chain(_forward(_OLMOE, 4096, 64), _backward(_OLMOE, 4096), _forward(_OLMOE, 4096, dtype="fp8"))


def _smoke() -> GroupedCalls:
    return _forward(_OLMOE, 512)


def _tiny() -> GroupedCalls:
    """A made-up shape, small enough for Triton's interpreter."""
    yield GroupedProblem(GROUPED_MM, "bf16", 3, 20, 16, 24, routing="skewed"), 1


WORKLOADS = {"moe": _moe}
WORKLOADS_BY_OP = {"default": _default, "smoke": _smoke, "sweeps": _sweeps, "tiny": _tiny}
