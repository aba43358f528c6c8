"""The GEMM in a call of hipBLASLt or rocBLAS. Both are column-major, where PyTorch is row-major."""

import functools
import re
from collections.abc import Mapping

from tuner.families.gemm.assumptions import with_unstated_layout
from tuner.families.gemm.parsing import gemm_problem
from tuner.families.gemm.readers.aten import ROCM_BLOCK_SCALING, skip_batched_8_bit
from tuner.families.gemm.types import GemmProblem
from tuner.families.reading import logged_dtype
from tuner.formats.cells import COUNT_ALIASES
from tuner.formats.numbers import shown, to_float, to_int
from tuner.formats.tally import Skipped, Tally

# The settings that tell which GEMM was called, and other names for them.
SETTINGS = (
    *("function", "m", "n", "k", "transa", "transb", "batch_count", "beta", "bias_vector", "grouped_gemm"),
    *("precision", "a_type", "b_type", "compute_type", "math_mode", "scalea", "scalealpha_vector"),
)
SYNONYMS = {
    "f": "function",
    "rocblas_function": "function",
    "r": "precision",
    "sizem": "m",
    "sizen": "n",
    "sizek": "k",
    "transposea": "transa",
    "transposeb": "transb",
    "batch": "batch_count",
    "count": "call_count",
    "dtype": "precision",
}

_GEMM_FUNCTION = re.compile(r"(?:rocblas_)?(?P<type>[hsdcz]?)(?:gemm|matmul)(?:_strided|_batched|_ex\d?|_64)*")
_TYPE_LETTERS = {"h": "fp16", "s": "fp32", "d": "fp64", "c": "complex64", "z": "complex128"}
_OFF = ("0", "false", "none")
_TRANSPOSES = {"transa", "transb", "transposea", "transposeb"}
_READ_KEYS = {*SETTINGS, *SYNONYMS, "call_count", *COUNT_ALIASES}
# The libraries print these with every call. They say how it was stored, run or timed, and not which GEMM it was.
_ROUTINE_KEY = re.compile(
    r"ld[a-e]|(batch_)?stride_?[a-e]|(alpha|beta)i?|(c|d|scale|bias|aux)_type|scale[b-e]|swizzle[ab]|bias_source"
    r"|gradient|use_e|activation_type|flush|any_stride|rotating|(cold_)?iters|algo|solution_index|flags|atomics_mode"
)


def blas_call(settings: Mapping[str, str], default_dtype: str = "") -> tuple[GemmProblem, float]:
    """The problem and the call count in a bench command's flags or a profile's keys, all in lower case."""
    given = {SYNONYMS.get(name, name): value for name, value in settings.items()}
    function_name = given.get("function", "gemm")
    function = _GEMM_FUNCTION.fullmatch(function_name)
    if not function:
        raise Skipped(f"{shown(function_name)} is not a GEMM")
    if _is_on(given, "grouped_gemm"):
        raise Skipped("a grouped GEMM")
    type_name = given.get("a_type") or given.get("precision") or function["type"] or default_dtype
    if not (type_name and all(given.get(size) for size in "mnk")):
        raise Skipped("it is cut short: a size or the type is missing")
    dtype = _dtype(type_name, given)
    batch = to_int("batch_count", given.get("batch_count") or "1")
    problem = row_major_problem(
        dtype,
        sizes=(given["m"], given["n"], given["k"]),
        transposes=(given.get("transa") or "n", given.get("transb") or "n"),
        batch=None if batch == 1 else batch,
        bias=_bias(given),
        scaling=_scaling(given) if dtype == "fp8" else "",
    )
    return problem, to_float("call_count", given.get("call_count") or "1")


def listed_call(values: Mapping[str, str], tally: Tally, default_dtype: str = "") -> tuple[GemmProblem, float]:
    """`blas_call` for an entry that a person may have edited, so `tally` is told what is assumed and ignored."""
    counts = [values[name] for name in ("count", *COUNT_ALIASES) if values.get(name)]
    problem, count = blas_call({**values, "call_count": counts[0] if counts else "1"}, default_dtype)
    for name in _unread_keys(tuple(values)):
        tally.ignore(name)
    if not any(values.get(name) for name in _TRANSPOSES):
        problem = with_unstated_layout(problem, tally)
    return problem, count


@functools.lru_cache(maxsize=256)
def _unread_keys(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if name and name not in _READ_KEYS and not _ROUTINE_KEY.fullmatch(name)]


def row_major_problem(
    dtype: str, sizes: tuple[str, str, str], transposes: tuple[str, str], batch: int | None, bias: str, scaling: str
) -> GemmProblem:
    """PyTorch's problem for a column-major call, whose m, n, k and transpose flags are given as logged.

    PyTorch gets a row-major A @ B from BLAS by asking for B' @ A', so m and n swap, and so do the operands.
    """
    if not set(transposes) <= {"n", "t", "c"}:
        raise Skipped("a transpose flag is not N, T or C")
    skip_batched_8_bit(dtype, batch)
    blas_m, blas_n, k = (to_int(name, text) for name, text in zip("mnk", sizes, strict=True))
    layout = "".join(reversed(transposes)).replace("c", "t")  # a real matrix's conjugate transpose is its transpose
    return gemm_problem(dtype, blas_n, blas_m, k, layout, batch, bias, scaling)


def _is_on(given: Mapping[str, str], switch: str) -> bool:
    return given.get(switch, "false") not in _OFF


def _dtype(type_name: str, given: Mapping[str, str]) -> str:
    dtype = logged_dtype(_TYPE_LETTERS.get(type_name, type_name))
    if given.get("b_type") and logged_dtype(given["b_type"]) != dtype:
        raise Skipped("the operands' dtypes differ")
    allows_tf32 = re.search("[xt]f32", given.get("compute_type", "")) or given.get("math_mode") == "1"
    return "tf32" if dtype == "fp32" and allows_tf32 else dtype


def _bias(given: Mapping[str, str]) -> str:
    beta = to_float("beta", given.get("beta") or "0")
    if _is_on(given, "bias_vector"):
        return "broadcast"
    return "full" if beta else ""


def _scaling(given: Mapping[str, str]) -> str:
    """hipBLASLt's `scaleA` is 0 for no scale, 1 for a scalar and 2 for a vector. Higher numbers are block scales."""
    scale = given.get("scalea", "0")
    if scale.isdecimal() and scale not in ("0", "1", "2"):
        raise Skipped(ROCM_BLOCK_SCALING)
    if scale in ("2", "vector") or _is_on(given, "scalealpha_vector"):
        return "rowwise"
    return "tensorwise"
