"""The kernels and library calls that no family tunes: why not, and how much work they do."""

import math
import re
from collections.abc import Iterable
from typing import Any

import torch
from torch.utils import _pytree as pytree
from torch.utils.flop_counter import flop_registry

from tuner.inductor.kernel_source import heuristic_of
from tuner.inductor.observing import AtenCall, Launch, LibraryCall

_REASONS_BY_NAME = {
    "attention": "the library's attention has no config",
    "c10d|symm_mem": "a collective has no config",
}
_BOOKKEEPING = re.compile(r"wait_tensor|ops\.streams\.|ops\.profiler\.|\.set_\.|resize_storage|_assert|record_stream")


def does_no_work(call: LibraryCall) -> bool:
    """Whether a call only makes a view, waits, or keeps books."""
    only_views = bool(call.aten_calls) and all(aten.op.is_view for aten in call.aten_calls)
    return only_views or bool(_BOOKKEEPING.search(call.name))


def why_unclaimed(call: Launch | LibraryCall) -> str:
    if isinstance(call, Launch) and heuristic_of(call.source) == "user_autotune":
        return "the program's own Triton kernel has its own configs"
    for pattern, reason in _REASONS_BY_NAME.items():
        if re.search(pattern, call.name):
            return reason
    if isinstance(call, Launch):
        return f"Inductor's {heuristic_of(call.source) or 'other'} kernels of this kind are not tuned"
    return "Inductor has no Triton kernel for this op"


def bytes_of(call: Launch | LibraryCall) -> int:
    """Every tensor that it takes or returns, once."""
    values = list(call.args.values()) if isinstance(call, Launch) else [call.args, call.result]
    tensors = {id(leaf): leaf for leaf in pytree.tree_leaves(values) if torch.is_tensor(leaf)}
    return sum(_distinct_elements(tensor) * tensor.element_size() for tensor in tensors.values())


def flops_of(call: Launch | LibraryCall) -> int:
    """Those of its matrix products, as torch counts them: a mask saves attention nothing. 0 where it is not known."""
    if isinstance(call, Launch):
        return _template_flops(call.args)
    return sum(_aten_flops(aten, call.result) for aten in call.aten_calls)


def _aten_flops(call: AtenCall, result: Any) -> int:
    if "_grouped_mm" in call.name:  # torch has no formula for any of these ATen ops
        return _grouped_flops(*call.args[:2])
    formula = flop_registry.get(call.op.overloadpacket)
    if formula is None:
        return 0
    keywords = {name: value for name, value in call.kwargs.items() if name != "out"}
    try:
        return int(formula(*call.args, **keywords, out_val=result))
    except (AssertionError, RuntimeError, TypeError, ValueError):  # each formula refuses the cases that it lacks
        return _attention_flops(call.name, call.args)


def _attention_flops(name: str, args: Iterable[Any]) -> int:
    """Older formulas refuse keys with fewer heads than the query."""
    tensors = [value for value in args if torch.is_tensor(value)]
    if "scaled_dot_product" not in name:
        return 0
    if "backward" in name:
        return 10 * tensors[1].numel() * tensors[2].shape[-2]
    return 4 * tensors[0].numel() * tensors[1].shape[-2]


def _template_flops(args: dict[str, Any]) -> int:
    """A template is known by the names of its operands."""
    if {"arg_Q", "arg_K"} <= args.keys():
        products = 5 if "arg_DO" in args else 2
        return 2 * products * args["arg_Q"].numel() * args["arg_K"].shape[-2]
    if {"arg_a_ptr", "arg_b_ptr"} <= args.keys():
        return _grouped_flops(args["arg_a_ptr"], args["arg_b_ptr"])
    outputs = [value for name, value in args.items() if "out_ptr" in name]
    if {"arg_X", "arg_W"} <= args.keys() and outputs:
        return 2 * outputs[0].numel() * math.prod(args["arg_W"].shape[1:])
    return 0


def _grouped_flops(a: torch.Tensor, b: torch.Tensor) -> int:
    """An operand with two dimensions is divided among the groups, so the groups then add no work."""
    groups = a.shape[0] if a.dim() == b.dim() == 3 else 1
    return 2 * groups * a.shape[-2] * a.shape[-1] * b.shape[-1]


def _distinct_elements(tensor: torch.Tensor) -> int:
    return math.prod(size for size, stride in zip(tensor.shape, tensor.stride(), strict=True) if stride)
