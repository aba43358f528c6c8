"""Find the pointwise and reduction kernels of a program, with what the model needs. Only workers import this."""

import ast
import functools
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import torch

from autotune_configs.offers import MAX_AUTOTUNE
from autotune_configs.targets import TORCH_DTYPES
from tuner.families.loops.hook import has_own_constraints, loop_traits_of
from tuner.families.loops.indices import Indices
from tuner.families.loops.types import LoopProblem
from tuner.inductor.kernel_source import heuristic_of, in_mode, is_written, load_kernel
from tuner.inductor.observing import Launch, LibraryCall

_OPS_BY_HEURISTIC = {
    "pointwise": "pointwise",
    "foreach": "pointwise",
    "reduction": "reduction",
    "split_scan": "reduction",
    "persistent_reduction": "persistent_reduction",
}
_ORDER_IS_FIXED = ("deterministic", "batch_invariant", "strict_sum_rblock", "are_deterministic_algorithms_enabled")


def loop_in(call: Launch | LibraryCall, reference: str) -> LoopProblem | str | None:
    """The problem of a launch; or why it cannot be tuned; or None if it is of another family."""
    if not isinstance(call, Launch) or heuristic_of(call.source) not in _OPS_BY_HEURISTIC:
        return None
    autotuner = _autotuner(call.name, call.source)
    if reason := _why_skipped(call, autotuner):
        return reason
    sizes = _sizes(call, autotuner.inductor_meta)
    if not all(sizes.values()):
        return "it is empty"

    accesses, described = _accesses(call.source), loop_traits_of(call.source)
    # An index term without a factor, such as `x0` or `r0_1`, means that the access is contiguous along that axis.
    along = Counter(term[0] for _, terms in accesses for term in terms if re.fullmatch(r"[xyzr](\d_)?\d+", term))
    hint = re.search(r"reduction_hint=ReductionHint\.(\w+)", call.source)
    largest_tensor = max(filter(torch.is_tensor, call.args.values()), key=torch.numel)
    dtype = TORCH_DTYPES.get(str(largest_tensor.dtype))
    numbers: dict[str, Any] = sizes | {f"along_{axis}": along[axis] for axis in "xyzr"}
    return LoopProblem(
        op=_OPS_BY_HEURISTIC[heuristic_of(call.source)],
        dtype=dtype if dtype in ("fp16", "bf16") else "fp32",
        kernel=reference,
        hint=hint[1].lower() if hint else "",
        atomic="tl.atomic_" in call.source,
        moved_bytes=_moved_bytes(call, math.prod(sizes[axis] for axis in "xyzr")),
        accesses=described[1]["accesses"] if described else len(accesses),
        **numbers,
        **_constraints(call.source, autotuner),
    )


def _why_skipped(launch: Launch, autotuner: Any) -> str | None:
    meta = autotuner.inductor_meta
    if any(meta.get(mark) for mark in _ORDER_IS_FIXED):
        return "its config must not change, as the program asks for deterministic or batch-invariant numbers"
    if autotuner.triton_meta.get("native_matmul"):
        return "matmuls that Inductor generates as reductions are not tuned"
    if meta.get("combo_grid_meta") and (heuristic_of(launch.source) != "foreach" or "YBLOCK" in launch.source):
        return "combo kernels are not tuned"
    if meta.get("host_tma_descriptor_args") or "make_tensor_descriptor" in launch.source:
        return "kernels with tensor descriptors are not tuned"
    return _why_inputs_cannot_be_made_up(launch)


def _why_inputs_cannot_be_made_up(launch: Launch) -> str | None:
    """A failed assertion would take the GPU's context with it."""
    indices = _indices(launch.source)
    if indices.has_other_assertion:
        return "it asserts something of its inputs, which made-up ones may not meet"
    tensors = {name: value for name, value in launch.args.items() if torch.is_tensor(value)}
    if any(tensors[name].dtype == torch.int8 for name in indices.computed_from & tensors.keys()):
        return "it reads offsets into a pooling window, and made-up ones may point into the padding"
    written = {tensor.untyped_storage()._cdata for name, tensor in tensors.items() if is_written(name)}
    integer_indices = [
        tensor for name, tensor in tensors.items() if name in indices.buffers and not tensor.is_floating_point()
    ]
    if any(tensor.untyped_storage()._cdata in written for tensor in integer_indices):
        return "it changes its own indices, so it cannot be launched again and again"
    return None


def _sizes(launch: Launch, meta: Any) -> dict[str, int]:
    """`r` is all that one output reduces, and `r1` its inner factor if that has a block of its own."""
    if parts := meta.get("combo_grid_meta"):
        names = [f"xnumel_{part}" for part in range(parts["num_kernels"])]
        return {"x": sum(parts[name] or launch.args[name] for name in names), "y": 1, "z": 1, "r": 1}
    numels = {name.removesuffix("numel").removesuffix("0_"): value for name, value in launch.args.items()}
    sizes = {axis: numels.get(axis, 1) for axis in "xyzr"}
    inner = numels.get("r1_", 1)
    return sizes | {"r": sizes["r"] * inner, "r1": inner}


def _constraints(source: str, autotuner: Any) -> dict[str, Any]:
    """The problem's fields that say which configs the kernel takes."""
    meta = autotuner.inductor_meta
    per_thread = re.search(r"min_elem_per_thread=(\d+)", source)
    fixed_xblock = re.search(r"^ +XBLOCK: tl.constexpr = (\d+)", source, re.MULTILINE)
    least_rblock = meta.get("min_split_scan_rblock") if heuristic_of(source) == "split_scan" else meta.get("min_rblock")
    has_symbolic_size = any(
        not re.search(rf"^ +{name} = \d+$", source, re.MULTILINE) for name in autotuner.fn.arg_names if "numel" in name
    )
    is_described = loop_traits_of(source) and not has_own_constraints(meta, autotuner.triton_meta)
    return {
        "rsplit": meta.get("RSPLIT_SIZE") or 0,
        "fixed_xblock": int(fixed_xblock[1]) if fixed_xblock else 0,
        "least_xblock": meta.get("min_xblock") or 0,
        "least_rblock": least_rblock or 0,
        "least_per_thread": int(per_thread[1]) if per_thread else 0,
        "r_in_grid": heuristic_of(source) == "split_scan",
        "pin_only": has_symbolic_size or not is_described or bool(meta.get("autotune_hints")),
    }


def _moved_bytes(launch: Launch, elements: int) -> int:
    accesses = _accesses(launch.source)
    # What is reached through a loaded index may be a small part of its buffer, or the same part again and again.
    direct = {buffer for buffer, index_terms in accesses if not any("tmp" in term for term in index_terms)}
    # Block pointers hide which buffer an access is to.
    buffers = [value for name, value in launch.args.items() if name in direct or not accesses]
    return max(
        sum(min(buffer.numel(), elements) * buffer.element_size() for buffer in filter(torch.is_tensor, buffers)), 1
    )


# With dynamic shapes, each kernel comes again for each of its sizes.
_indices = functools.lru_cache(maxsize=1024)(Indices)


@functools.lru_cache(maxsize=1024)
def _autotuner(name: str, source: str) -> Any:
    return load_kernel(name, in_mode(source, MAX_AUTOTUNE))


@functools.lru_cache(maxsize=1024)
def _accesses(source: str) -> list[tuple[str, list[str]]]:
    """Each load, store and atomic as its buffer and the terms of its index."""
    return [(buffer, terms) for buffer, *terms in _addresses(source) if "_ptr" in buffer and buffer.isidentifier()]


def _addresses(source: str) -> Iterator[list[str]]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and re.fullmatch(r"tl\.(load|store|atomic_\w+)", ast.unparse(node.func)):
            yield _terms(node.args[0])


def _terms(node: ast.expr) -> list[str]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _terms(node.left) + _terms(node.right)
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "tl.broadcast_to":
        return _terms(node.args[0])
    return [ast.unparse(node)]
