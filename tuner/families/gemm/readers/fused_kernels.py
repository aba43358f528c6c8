"""The GEMM in a compiled trace's Triton kernel, inferred from the kernel's name and buffers.

A kernel is given whole buffers, not views, in this order: an addmm's bias, the two operands, the inputs of any fused
epilogue, and the output.
"""

import math

from tuner.families.gemm.readers.aten import aten_problem
from tuner.families.gemm.types import GemmProblem
from tuner.families.reading import LoggedTensor, LoggedTensors
from tuner.formats.tally import Skipped

_UNCLEAR = "a fused Triton kernel whose buffers do not tell m, n and k"


def is_gemm_kernel(kernel_name: str) -> bool:
    """Whether a GEMM is among the ops in a name such as `triton_tem_fused_addmm_relu_1`."""
    return not {"mm", "addmm", "bmm", "baddbmm"}.isdisjoint(kernel_name.split("_"))


def fused_kernel_problem(kernel_name: str, buffers: LoggedTensors) -> GemmProblem:
    """Infer an mm or addmm. A batched GEMM is skipped."""
    words = set(kernel_name.split("_"))
    if words.isdisjoint({"mm", "addmm"}):
        raise Skipped(_UNCLEAR)
    has_bias = "addmm" in words and len(buffers) > 0 and len(buffers[0].sizes) == 1
    after_bias = buffers[1:] if has_bias else buffers
    if len(after_bias) < 3:
        raise Skipped(_UNCLEAR)
    a, b, output = after_bias[0], after_bias[1], after_bias[-1]
    m, n, k = _sizes(a, b, output)
    # A square operand could be either way round, so it is taken as nn.Linear has it.
    a_view = _view(a, m, k, sizes_swapped=a.sizes[-1] != k)
    b_view = _view(b, k, n, sizes_swapped=b.sizes == (n, k))
    scales = buffers[2:4] if "scaled" in words else ()
    if has_bias:
        return aten_problem("addmm", (buffers[0], a_view, b_view, *scales))
    return aten_problem("mm", (a_view, b_view, *scales))


def _sizes(a: LoggedTensor, b: LoggedTensor, output: LoggedTensor) -> tuple[int, int, int]:
    """m and n from the output and k from the left operand, provided that both operands agree with them."""
    if not (a.sizes and output.sizes) or 0 in output.sizes[:-1]:
        raise Skipped(_UNCLEAR)
    m, n = math.prod(output.sizes[:-1]), output.sizes[-1]
    k, remainder = divmod(math.prod(a.sizes), m)
    if remainder or a.sizes[-1] not in (k, m) or b.sizes not in ((n, k), (k, n)):
        raise Skipped(_UNCLEAR)
    return m, n, k


def _view(buffer: LoggedTensor, rows: int, columns: int, sizes_swapped: bool) -> LoggedTensor:
    """The operand that the GEMM sees in a buffer. `sizes_swapped` says that the buffer's sizes are (columns, rows)."""
    strides = buffer.strides
    is_column_major = len(strides) >= 2 and strides[-2] == 1 and strides[-1] != 1
    transposed = sizes_swapped != is_column_major
    if rows == columns and is_column_major:
        transposed = True  # a square buffer's sizes tell nothing, so its strides decide
    return LoggedTensor((rows, columns), (1, rows) if transposed else (columns, 1), buffer.dtype)
