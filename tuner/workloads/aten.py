"""The problem in a call of an ATen op, as traces and logs describe its tensors."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from autotune_configs.errors import InputError
from autotune_configs.names import canonical_dtype
from tuner.families.gemm.parsing import gemm_problem
from tuner.families.gemm.types import GemmProblem
from tuner.formats.numbers import shown
from tuner.formats.tally import Skipped

# Each op's place of the left operand, and the operands' dimensions.
GEMM_SIGNATURES = {
    "mm": (0, 2),
    "int_mm": (0, 2),
    "scaled_mm": (0, 2),
    "scaled_mm_v2": (0, 2),
    "addmm": (1, 2),
    "addmm_activation": (1, 2),
    "bmm": (0, 3),
    "baddbmm": (1, 3),
}


class Tensor(NamedTuple):
    sizes: tuple[int, ...]
    strides: tuple[int | None, ...] = ()  # empty when not recorded; None for a symbolic one
    dtype: str = ""


def aten_problem(op: str, tensors: Sequence[Tensor]) -> GemmProblem:
    first, dimensions = GEMM_SIGNATURES[op]
    operands = tensors[first : first + 2]
    if [len(tensor.sizes) for tensor in operands] != [dimensions] * 2:
        raise Skipped(f"{op} lacks the sizes of its two operands")
    a, b = operands
    (m, k), (b_k, n) = a.sizes[-2:], b.sizes[-2:]
    if k != b_k or a.sizes[:-2] != b.sizes[:-2]:
        raise Skipped(f"the sizes of {op}'s operands do not fit each other")
    dtype, batch = logged_dtype(a.dtype), a.sizes[0] if dimensions == 3 else None
    if dtype != logged_dtype(b.dtype):
        raise Skipped("the operands' dtypes differ")
    if batch is not None and dtype in ("fp8", "int8"):
        raise Skipped(f"Inductor has no batched {dtype} GEMM")
    bias = _bias(tensors[0], m, n) if first else ""
    scaling = _scaling(tensors[2:4], m, n) if dtype == "fp8" else ""
    return gemm_problem(dtype, m, n, k, _order(a) + _order(b), batch, bias, scaling)


def logged_dtype(text: str) -> str:
    """Every 8-bit float is fp8, and BLAS's `_r` marks a real type."""
    name = text.strip().lower().removesuffix("_r").replace("signed char", "int8")
    if re.match(r"(torch\.|c10::)?(float8_?e[45]|f8|bf8)", name):
        return "fp8"
    try:
        return canonical_dtype(name)
    except InputError:
        raise Skipped(f"the dtype {shown(text)} is not tuned") from None


def _order(tensor: Tensor) -> str:
    if len(tensor.strides) < 2 or tensor.strides[-1] == 1:
        return "n"
    rows, columns = tensor.strides[-2:]
    return "t" if rows == 1 or (rows and columns and rows < columns) else "n"


def _bias(bias: Tensor, m: int, n: int) -> str:
    """A single row is the same bias either way; it is filed with nn.Linear's."""
    return "full" if m > 1 and bias.sizes == (m, n) and 0 not in bias.strides else "broadcast"


def _scaling(scales: Sequence[Tensor], m: int, n: int) -> str:
    sizes = [math.prod(scale.sizes) for scale in scales]
    if all(size == 1 for size in sizes):
        return "tensorwise"
    if sizes != [m, n]:
        raise Skipped("only tensorwise and rowwise scales are tuned")
    return "rowwise"
