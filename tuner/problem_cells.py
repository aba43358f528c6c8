"""A problem from a user's values, refusing those that no kernel could have."""

import functools
import math
import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import FieldInfo, fields

from autotune_configs.errors import InputError
from autotune_configs.names import LAYOUTS, canonical_dtype, one_of
from autotune_configs.problems import BIASES, HINTS, SCALINGS, GemmProblem, LoopProblem, Problem
from tuner.formats.csv_table import from_cell
from tuner.formats.numbers import shown, to_float, to_int
from tuner.ops import OPS, find_op

ASSUMED_DTYPE = "fp16"  # tritonbench's and tune_gemm's default
MAX_GEMM_SIZE = 2**31 - 1
MAX_ELEMENTS = 2**40

_TRUTH = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}

fields_of = functools.cache(fields)


def gemm_problem(
    dtype: str, m: int, n: int, k: int, layout: str, batch: int | None = None, bias: str = "", scaling: str = ""
) -> GemmProblem:
    """The op follows from the rest. Inductor tunes baddbmm as bmm, and scaled_mm's bias is an epilogue."""
    _check_sizes({"m": m, "n": n, "k": k, "batch": 1 if batch is None else batch}, MAX_GEMM_SIZE)
    if (batch or 1) * max(m * k, k * n, m * n) > MAX_ELEMENTS:
        raise InputError(f"{m}x{n}x{k}{f' in a batch of {batch}' if batch else ''} has a matrix of over 2^40 elements")
    if dtype == "fp8":
        return GemmProblem("scaled_mm", dtype, m, n, k, layout, scaling=scaling or "tensorwise")
    if dtype == "int8":
        return GemmProblem("int_mm", dtype, m, n, k, layout)
    if batch is not None:
        return GemmProblem("bmm", dtype, m, n, k, layout, batch)
    return GemmProblem("addmm" if bias else "mm", dtype, m, n, k, layout, bias=bias)


def parse_problem(cells: Mapping[str, str]) -> Problem:
    """Without `op`, it is the GEMM that the other cells describe."""
    op = find_op(cells["op"]) if cells.get("op") else None
    if not cells.get("dtype") and not (op and len(op.dtypes) == 1):
        raise InputError("dtype is missing")
    dtype = canonical_dtype(cells.get("dtype") or OPS[op.name if op else "mm"].dtypes[0])
    if op and dtype not in op.dtypes:
        others = [other.name for other in OPS.values() if dtype in other.dtypes]
        raise InputError(f"{op.name} takes {', '.join(op.dtypes)}, not {dtype}, which is for {', '.join(others)}")
    if op and op.problem_type is LoopProblem:
        return _loop({**cells, "op": op.name, "dtype": dtype})
    return _gemm(op.name if op else None, dtype, cells)


def typed_cells(kind: Any, cells: Mapping[str, str]) -> dict[str, Any]:
    """The values of a struct's fields, for the cells that are filled."""
    return {field.name: _typed(field, text) for field in fields_of(kind) if (text := cells.get(field.name))}


def _typed(field: FieldInfo, text: str) -> Any:
    if field.type is bool:
        if text.lower() not in _TRUTH:
            raise InputError(f"{field.name} is {shown(text)}, and must be true or false")
        return _TRUTH[text.lower()]
    if field.type is str:
        return from_cell(text)
    value = to_int(field.name, text) if field.type is int else to_float(field.name, text)
    if not 0 <= value < math.inf:
        raise InputError(f"{field.name} is {text}, and must be positive")
    return value


def _complete(kind: Any, cells: Mapping[str, str], **defaults: str) -> dict[str, Any]:
    values = defaults | typed_cells(kind, cells)
    if missing := [field.name for field in fields_of(kind) if field.required and field.name not in values]:
        raise InputError(f"the row lacks {', '.join(missing)}")
    return values


def _check_sizes(sizes: Mapping[str, int], largest: int) -> None:
    for name, size in sizes.items():
        if not 1 <= size <= largest:
            raise InputError(f"{name} is {size}, and must be from 1 to {largest:,}")


def _loop(cells: Mapping[str, str]) -> LoopProblem:
    values = _complete(LoopProblem, cells, kernel="")
    sizes = {name: values.get(name, 1) for name in "xyzr"}
    _check_sizes(sizes, MAX_ELEMENTS)
    if math.prod(sizes.values()) > MAX_ELEMENTS:
        raise InputError("the kernel covers over 2^40 elements")
    if "hint" in values:
        values["hint"] = one_of("hint", values["hint"], HINTS)
    return LoopProblem(**values)


def _gemm(op: str | None, dtype: str, cells: Mapping[str, str]) -> GemmProblem:
    values = _complete(GemmProblem, {**cells, "op": op or "mm", "dtype": dtype})
    m, n, k, batch = values["m"], values["n"], values["k"], values.get("batch", 1)
    layout = one_of("layout", values.get("layout", "nt" if dtype == "fp8" else "nn"), LAYOUTS)
    bias = _bias(cells, m, n) or ("full" if op == "addmm" else "")
    scaling = one_of("scaling", values["scaling"], SCALINGS) if "scaling" in values else ""
    problem = gemm_problem(dtype, m, n, k, layout, batch if batch != 1 or op == "bmm" else None, bias, scaling)
    if batch != problem.batch or (batch > 1 and op not in (None, "bmm")):
        raise InputError(f"batch is {batch}, and only bmm has a batch")
    if op not in (None, problem.op):
        raise InputError(f"{op} has no bias; use addmm")
    return problem


def _bias(cells: Mapping[str, str], m: int, n: int) -> str:
    """tritonbench gives the bias's size, or says whether it has one dimension."""
    if flag := cells.get("bias_1d_y", "").lower():
        return "broadcast" if _TRUTH[one_of("bias_1d_y", flag, tuple(_TRUTH))] else "full"
    text = cells.get("bias", "").lower()
    if not text or (text in _TRUTH and text != str(n)):
        return "broadcast" if _TRUTH.get(text) else ""
    if not re.match(r"[(\[]?\d", text):
        return one_of("bias", text, BIASES)
    sizes = re.findall(r"\d+", re.sub(r"\.0+$|(?<=\d)[,.\s](?=\d{3}$)", "", text) if text[0].isdigit() else text)
    if sizes not in ([str(n)], ["1", str(n)], [str(m), str(n)]):
        raise InputError(f"a bias of size {shown(text)} does not fit an output of {m}x{n}")
    return "full" if m > 1 and sizes == [str(m), str(n)] else "broadcast"
