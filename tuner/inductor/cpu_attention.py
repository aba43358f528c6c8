"""The GPU libraries' attention ops for CPU tensors, so that a captured graph which calls them runs in the interpreter.

They compute attention and its gradients plainly, without dropout. What only the library itself reads back is zero.
"""

import functools
import math
from typing import Any

import torch
from torch.utils import _pytree as pytree

_LIBRARIES = ("flash", "efficient", "cudnn")


@functools.cache
def register_cpu_attention() -> torch.library.Library:
    """The cache keeps the registration alive."""
    library = torch.library.Library("aten", "IMPL")
    for name in (f"_scaled_dot_product_{kind}_attention" for kind in _LIBRARIES):
        for suffix, compute in (("", _forward), ("_backward", _backward)):
            op = getattr(torch.ops.aten, name + suffix).default
            library.impl(name + suffix, functools.partial(_run, op, compute), "CPU")
    return library


def _run(op: Any, compute: Any, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
    """Lay the results out as the GPU's are, which the op's meta function tells."""
    meta_args, meta_kwargs = pytree.tree_map_only(torch.Tensor, _like("meta"), (args, kwargs))
    results = pytree.tree_map_only(torch.Tensor, _like("cpu"), op(*meta_args, **meta_kwargs))
    named = dict(zip((argument.name.rstrip("_") for argument in op._schema.arguments), args, strict=False)) | kwargs
    for result, values in zip(results, compute(named), strict=False):
        if result is not None and result.numel():
            result.copy_(values.sum_to_size(result.shape))
    return results


def _like(device: str) -> Any:
    def make(tensor: torch.Tensor) -> torch.Tensor:
        made = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=device)
        if device == "cpu":
            made.untyped_storage().fill_(0)
        return made

    return make


def _forward(named: dict[str, Any]) -> list[torch.Tensor]:
    _, _, value, weights, _ = _attend(named)
    return [weights @ value]


def _backward(named: dict[str, Any]) -> list[torch.Tensor]:
    query, key, value, weights, scale = _attend(named)
    grad = named["grad_out"].float()
    grad_weights = grad @ value.mT
    grad_scores = weights * (grad_weights - (grad_weights * weights).sum(-1, keepdim=True))
    shared = (scale * grad_scores.mT @ query, weights.mT @ grad)
    grad_key, grad_value = (each.unflatten(1, (named["key"].shape[1], -1)).sum(2) for each in shared)
    return [scale * grad_scores @ key, grad_key, grad_value, grad_scores]


def _attend(named: dict[str, Any]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor, float]:
    """The query, a key and a value for each of its heads, the softmax's weights, and the scale."""
    query = named["query"].float()
    group = query.shape[1] // named["key"].shape[1]
    key, value = (named[name].float().repeat_interleave(group, 1) for name in ("key", "value"))
    scale = named.get("scale") or query.shape[-1] ** -0.5
    scores = scale * query @ key.mT
    if named.get("attn_bias") is not None:
        scores = scores + named["attn_bias"]
    if named.get("is_causal"):
        scores = scores.masked_fill(torch.ones_like(scores, dtype=torch.bool).triu(1), -math.inf)
    return query, key, value, scores.softmax(-1).nan_to_num(), scale
