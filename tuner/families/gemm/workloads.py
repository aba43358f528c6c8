"""The built-in GEMM workloads. Shapes follow from the published dimensions of well-known models.

Llama 3 (Meta), Qwen2.5 (Alibaba), GPT-2 (OpenAI), BERT and ViT (Google), BLOOM (BigScience) and ConvNeXt (Meta).
A count is the calls in one pass through the model.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from tuner.families.gemm.parsing import gemm_problem
from tuner.families.gemm.types import GemmProblem

GemmCalls = Iterator[tuple[GemmProblem, int]]


@dataclass(frozen=True)
class _Transformer:
    layers: int
    hidden: int
    mlp: int
    heads: int
    kv_heads: int
    vocabulary: int = 0
    gated: bool = False

    def linears(self) -> list[tuple[int, int]]:
        """(n, k) of a block's layers, with Q, K and V fused, and gate and up, as serving engines run them."""
        qkv = self.hidden + 2 * self.hidden // self.heads * self.kv_heads
        up = self.mlp * (2 if self.gated else 1)
        return [(qkv, self.hidden), (self.hidden, self.hidden), (up, self.hidden), (self.hidden, self.mlp)]


_LLAMA3_8B = _Transformer(32, 4096, 14336, 32, 8, 128256, gated=True)
_LLAMA3_70B = _Transformer(80, 8192, 28672, 64, 8, 128256, gated=True)
_QWEN25_7B = _Transformer(28, 3584, 18944, 28, 4, 152064, gated=True)
_GPT2 = _Transformer(12, 768, 3072, 12, 12, 50257)
_BERT_LARGE = _Transformer(24, 1024, 4096, 16, 16)
_BLOOM_7B = _Transformer(30, 4096, 16384, 32, 32)
_VIT_B = _Transformer(12, 768, 3072, 12, 12)
_VIT_L = _Transformer(24, 1024, 4096, 16, 16)
_VIT_TOKENS = 197
_CONVNEXT_T = ((56, 96, 3), (28, 192, 3), (14, 384, 9), (7, 768, 3))  # each stage's side, channels and blocks


def _forward(model: _Transformer, *tokens: int, dtype: str = "bf16", bias: str = "", scaling: str = "") -> GemmCalls:
    for m in tokens:
        for n, k in model.linears():
            yield gemm_problem(dtype, m, n, k, "nt", bias=bias, scaling=scaling), model.layers


def _backward(model: _Transformer, tokens: int) -> GemmCalls:
    """The gradients of the input and of the weight."""
    for n, k in model.linears():
        yield gemm_problem("bf16", tokens, k, n, "nn"), model.layers
        yield gemm_problem("bf16", n, k, tokens, "tn"), model.layers


def _logits(model: _Transformer, *tokens: int) -> GemmCalls:
    return ((gemm_problem("bf16", m, model.vocabulary, model.hidden, "nt"), 1) for m in tokens)


def _attention(model: _Transformer, batch: int, queries: int, keys: int, dtype: str = "bf16") -> GemmCalls:
    """The GEMMs of unfused attention: the scores, then their product with V. Heads that share K and V are stacked."""
    head, rows = model.hidden // model.heads, queries * model.heads // model.kv_heads
    yield gemm_problem(dtype, rows, keys, head, "nt", batch * model.kv_heads), model.layers
    yield gemm_problem(dtype, rows, head, keys, "nn", batch * model.kv_heads), model.layers


def _quantised(model: _Transformer, *tokens: int) -> GemmCalls:
    yield from _forward(model, *tokens, dtype="fp8", scaling="rowwise")
    yield from _forward(model, *(m for m in tokens if m > 16), dtype="int8")  # torch._int_mm needs over 16 rows


def _convnext(batch: int, dtype: str, bias: str = "") -> GemmCalls:
    for side, channels, blocks in _CONVNEXT_T:
        for n, k in ((4 * channels, channels), (channels, 4 * channels)):
            yield gemm_problem(dtype, batch * side * side, n, k, "nt", bias=bias), blocks


def _decode() -> GemmCalls:
    for model in (_LLAMA3_8B, _LLAMA3_70B):
        yield from chain(_forward(model, 1, 16, 64, 256), _logits(model, 1, 64), _attention(model, 16, 1, 2048))
    yield from _quantised(_LLAMA3_8B, 1, 32, 256)
    yield from _forward(_GPT2, 1, 16, 64, bias="broadcast")


def _prefill() -> GemmCalls:
    for model in (_LLAMA3_8B, _LLAMA3_70B, _QWEN25_7B):
        yield from chain(_forward(model, 512, 2048, 8192), _attention(model, 1, 2048, 2048))
    yield from _quantised(_LLAMA3_8B, 512, 2048, 8192)
    yield from _forward(_GPT2, 1024, 8192, bias="broadcast")


def _training() -> GemmCalls:
    for model, tokens in ((_LLAMA3_8B, 8192), (_BERT_LARGE, 16384), (_GPT2, 8192)):
        yield from chain(_forward(model, tokens, bias="" if model.gated else "broadcast"), _backward(model, tokens))
    yield from chain(_logits(_LLAMA3_8B, 8192), _logits(_GPT2, 8192))
    yield from chain(_attention(_BERT_LARGE, 32, 512, 512), _attention(_GPT2, 8, 1024, 1024))
    yield from chain(_forward(_LLAMA3_8B, 8192, dtype="fp8"), _forward(_LLAMA3_8B, 8192, dtype="int8"))


def _vision() -> GemmCalls:
    """The GEMMs of vision models.

    Inductor runs a biased layer as addmm, or as mm when it can fuse the bias into what follows.
    """
    for bias in ("", "broadcast"):
        yield from _forward(_VIT_B, _VIT_TOKENS, 64 * _VIT_TOKENS, dtype="fp16", bias=bias)
        yield from chain(_forward(_VIT_L, 32 * _VIT_TOKENS, dtype="fp16", bias=bias), _convnext(32, "fp16", bias))
    for model, batch in ((_VIT_B, 1), (_VIT_B, 64), (_VIT_L, 32)):
        yield from _attention(model, batch, _VIT_TOKENS, _VIT_TOKENS, "fp16")
    yield from _quantised(_VIT_L, 32 * _VIT_TOKENS)


def _default() -> GemmCalls:
    yield from chain(_forward(_LLAMA3_8B, 1, 16, 128, 1024, 4096), _logits(_LLAMA3_8B, 16))
    yield from chain(_forward(_LLAMA3_70B, 64), _forward(_BERT_LARGE, 512), _backward(_BERT_LARGE, 16384))
    yield from _forward(_VIT_B, 64 * _VIT_TOKENS)
    yield from chain(_forward(_GPT2, 16, 1024, bias="broadcast"), _forward(_BERT_LARGE, 16384, bias="broadcast"))
    yield from _forward(_VIT_B, _VIT_TOKENS, bias="broadcast")
    yield from chain(_attention(_LLAMA3_8B, 16, 1, 2048), _attention(_LLAMA3_8B, 1, 2048, 2048))
    yield from chain(_attention(_BERT_LARGE, 32, 512, 512), _attention(_BERT_LARGE, 32, 128, 128))
    yield from chain(_attention(_GPT2, 8, 1024, 1024), _attention(_VIT_B, 64, _VIT_TOKENS, _VIT_TOKENS))
    yield from chain(_quantised(_LLAMA3_8B, 32, 256, 4096), _forward(_LLAMA3_8B, 32, 4096, dtype="fp8"))


def _of_every_op(*shapes: tuple[int, int, int], dtype: str) -> GemmCalls:
    for index, (m, n, k) in enumerate(shapes):
        plain = gemm_problem(dtype, m, n, k, "nt")
        yield from ((plain, 1), (replace(plain, op="addmm", bias="broadcast"), 1))
        yield gemm_problem("fp8", m, n, k, "nt", scaling="rowwise" if index else "tensorwise"), 1
        yield gemm_problem("int8", m, n, k, "nt"), 1


def _smoke() -> GemmCalls:
    qkv, out, *_ = _LLAMA3_8B.linears()
    yield from _of_every_op((32, *qkv), (2048, *out), dtype="bf16")
    yield gemm_problem("bf16", 512, *_BERT_LARGE.linears()[2], "nt"), 1
    yield from _attention(_BERT_LARGE, 8, 512, 512)


def _tiny() -> GemmCalls:
    """Made-up shapes, small enough for Triton's interpreter."""
    yield from _of_every_op((32, 48, 64), (64, 32, 96), dtype="fp16")
    yield from ((gemm_problem("fp16", 32, 48, 64, "nt", 2), 1), (gemm_problem("fp16", 24, 32, 48, "nn", 3), 1))


def _tall() -> GemmCalls:
    return chain(_convnext(64, "bf16"), _convnext(256, "bf16"))


def _deep_k() -> GemmCalls:
    """The weight gradients of ConvNeXt's first two stages, which sum over every pixel of a batch."""
    for batch in (32, 128):
        for side, channels, blocks in _CONVNEXT_T[:2]:
            for m, n in ((4 * channels, channels), (channels, 4 * channels)):
                yield gemm_problem("bf16", m, n, batch * side * side, "tn"), blocks


def _alibi_scores(*batches_and_lengths: tuple[int, int]) -> GemmCalls:
    """BLOOM adds its position bias to the attention scores with baddbmm."""
    model = _BLOOM_7B
    for batch, length in batches_and_lengths:
        sizes = length, length, model.hidden // model.heads
        yield gemm_problem("bf16", *sizes, "nt", batch * model.heads, "broadcast"), model.layers


WORKLOADS: dict[str, Callable[[], GemmCalls]] = {
    "default": _default,
    "llm": lambda: chain(_decode(), _prefill()),
    "llm-decode": _decode,
    "llm-prefill": _prefill,
    "training": _training,
    "vision": _vision,
    "smoke": _smoke,
    "tiny": _tiny,
    "wrt3": _tall,
    "deep-k": _deep_k,
    "fp8-blockwise": lambda: _forward(_LLAMA3_8B, 128, 4096, dtype="fp8", scaling="1x128_128x128"),
}
WORKLOADS_BY_OP: dict[str, Callable[[], GemmCalls]] = {
    "default": lambda: _alibi_scores((16, 128), (4, 512), (1, 2048)),
    "smoke": lambda: _alibi_scores((4, 512)),
    "tiny": lambda: iter([(gemm_problem("fp16", 32, 48, 64, "nt", 2, "broadcast"), 1)]),
}
