"""Find the GEMMs of a program. Its wrapper calls them as ATen ops. Only workers import this."""

import math
from collections import Counter
from typing import Any

import torch

from autotune_configs.targets import TORCH_DTYPES
from tuner.families.gemm.types import GemmProblem
from tuner.inductor.observing import Found, ObservedRun

_OPS_BY_ATEN_NAME = {"mm": "mm", "addmm": "addmm", "bmm": "bmm", "_scaled_mm": "scaled_mm", "_int_mm": "int_mm"}


def gemms_in(run: ObservedRun) -> list[Found]:
    calls = Counter(
        _problem(_OPS_BY_ATEN_NAME[name], args) for name, args in run.aten_calls if name in _OPS_BY_ATEN_NAME
    )
    return [Found(problem, count) for problem, count in calls.items() if problem]


def _problem(op: str, args: Any) -> GemmProblem | None:
    """The problem of one call. None for an empty GEMM, or a dtype that is not tuned."""
    a, b = args[1:3] if op == "addmm" else args[:2]
    dtype = TORCH_DTYPES.get(str(a.dtype))
    if dtype is None or not (a.numel() and b.numel()):
        return None
    if dtype == "fp32" and torch.backends.cuda.matmul.fp32_precision == "tf32":
        dtype = "tf32"
    layout = "".join("t" if operand.stride(-2) == 1 and operand.stride(-1) != 1 else "n" for operand in (a, b))
    bias = scaling = ""
    if op == "addmm":
        bias = "full" if args[0].dim() == 2 and args[0].stride(0) else "broadcast"
    if op == "scaled_mm":
        scaling = "tensorwise" if args[2].numel() == 1 else "rowwise"
    return GemmProblem(op, dtype, a.shape[-2], b.shape[-1], a.shape[-1], layout, math.prod(a.shape[:-2]), bias, scaling)
