"""Fill the gaps in Triton's interpreter that Inductor's kernels fall into."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.special
import triton.language as tl
from torch._inductor.runtime import triton_helpers
from triton.runtime import interpreter

_LIBDEVICE: dict[str, Callable[..., Any]] = {
    "erf": scipy.special.erf,
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "rsqrt": lambda values: 1 / np.sqrt(values),
    "sqrt": np.sqrt,
    "tanh": np.tanh,
}


def mend_interpreter() -> None:
    for name, function in _LIBDEVICE.items():
        setattr(triton_helpers.libdevice, name, _elementwise(function))
    dot = interpreter.InterpreterBuilder.create_dot

    def dot_on_values(builder: Any, left: Any, right: Any, *rest: Any) -> Any:
        return dot(builder, _widened(left), _widened(right), *rest)

    interpreter.InterpreterBuilder.create_dot = dot_on_values
    store = interpreter.InterpreterBuilder.create_masked_store

    def store_with_boolean_mask(builder: Any, pointers: Any, values: Any, mask: Any, *rest: Any) -> Any:
        """torch 2.16's bmm builds a mask that the interpreter holds as integers."""
        return store(builder, pointers, values, interpreter.TensorHandle(mask.data.astype(bool), mask.dtype), *rest)

    interpreter.InterpreterBuilder.create_masked_store = store_with_boolean_mask
    patch_tensor = interpreter._patch_lang_tensor

    def with_scalar_index(tensor: Any, scope: Any) -> None:
        """Triton 3.6 calls `int` on an array of one value, which numpy 2.4 refuses."""
        patch_tensor(tensor, scope)
        scope.set_attr(tensor, "__index__", lambda self: int(self.handle.data.item()))

    interpreter._patch_lang_tensor = with_scalar_index


def _elementwise(function: Callable[..., Any]) -> Callable[[Any], Any]:
    """Implement a libdevice function. libdevice is only declared in the interpreter: its functions return None."""

    def apply(tensor: Any) -> Any:
        data = tensor.handle.data
        return tl.tensor(interpreter.TensorHandle(function(data).astype(data.dtype), tensor.handle.dtype), tensor.type)

    return apply


def _widened(handle: Any) -> Any:
    """Read a bf16 operand as fp32. The interpreter keeps bf16 as bit patterns, and would multiply those as integers."""
    if handle.dtype.scalar != tl.bfloat16:
        return handle
    return interpreter.TensorHandle(np.left_shift(handle.data, 16, dtype=np.uint32).view(np.float32), tl.float32)
