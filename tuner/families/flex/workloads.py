"""Built-in flex attention problems. Heads and head sizes are those of published models, from memory."""

from collections.abc import Iterator

from tuner.families.base import Calls
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_DECODE, FLEX_FORWARD
from tuner.families.flex.types import FlexProblem

# Each layer's query heads, KV heads and head sizes, with its mask, that mask's span, and its score function.
Layer = tuple[int, int, int, int, str, int, str]

_GPT2: Layer = (16, 16, 64, 64, "causal", 0, "none")
_VIT: Layer = (16, 16, 64, 64, "dense", 0, "none")
_PHI3: Layer = (32, 32, 96, 96, "causal", 0, "none")
_LLAMA: Layer = (32, 8, 128, 128, "causal", 0, "none")
_PACKED_LLAMA: Layer = (32, 8, 128, 128, "document", 1000, "none")
_MISTRAL: Layer = (32, 8, 128, 128, "sliding_window", 1024, "none")
_MPT: Layer = (32, 32, 128, 128, "causal", 0, "alibi")
_DEEPSEEK: Layer = (16, 16, 192, 128, "causal", 0, "none")
_GEMMA2: Layer = (16, 8, 256, 256, "sliding_window", 1024, "softcap")
_EVERY_LAYER = (_GPT2, _VIT, _PHI3, _LLAMA, _PACKED_LLAMA, _MISTRAL, _MPT, _DEEPSEEK, _GEMMA2)


def _problem(op: str, layer: Layer, batch: int, length: int, dtype: str = "bf16") -> FlexProblem:
    q_heads, kv_heads, qk_dim, v_dim, mask, span, score = layer
    q_len = 1 if op == FLEX_DECODE else length
    return FlexProblem(op, dtype, batch, q_heads, kv_heads, q_len, length, qk_dim, v_dim, mask, span, score)


def _calls(layers: tuple[Layer, ...], steps: list[tuple[int, int]], decode_steps: list[tuple[int, int]]) -> Calls:
    """Each step is a batch and a length."""
    for layer in layers:
        for op in (FLEX_FORWARD, FLEX_BACKWARD):
            yield from ((_problem(op, layer, *step), 1) for step in steps)
        if layer not in (_VIT, _PACKED_LLAMA):  # which never decode
            yield from ((_problem(FLEX_DECODE, layer, *step), 1) for step in decode_steps)


def _attention() -> Calls:
    return _calls(_EVERY_LAYER, [(8, 1024), (2, 4096), (1, 16384)], [(1, 32768), (16, 4096), (64, 2048)])


def _default() -> Calls:
    return _calls(_EVERY_LAYER, [(2, 4096)], [(16, 4096)])


def _smoke() -> Calls:
    return _calls((_LLAMA,), [(2, 2048)], [(16, 4096)])


def _sweeps() -> Calls:
    return _calls((_LLAMA, _GPT2, _GEMMA2), [(2, 4096)], [(16, 4096)])


def _tiny() -> Iterator[tuple[FlexProblem, int]]:
    for op in (FLEX_FORWARD, FLEX_BACKWARD, FLEX_DECODE):
        yield _problem(op, (2, 1, 16, 16, "causal", 0, "none"), 1, 160, "fp16"), 1


WORKLOADS = {"attention": _attention, "sweeps": _sweeps}
WORKLOADS_BY_OP = {"default": _default, "smoke": _smoke, "tiny": _tiny}
