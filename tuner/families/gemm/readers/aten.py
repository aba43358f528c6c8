"""The GEMM in a call of an ATen op, from the sizes, strides and dtypes of its tensors."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tuner.families.gemm.parsing import gemm_problem
from tuner.families.gemm.templates import scaling_of
from tuner.families.gemm.types import GemmProblem
from tuner.families.reading import LoggedTensor, logged_dtype
from tuner.formats.tally import Skipped

OTHER_SCALING = "it has a block scaling that Inductor has no template for"
ROCM_BLOCK_SCALING = "it has block scaling, for which Inductor has no template on ROCm"


class _Signature(NamedTuple):
    bias_first: bool = False
    batched: bool = False


# Only the ops that do the work: aten::linear and aten::matmul call one of these.
SIGNATURES = {
    "mm": _Signature(),
    "int_mm": _Signature(),
    "scaled_mm": _Signature(),
    "scaled_mm_v2": _Signature(),
    "addmm": _Signature(bias_first=True),
    "addmm_activation": _Signature(bias_first=True),
    "bmm": _Signature(batched=True),
    "baddbmm": _Signature(bias_first=True, batched=True),
}


def aten_problem(op_name: str, tensors: Sequence[LoggedTensor]) -> GemmProblem:
    """The problem in a call of one of `SIGNATURES`, with its tensor arguments in their order."""
    signature = SIGNATURES[op_name]
    operands = tensors[1:3] if signature.bias_first else tensors[:2]
    dimensions = 3 if signature.batched else 2
    if [len(tensor.sizes) for tensor in operands] != [dimensions, dimensions]:
        raise Skipped(f"{op_name} lacks the sizes of its two operands")
    a, b = operands
    m, k = a.sizes[-2:]
    b_rows, n = b.sizes[-2:]
    if k != b_rows or a.sizes[:-2] != b.sizes[:-2]:
        raise Skipped(f"the sizes of {op_name}'s operands do not fit each other")
    dtype = logged_dtype(a.dtype)
    if dtype != logged_dtype(b.dtype):
        raise Skipped("the operands' dtypes differ")
    batch = a.sizes[0] if signature.batched else None
    skip_batched_8_bit(dtype, batch)
    bias = _bias(tensors[0], (*a.sizes[:-1], n)) if signature.bias_first else ""
    scaling = _scaling(tensors[2:4], m, n, k) if dtype == "fp8" else ""
    return gemm_problem(dtype, m, n, k, layout_letter(a) + layout_letter(b), batch, bias, scaling)


def skip_batched_8_bit(dtype: str, batch: int | None) -> None:
    """Raise `Skipped` for a batched fp8 or int8 GEMM, which a library may run but Inductor has no template for."""
    if batch is not None and dtype in ("fp8", "int8"):
        raise Skipped(f"Inductor has no batched {dtype} GEMM")


def layout_letter(operand: LoggedTensor) -> str:
    """`t` for a transposed operand; `n` for a row-major one, or one without strides."""
    if len(operand.strides) < 2 or operand.strides[-1] == 1:
        return "n"
    row_stride, column_stride = operand.strides[-2:]
    if row_stride == 1:
        return "t"
    if row_stride and column_stride and row_stride < column_stride:
        return "t"
    return "n"


def _bias(bias: LoggedTensor, output_sizes: tuple[int, ...]) -> str:
    """`full` for a bias with a value for each output, or else `broadcast`.

    With one row the two are the same, and it counts as `broadcast`, like nn.Linear's.
    """
    is_expanded = 0 in bias.strides
    return "full" if output_sizes[-2] > 1 and bias.sizes == output_sizes and not is_expanded else "broadcast"


def _scaling(scales: Sequence[LoggedTensor], m: int, n: int, k: int) -> str:
    if all(math.prod(scale.sizes) == 1 for scale in scales):
        return "tensorwise"
    scaling = scaling_of(scales[0].sizes, scales[-1].sizes, m, n, k)
    if scaling is None:
        raise Skipped(OTHER_SCALING)
    return scaling
