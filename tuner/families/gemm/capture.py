"""Find the GEMMs of a program: its calls of the library, and its GEMM templates. Only workers import this."""

import math
import re
from typing import Any

import torch

from autotune_configs.targets import TORCH_DTYPES
from tuner.families.gemm.readers.aten import OTHER_SCALING
from tuner.families.gemm.readers.templates import UNSTATED_STRIDES, stated_scaling
from tuner.families.gemm.rules import BIASED_OPS, bias_kind
from tuner.families.gemm.templates import scaling_of
from tuner.families.gemm.types import GemmProblem
from tuner.inductor.kernel_source import heuristic_of
from tuner.inductor.observing import Launch, LibraryCall

_OPS_BY_ATEN_NAME = {
    "mm": "mm",
    "addmm": "addmm",
    "bmm": "bmm",
    "baddbmm": "baddbmm",
    "_scaled_mm": "scaled_mm",
    "_int_mm": "int_mm",
}
_TEMPLATE_SIZES = ("M", "N", "K", "stride_am", "stride_ak", "stride_bk", "stride_bn")


def gemm_in(call: Launch | LibraryCall, reference: str) -> GemmProblem | str | None:
    """The problem of a call; or why it cannot be tuned; or None if it is no GEMM."""
    if isinstance(call, Launch):
        return _of_template(call) if heuristic_of(call.source) == "template" else None
    products = [aten for aten in call.aten_calls if aten.name in _OPS_BY_ATEN_NAME]
    if len(products) != 1:
        return None
    return _of_library(products[0].name, products[0].args, call.tf32)


def _of_library(name: str, args: Any, tf32: bool) -> GemmProblem | str:
    op = _OPS_BY_ATEN_NAME[name]
    a, b = args[1:3] if "add" in name else args[:2]
    dtype = _dtype_of(a, tf32)
    if dtype is None:
        return f"GEMMs of {a.dtype} are not tuned"
    if not (a.numel() and b.numel()):
        return "it is empty"
    layout = _letter(*a.stride()[-2:]) + _letter(*b.stride()[-2:])
    bias = _bias_of(args[0], a.dim()) if op in BIASED_OPS else ""
    m, n, k = a.shape[-2], b.shape[-1], a.shape[-1]
    scaling = scaling_of(args[2].shape, args[3].shape, m, n, k) if op == "scaled_mm" else ""
    if scaling is None:
        return OTHER_SCALING
    return GemmProblem(op, dtype, m, n, k, layout, math.prod(a.shape[:-2]), bias, scaling)


def _of_template(launch: Launch) -> GemmProblem | str | None:
    """A template states its sizes and strides, whatever has been fused into it."""
    sizes = _stated_sizes(launch)
    if sizes is None or "arg_a_ptr" in launch.args:  # the second is a grouped matmul
        return None
    m, n, k, *strides = sizes
    operands = [launch.args[name] for name in ("arg_A", "arg_B") if name in launch.args]
    if not operands:
        return "both of its operands are computed inside it"
    dtype = _dtype_of(operands[0], tf32=bool(re.search(r"ALLOW_TF32 ?: tl.constexpr = True", launch.source)))
    if dtype is None:
        return f"GEMMs of {operands[0].dtype} are not tuned"
    if not m * n * k:
        return "it is empty"
    layout = _letter(*strides[:2]) + _letter(*strides[2:])
    inputs = [name for name in launch.args if name.startswith(("in_ptr", "arg_"))]
    if dtype == "fp8":
        scaling = stated_scaling(_constants(launch.source)) or _scaling_of([launch.args[name] for name in inputs[2:3]])
        return GemmProblem("scaled_mm", dtype, m, n, k, layout, scaling=scaling)
    if dtype == "int8":
        return GemmProblem("int_mm", dtype, m, n, k, layout)
    is_batched = "stride_aq" in launch.source
    has_bias = "arg_A" in inputs[1:]  # only a bias comes before the operands
    bias = _bias_of(launch.args[inputs[0]], 3 if is_batched else 2) if has_bias else ""
    if is_batched:
        output = next(value for name, value in launch.args.items() if "out_ptr" in name)
        batch = max(output.numel() // (m * n), 1)
        return GemmProblem("baddbmm" if bias else "bmm", dtype, m, n, k, layout, batch, bias)
    return GemmProblem("addmm" if bias else "mm", dtype, m, n, k, layout, bias=bias)


def _stated_sizes(launch: Launch) -> list[int] | None:
    """The values of _TEMPLATE_SIZES. Each is a number, or a formula of the symbolic sizes that the kernel takes."""
    symbols = {name: value for name, value in launch.args.items() if isinstance(value, int)}
    sizes = []
    for name in _TEMPLATE_SIZES:
        found = re.search(rf"^    {name} = (.+)$", launch.source, re.MULTILINE)
        if not found and not (name in UNSTATED_STRIDES and "SCALE_RECIPE_A" in launch.source):
            return None
        formula = re.sub(r"triton_helpers\.div_floor_integer", "floordiv", found[1] if found else "1")
        try:
            sizes.append(int(eval(formula, {"floordiv": int.__floordiv__}, symbols)))
        except NameError:
            return None
    return sizes


def _dtype_of(operand: torch.Tensor, tf32: bool) -> str | None:
    dtype = TORCH_DTYPES.get(str(operand.dtype))
    return "tf32" if dtype == "fp32" and tf32 else dtype


def _letter(row_stride: int, column_stride: int) -> str:
    return "t" if row_stride == 1 and column_stride != 1 else "n"


def _bias_of(bias: torch.Tensor, dimensions: int) -> str:
    return bias_kind(bias.shape, bias.stride(), dimensions)


def _scaling_of(scales: list[torch.Tensor]) -> str:
    return "tensorwise" if all(scale.numel() == 1 for scale in scales) else "rowwise"


def _constants(source: str) -> dict[str, int]:
    return {
        name: int(value) for name, value in re.findall(r"^    (\w+) ?: tl.constexpr = (\d+)$", source, re.MULTILINE)
    }
