"""Chooses the library kernel for `scaled_dot_product_attention`, which torch does by asking the GPU itself.

The choice decides the layouts around the call, and how a mask is prepared, and so the Triton kernels beside it.
"""

import functools
import math
from typing import Any

import torch

from roofline.gpus import Gpu

aten = torch.ops.aten

_PREFER_CUDNN = ("sm_90", "sm_100", "sm_103")
_MASK_ALIGNMENT = 8


@functools.cache
def register_attention(gpu: Gpu) -> torch.library.Library:
    """For CUDA tensors only, and all of those are fake here. The cache keeps the registration alive."""
    library = torch.library.Library("aten", "IMPL")
    for key in ("AutogradCUDA", "CUDA"):
        library.impl("scaled_dot_product_attention", functools.partial(_attention, gpu), key)
    return library


def _attention(
    gpu: Gpu,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attn_mask: torch.Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> torch.Tensor:
    tensors = (query, key, value)
    mask = _additive(attn_mask, query.dtype)
    for_backward = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)
    library = _library_for(gpu, query, key, value, mask)
    if library == "cudnn":
        attend = aten._scaled_dot_product_cudnn_attention
        return attend(*tensors, mask, for_backward, dropout_p, is_causal, False, scale=scale)[0]
    if library == "flash":
        scale = scale or 1 / math.sqrt(query.shape[-1])
        return aten._scaled_dot_product_flash_attention(*tensors, dropout_p, is_causal, False, scale=scale)[0]
    if library == "efficient":
        if mask is not None:
            mask = _aligned(mask).expand(*query.shape[:3], key.shape[2])
        attend = aten._scaled_dot_product_efficient_attention
        return attend(*tensors, mask, for_backward, dropout_p, is_causal, scale=scale)[0]
    attend = aten._scaled_dot_product_attention_math
    return attend(*tensors, mask, dropout_p, is_causal, None, scale=scale, enable_gqa=enable_gqa)[0]


def _library_for(gpu: Gpu, query: Any, key: Any, value: Any, mask: Any) -> str:
    """torch's order of preference, with the limits that ordinary models meet."""
    tensors, enabled = (query, key, value), torch.backends.cuda
    if any(tensor.dim() != 4 or tensor.stride(-1) != 1 or tensor.shape[-1] % 8 for tensor in tensors):
        return "math"
    is_half = query.dtype in (torch.float16, torch.bfloat16)
    head = query.shape[-1]
    mask_is_fixed = mask is None or not mask.requires_grad
    if gpu.arch in _PREFER_CUDNN and enabled.cudnn_sdp_enabled() and is_half and head <= 256 and mask_is_fixed:
        return "cudnn"
    if enabled.flash_sdp_enabled() and is_half and mask is None and head <= 256 and head == value.shape[-1]:
        return "flash"
    if enabled.mem_efficient_sdp_enabled() and query.dtype != torch.float64 and query.shape[1] == key.shape[1]:
        return "efficient"
    return "math"


def _additive(mask: torch.Tensor | None, dtype: torch.dtype) -> torch.Tensor | None:
    if mask is None or mask.dtype != torch.bool:
        return mask
    return torch.where(mask, 0.0, torch.scalar_tensor(-math.inf, dtype=dtype, device=mask.device))


def _aligned(mask: torch.Tensor) -> torch.Tensor:
    """The mask, in rows that start on a multiple of 8 elements."""
    if mask.stride(-1) == 1 and all(stride % _MASK_ALIGNMENT == 0 for stride in mask.stride()[:-1]):
        return mask
    length = mask.shape[-1]
    return torch.nn.functional.pad(mask, (0, _MASK_ALIGNMENT - length % _MASK_ALIGNMENT))[..., :length]
