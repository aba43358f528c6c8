"""Fill the gaps in Triton's interpreter that Inductor's kernels fall into."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.special
import torch
import triton.language as tl
from torch._inductor.runtime import triton_helpers
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle

from autotune_configs.targets import next_power_of_two

_AS_IN_NUMPY = "ceil copysign cos cosh exp exp2 expm1 floor fmod hypot ldexp log log10 log1p log2 nextafter sin sinh"
_LIBDEVICE: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in (*_AS_IN_NUMPY.split(), "sqrt", "tan", "tanh", "trunc")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("cos", "cosh", "sin", "sinh", "tan", "tan2", "tanh")},
    **{name: getattr(scipy.special, name) for name in ("erf", "erfc", "erfcx", "erfinv")},
    **{name: getattr(np, name) for name in ("isinf", "isnan", "signbit")},
    "fast_tanhf": np.tanh,
    "fma": lambda left, right, addend: left * right + addend,
    "lgamma": scipy.special.gammaln,
    "llrint": lambda values: np.rint(values).astype(np.int64),
    "mul_rn": np.multiply,
    "nearbyint": np.rint,
    "pow": np.power,
    "rsqrt": lambda values: 1 / np.sqrt(values),
}
# The interpreter keeps these as bit patterns, and would compute with those as integers.
_NARROW_FLOATS = {"bf16": torch.bfloat16, "fp8e4nv": torch.float8_e4m3fn, "fp8e5": torch.float8_e5m2}


def mend_interpreter() -> None:
    for name, function in _LIBDEVICE.items():
        setattr(triton_helpers.libdevice, name, _elementwise(function))
    _mend_narrow_floats()
    _mend_masks()
    _mend_loop_counters()
    _register_wide_bmm()
    interpreter.ReduceOps.generic_reduce = _reduce_in_pairs
    interpreter.ScanOps.generic_scan = _scan_by_doubling
    # An index out of bounds then fails its check, as on a GPU, before it can corrupt this process.
    builder = interpreter.interpreter_builder
    builder.options = dataclasses.replace(builder.options, debug=True, sanitize_overflow=False)
    patch_tensor = interpreter._patch_lang_tensor

    def with_scalar_index(tensor: Any, scope: Any) -> None:
        """Triton 3.6 calls `int` on an array of one value, which numpy 2.4 refuses."""
        patch_tensor(tensor, scope)
        scope.set_attr(tensor, "__index__", lambda self: int(self.handle.data.item()))

    interpreter._patch_lang_tensor = with_scalar_index


def _mend_narrow_floats() -> None:
    dot, cast, binary = InterpreterBuilder.create_dot, InterpreterBuilder.cast_impl, InterpreterBuilder.binary_op

    def dot_on_values(builder: Any, left: Any, right: Any, *rest: Any) -> Any:
        return dot(builder, _widened(left), _widened(right), *rest)

    def cast_values(builder: Any, source: Any, target: Any, *rounding: Any) -> Any:
        if target.scalar.name in _NARROW_FLOATS:
            return _narrowed(_widened(source).data, target.scalar)
        return cast(builder, _widened(source), target)

    def binary_on_values(builder: Any, left: Any, right: Any, operation: Any) -> Any:
        result = binary(builder, _widened(left), _widened(right), operation)
        if result.data.dtype == bool:  # the interpreter gives a comparison the type of its operands
            return TensorHandle(result.data, tl.int1)
        return _narrowed(result.data, left.dtype.scalar) if left.dtype.scalar.name in _NARROW_FLOATS else result

    InterpreterBuilder.create_dot = dot_on_values
    InterpreterBuilder.cast_impl = InterpreterBuilder.create_fp_to_fp = cast_values
    InterpreterBuilder.binary_op = binary_on_values
    InterpreterBuilder.get_bf16 = lambda builder, value: _narrowed(np.array([value]), tl.bfloat16)


def _mend_masks() -> None:
    store = InterpreterBuilder.create_masked_store

    def store_with_boolean_mask(builder: Any, pointers: Any, values: Any, mask: Any, *rest: Any) -> Any:
        """torch 2.16's bmm builds a mask that the interpreter holds as integers. A block pointer's is a bare array."""
        boolean = TensorHandle(mask.data.astype(bool), mask.dtype) if isinstance(mask, TensorHandle) else mask
        return store(builder, pointers, values, boolean, *rest)

    InterpreterBuilder.create_masked_store = store_with_boolean_mask
    atomic = InterpreterBuilder.create_atomic_rmw

    def atomic_on_copies(builder: Any, operation: Any, pointers: Any, values: Any, mask: Any, *rest: Any) -> Any:
        """The interpreter reads a mask or a value that was broadcast from one element as if it had them all."""
        dense = [TensorHandle(np.array(handle.data, order="C"), handle.dtype) for handle in (pointers, values, mask)]
        return atomic(builder, operation, *dense, *rest)

    InterpreterBuilder.create_atomic_rmw = atomic_on_copies


class _Counter(int):
    """A loop's counter. On a GPU it is a tensor, which the TMA templates cast."""

    def to(self, dtype: Any) -> int:
        return int(self)


def _mend_loop_counters() -> None:
    patch_language = interpreter._patch_lang_core

    def with_counters(language: Any, scope: Any) -> None:
        patch_language(language, scope)
        plain_range = language.range
        scope.set_attr(language, "range", lambda *args, **kwargs: map(_Counter, plain_range(*args, **kwargs)))

    interpreter._patch_lang_core = with_counters


@functools.cache
def _register_wide_bmm() -> torch.library.Library:
    """Give the CPU the bmm with an fp32 output that decompose-K calls. The cache keeps the registration alive."""

    def bmm(a: torch.Tensor, b: torch.Tensor, out_dtype: torch.dtype, *, out: Any = None) -> torch.Tensor:
        return torch.bmm(a.to(out_dtype), b.to(out_dtype), out=out)

    library = torch.library.Library("aten", "IMPL")
    for overload in ("bmm.dtype", "bmm.dtype_out"):
        library.impl(overload, bmm, "CPU")
    return library


def _elementwise(function: Callable[..., Any]) -> Callable[..., Any]:
    """Implement a libdevice function. libdevice is only declared in the interpreter: its functions return None."""

    def apply(*operands: Any) -> Any:
        tensors = [operand for operand in operands if isinstance(operand, tl.tensor)]
        values = [operand.handle.data if isinstance(operand, tl.tensor) else operand for operand in operands]
        with np.errstate(all="ignore"):
            data = np.asarray(function(*values))
        dtype = {"b": tl.int1, "i": tl.int64}.get(data.dtype.kind, tensors[0].dtype.scalar)
        handle = TensorHandle(data.astype(interpreter._get_np_dtype(dtype)), dtype)
        is_block = any(tensor.type.is_block() for tensor in tensors)
        return tl.tensor(handle, tl.block_type(dtype, list(data.shape)) if is_block else dtype)

    return apply


def _reduce_in_pairs(reduction: Any, inputs: Any) -> list[Any]:
    """Reduce with a function of the kernel's own. The interpreter would call it once for each element."""
    rank = inputs[0].handle.data.ndim
    inputs, axis = reduction.unravel(inputs, reduction.axis)
    arrays = [tensor.handle.data for tensor in inputs]
    while (size := arrays[0].shape[axis]) > 1:  # a power of two
        arrays = _combined(reduction, inputs, arrays, axis, range(0, size, 2), range(1, size, 2))
    if not reduction.keep_dims:
        arrays = [array.squeeze(axis) for array in arrays]
    elif reduction.axis is None:
        arrays = [array.reshape([1] * rank) for array in arrays]
    return [reduction.to_tensor(array, tensor.dtype) for array, tensor in zip(arrays, inputs, strict=True)]


def _scan_by_doubling(scan: Any, inputs: Any) -> list[Any]:
    """Each round combines every element with the one twice as far back as in the round before."""
    arrays = [tensor.handle.data for tensor in inputs]
    size, distance = arrays[0].shape[scan.axis], 1
    while distance < size:
        tails = _combined(scan, inputs, arrays, scan.axis, range(size - distance), range(distance, size))
        heads = [array.take(range(distance), scan.axis) for array in arrays]
        arrays = [np.concatenate(parts, scan.axis) for parts in zip(heads, tails, strict=True)]
        distance *= 2
    return [scan.to_tensor(array, tensor.dtype) for array, tensor in zip(arrays, inputs, strict=True)]


def _combined(operation: Any, inputs: Any, arrays: list[Any], axis: int, left: range, right: range) -> list[Any]:
    """Apply the kernel's function to the elements at two sets of places, padded to a power of two as blocks are."""
    padded = next_power_of_two(len(left))
    operands = [
        operation.to_tensor(array.take(np.resize(places, padded), axis), tensor.dtype)
        for places in (left, right)
        for array, tensor in zip(arrays, inputs, strict=True)
    ]
    results = operation.combine_fn.fn(*operands)
    return [tensor.handle.data.take(range(len(left)), axis) for tensor in ([results] if len(arrays) == 1 else results)]


def _widened(handle: Any) -> Any:
    """A narrow float's values as fp32; anything else as it is."""
    dtype = _NARROW_FLOATS.get(handle.dtype.scalar.name)
    if dtype is None:
        return handle
    bits = torch.from_numpy(np.array(handle.data, order="C"))
    return TensorHandle(bits.view(dtype).float().numpy(), tl.float32)


def _narrowed(values: np.ndarray, dtype: Any) -> Any:
    rounded = torch.from_numpy(values.astype(np.float32, order="C")).to(_NARROW_FLOATS[dtype.name])
    return TensorHandle(rounded.view(torch.uint16 if dtype == tl.bfloat16 else torch.uint8).numpy(), dtype)
