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

# Llama 3 8B decoding 16 sequences and training on 4,096 tokens; GPT-2 and BERT-large training on 16,384.
_DECODE_STEP = _programs(
    "bf16", add_rms_norm="16x4096", rope="16x32x128", kv_cache_update="128x2048x128", argmax="16x128256"
)
_FORWARD_STEP = _programs("bf16", add_rms_norm="4096x4096", rope="4096x32x128", embedding="4096x128256x4096")
_TRAINING_STEP = _programs(
    "bf16",
    cross_entropy="4096x128256",
    cross_entropy_backward="4096x128256",
    add_rms_norm_backward="4096x4096",
    add_rms_norm_gradients="8192x4096",
    softmax_backward="262144x512",
    swiglu_backward="4096x14336",
    gelu_backward="16384x3072",
    gradient_norm="4096x14336",
    adamw="4096x14336",
)
_STEPS = [*_DECODE_STEP, *_FORWARD_STEP, *_TRAINING_STEP]

# The reductions that `record` sweeps, in its order: one of each kind, then the same in other models, then the rest.
_ONE_OF_EACH_KIND = _programs(
    "bf16",
    add_rms_norm="4096x4096",
    add_rms_norm_gradients="8192x4096",
    cross_entropy="4096x128256",
    layer_norm="16384x768",
    cross_entropy_backward="4096x128256",
    add_rms_norm_backward="4096x4096",
    argmax="16x128256",
    norm_weight_backward="8192x4096",
    softmax="65536x512",
    gradient_norm="4096x14336",
)
_IN_OTHER_MODELS = _programs(
    "bf16",
    add_rms_norm="16x4096 8192x2048 64x8192 4096x3584",  # the second is Llama 3.2 1B, and the last Qwen2.5 7B
    layer_norm_gradients="16384x768 16384x1024",
    softmax_backward="262144x512",
    cross_entropy="8192x50257",
    cross_entropy_backward="8192x50257",
    add_rms_norm_gradients="8192x2048",
    argmax="1x128256 256x152064",
    rms_norm="131072x128",
    softmax="16x128256 4096x2048 151296x197",
    sum_outer="16384x1024",
)

_ALL = [*_DECODE, *_PREFILL, *_TRAINING, *_VISION, *_TRANSPOSES, *_SCATTER, *_STEPS]

PROGRAMS_BY_WORKLOAD = {
    "default": _ALL,
    "kernels": _ALL,  # the default without its GEMMs
    "llm": [*_DECODE, *_PREFILL, *_DECODE_STEP, *_FORWARD_STEP],
    "llm-decode": [*_DECODE, *_DECODE_STEP],
    "llm-prefill": [*_PREFILL, *_FORWARD_STEP],
    "training": [*_TRAINING, *_SCATTER, *_FORWARD_STEP, *_TRAINING_STEP],
    "sweeps": [*_ONE_OF_EACH_KIND, *_IN_OTHER_MODELS, *_NORM_BACKWARD],
    "vision": _VISION,
    "smoke": _programs("bf16", rms_norm="4096x4096", softmax="65536x512", swiglu="2048x14336", transpose="4096x4096"),
    "tiny": _programs("fp16", softmax="4x2048", layer_norm="8x64", gelu="8x96", transpose="64x48"),
    "wrt1": [*_programs("bf16", gelu="12608x3072", add="4096x4096"), *_TRANSPOSES[:3]],
    "wrt2": [*_NORM_BACKWARD, *_SCATTER],
    "wrt3": _TRANSPOSES,
}
