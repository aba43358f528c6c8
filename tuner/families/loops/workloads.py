"""The built-in workloads of pointwise and reduction kernels, as the programs that Inductor generates them from."""


def _programs(dtype: str, **sizes: str) -> list[str]:
    return [f"{name}:{size}:{dtype}" for name, listed in sizes.items() for size in listed.split()]


# Rows are tokens, and columns the widths of Llama 3, BERT and GPT-2, their heads and their vocabularies.
_DECODE = _programs("bf16", rms_norm="16x4096 64x8192", softmax="16x128256", swiglu="16x14336", add="16x4096")
_PREFILL = _programs("bf16", rms_norm="4096x4096 131072x128", softmax="4096x2048", swiglu="4096x14336", add="4096x4096")
_NORM_BACKWARD = _programs(
    "bf16",
    layer_norm_backward="8192x4096 16384x1024",
    rms_norm_backward="4096x4096 16384x768",
    norm_weight_backward="8192x4096 16384x768",
)
_SCATTER = _programs("bf16", scatter_add="8192x4096 16384x768")
_TRAINING = [*_programs("bf16", sum_outer="16384x1024 512x4096", sum_inner="8192x8192 16384x512"), *_NORM_BACKWARD]
_VISION = _programs("bf16", layer_norm="12608x768 8192x4096", softmax="151296x197 65536x512", gelu="12608x3072")
_TRANSPOSES = _programs("bf16", transpose="4096x4096 16384x1024 1024x16384", permuted_add="256x256x256 64x512x512")

_ALL = [*_DECODE, *_PREFILL, *_TRAINING, *_VISION, *_TRANSPOSES, *_SCATTER]

PROGRAMS_BY_WORKLOAD = {
    "default": _ALL,
    "kernels": _ALL,  # the default without its GEMMs
    "llm": [*_DECODE, *_PREFILL],
    "llm-decode": _DECODE,
    "llm-prefill": _PREFILL,
    "training": [*_TRAINING, *_SCATTER],
    "vision": _VISION,
    "smoke": _programs("bf16", rms_norm="4096x4096", softmax="65536x512", swiglu="2048x14336", transpose="4096x4096"),
    "tiny": _programs("fp16", softmax="4x2048", layer_norm="8x64", gelu="8x96", transpose="64x48"),
    "wrt1": [*_programs("bf16", gelu="12608x3072", add="4096x4096"), *_TRANSPOSES[:3]],
    "wrt2": [*_NORM_BACKWARD, *_SCATTER],
    "wrt3": _TRANSPOSES,
}
