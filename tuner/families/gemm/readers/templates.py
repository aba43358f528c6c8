"""The GEMM in a template of Inductor's output code, which states its sizes and strides whatever is fused into it."""

import math
from collections.abc import Mapping

from tuner.families.gemm.parsing import gemm_problem
from tuner.families.gemm.readers.aten import OTHER_SCALING, layout_letter, skip_batched_8_bit
from tuner.families.gemm.types import GemmProblem
from tuner.families.reading import LoggedTemplate, LoggedTensor, logged_dtype
from tuner.formats.tally import Skipped

_SIZES = ("M", "N", "K")
_STRIDES = (("stride_am", "stride_ak"), ("stride_bk", "stride_bn"))
UNSTATED_STRIDES = ("stride_ak", "stride_bk")  # the block-wise template takes them to be 1
_BLOCK_RECIPES = {4: "1x128", 5: "128x128"}  # by their values in torch's ScalingType


def gemm_in_template(template: LoggedTemplate) -> GemmProblem | None:
    """None for a template of another kind, such as attention or a grouped matmul."""
    constants = template.constants
    if stated_scaling(constants):
        constants = {**dict.fromkeys(UNSTATED_STRIDES, 1), **constants}
    if not constants.keys() >= {*_SIZES, *_STRIDES[0], *_STRIDES[1]}:
        return None
    m, n, k = (constants[name] for name in _SIZES)
    if m is None or n is None or k is None:
        raise Skipped(template.UNKNOWN_SIZES)
    if 0 in (m, n, k):
        raise Skipped("an empty operand")
    dtype = _dtype(template)
    batch = _batch(template, m * n) if "stride_aq" in constants else None
    skip_batched_8_bit(dtype, batch)
    layout = "".join(layout_letter(LoggedTensor((), (constants[row], constants[column]))) for row, column in _STRIDES)
    scaling = (stated_scaling(constants) or _scaling(template, m, n)) if dtype == "fp8" else ""
    return gemm_problem(dtype, m, n, k, layout, batch, _bias(template, batch or 1, m, n), scaling)


def stated_scaling(constants: Mapping[str, int | None]) -> str:
    """The block-wise scaling that a template's constants name, if any."""
    of_a, of_b = (_BLOCK_RECIPES.get(constants.get(f"SCALE_RECIPE_{side}") or 0) for side in "AB")
    return f"{of_a}_{of_b}" if of_a and of_b else ""


def _dtype(template: LoggedTemplate) -> str:
    operands = [buffer for name, buffer in template.buffers.items() if name in ("arg_A", "arg_B")]
    if not operands:
        raise Skipped("a template that computes both of its operands")
    dtypes = {logged_dtype(operand.dtype) for operand in operands}
    if len(dtypes) > 1:
        raise Skipped("the operands' dtypes differ")
    return "tf32" if dtypes == {"fp32"} and template.constants.get("ALLOW_TF32") else dtypes.pop()


def _batch(template: LoggedTemplate, matrix_elements: int) -> int:
    """Older templates do not state the batch, so it follows from the output's size."""
    if batch := template.constants.get("BATCH"):
        return batch
    outputs = [buffer for name, buffer in template.buffers.items() if "out_ptr" in name and buffer.sizes]
    if not outputs:
        raise Skipped(template.UNKNOWN_SIZES)
    return max(math.prod(outputs[0].sizes) // matrix_elements, 1)


def _bias(template: LoggedTemplate, batch: int, m: int, n: int) -> str:
    """Only a bias comes before the left operand."""
    names = list(template.buffers)
    if "arg_A" not in names[1:]:
        return ""
    return "full" if m > 1 and math.prod(template.buffers[names[0]].sizes) >= batch * m * n else "broadcast"


def _scaling(template: LoggedTemplate, m: int, n: int) -> str:
    """The scales follow the operands. One buffer may serve as both."""
    others = [buffer for name, buffer in template.buffers.items() if name not in ("arg_A", "arg_B")]
    element_counts = [math.prod(buffer.sizes) for buffer in others[:2]]
    if element_counts == [m, n] and m * n > 1:
        return "rowwise"
    if element_counts[:1] != [1]:
        raise Skipped(OTHER_SCALING)
    return "tensorwise"
