"""hipBLASLt's and rocBLAS's logs, and TunableOp's results. All are column-major."""

import functools
import re
from collections.abc import Mapping
from itertools import pairwise

from tuner.families.gemm.parsing import gemm_problem
from tuner.families.gemm.types import GemmProblem
from tuner.formats.log_scan import LineFormat
from tuner.formats.numbers import shown, to_float, to_int
from tuner.formats.tally import Skipped
from tuner.workloads.aten import logged_dtype

_BENCH = re.compile(r"(hipblaslt|rocblas)-bench\s+(?=-)")
_PROFILE = re.compile(r"\{\s*['\"]?(rocblas_)?function['\"]?\s*:", re.IGNORECASE)
_PAIR = re.compile(r"[{,]\s*['\"]?(\w+)['\"]?\s*:\s*['\"]?([^,{}'\"\s]*)")
_TUNABLE_OP = re.compile(r"\b([a-z]+)tunableop_(\w+)_[ntc]{2}\W{1,4}([ntc])([ntc])_(-?\d+)_(-?\d+)_(-?\d+)(\w*)")
_ROCBLAS_TYPES = {"h": "fp16", "s": "fp32", "d": "fp64", "c": "complex64", "z": "complex128"}
_SYNONYMS = {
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
_SETTINGS = (
    *("function", "m", "n", "k", "transa", "transb", "batch_count", "beta", "bias_vector", "grouped_gemm"),
    *("precision", "a_type", "b_type", "compute_type", "math_mode", "scalea", "scalealpha_vector"),
)
_FLAGS = [f"-{name}" if len(name) == 1 else f"--{name}" for name in (*_SETTINGS, *_SYNONYMS)]
_OFF = ("0", "false", "none")


class BenchLog(LineFormat):
    NAME = "a BLAS bench log"
    MARKERS = ("-bench",)

    def read(self, text: str, line: int) -> bool:
        lowered = text.lower()
        command = "-bench" in lowered and _BENCH.search(lowered)
        if not command:
            return False
        if text.lstrip().startswith("#"):
            raise Skipped("commented out")
        self.tally.add(_bench_problem(command[1], lowered[command.end() :]))
        return True


class ProfileLog(LineFormat):
    """YAML with one entry to a line, which need not be parsed as a whole."""

    NAME = "a BLAS profile log"
    MARKERS = ("function",)

    def read(self, text: str, line: int) -> bool:
        entry = "{" in text and _PROFILE.search(text)
        if not entry:
            return False
        if text.lstrip().startswith("#"):
            raise Skipped("commented out")
        self.tally.add(*_profile_calls(text[entry.start() :]))
        return True


class TunableOpResults(LineFormat):
    """Also its list of untuned GEMMs, and its verbose output."""

    NAME = "TunableOp results"
    MARKERS = ("tunableop_", "validator")

    def read(self, text: str, line: int) -> bool:
        lowered = text.lower()
        if "tunableop_" not in lowered:
            return lowered.lstrip('" ').startswith("validator")
        if text.lstrip().startswith("#"):
            raise Skipped("commented out")
        row = _TUNABLE_OP.search(lowered)
        if not row:
            raise Skipped("not a TunableOp row that is known")
        self.tally.add(_tunable_problem(*row.groups()))
        return True


def is_profile_log(head: str) -> bool:
    return any(line.rstrip().endswith("}") and _PROFILE.search(line) for line in head[:65536].split("\n"))


def blas_calls(settings: Mapping[str, str], dtype: str = "") -> tuple[GemmProblem, float]:
    """From a bench command's flags or a profile's keys, in lower case. `dtype` is the tool's default."""
    given = {_SYNONYMS.get(name, name): value for name, value in settings.items()}
    function = given.get("function", "gemm")
    gemm = re.fullmatch(r"(?:rocblas_)?([hsdcz]?)(?:gemm|matmul)(?:_strided|_batched|_ex\d?|_64)*", function)
    if not gemm:
        raise Skipped(f"{shown(function)} is not a GEMM")
    if "grouped_gemm" in given and given["grouped_gemm"] not in _OFF:
        raise Skipped("a grouped GEMM")
    name = given.get("a_type") or given.get("precision") or gemm[1] or dtype
    if not (name and all(given.get(size) for size in "mnk")):
        raise Skipped("it is cut short: a size or the type is missing")
    dtype = logged_dtype(_ROCBLAS_TYPES.get(name, name))
    if given.get("b_type") and logged_dtype(given["b_type"]) != dtype:
        raise Skipped("the operands' dtypes differ")
    if dtype == "fp32" and (re.search("[xt]f32", given.get("compute_type", "")) or given.get("math_mode") == "1"):
        dtype = "tf32"
    batch = to_int("batch_count", given.get("batch_count") or "1")
    bias = "full" if to_float("beta", given.get("beta") or "0") else ""
    if given.get("bias_vector", "false") not in _OFF:
        bias = "broadcast"
    scale = given.get("scalea", "0")
    if dtype == "fp8" and scale.isdecimal() and scale not in ("0", "1", "2"):
        raise Skipped("only tensorwise and rowwise scales are tuned")
    rowwise = scale in ("2", "vector") or given.get("scalealpha_vector", "false") not in _OFF
    transposes = given.get("transa") or "n", given.get("transb") or "n"
    sizes = given["m"], given["n"], given["k"]
    problem = _row_major(dtype, sizes, transposes, None if batch == 1 else batch, bias, rowwise)
    return problem, to_float("call_count", given.get("call_count") or "1")


def _row_major(
    dtype: str, sizes: tuple[str, str, str], transposes: tuple[str, str], batch: int | None, bias: str, rowwise: bool
) -> GemmProblem:
    """torch gets a row-major A @ B from BLAS by asking for B' @ A': m and n swap, and so do the operands."""
    if not set(transposes) <= {"n", "t", "c"}:
        raise Skipped("a transpose flag is not N, T or C")
    if batch is not None and dtype in ("fp8", "int8"):
        raise Skipped(f"Inductor has no batched {dtype} GEMM")
    m, n, k = (to_int(name, text) for name, text in zip("mnk", sizes, strict=True))
    layout = "".join("n" if flag == "n" else "t" for flag in reversed(transposes))
    return gemm_problem(dtype, n, m, k, layout, batch, bias, "rowwise" if rowwise else "")


@functools.lru_cache(maxsize=1 << 15)
def _bench_problem(tool: str, arguments: str) -> GemmProblem:
    """Most lines repeat exactly, and most of the rest differ only in flags that do not matter here."""
    following = dict(pairwise([*arguments.replace("=", " ").split(), "--"]))
    return _flags_problem(tool, tuple(map(following.get, _FLAGS)))


@functools.lru_cache(maxsize=1 << 15)
def _flags_problem(tool: str, values: tuple[str | None, ...]) -> GemmProblem:
    """`values` has the word after each of `_FLAGS`; after a switch, that is another flag."""
    given = {flag.lstrip("-"): value.strip("'\"") for flag, value in zip(_FLAGS, values, strict=True) if value}
    settings = {name: "true" if re.match(r"-[-a-z]", value) else value for name, value in given.items()}
    if "true" in map(settings.get, "mnk"):
        raise Skipped("it is cut short: a size is missing")
    return blas_calls(settings, "fp16" if tool == "hipblaslt" else "fp32")[0]


@functools.lru_cache(maxsize=1 << 12)
def _profile_calls(entry: str) -> tuple[GemmProblem, float]:
    if "}" not in entry:
        raise Skipped("it is cut short: the closing brace is missing")
    return blas_calls(dict(_PAIR.findall(entry.lower())))


@functools.lru_cache(maxsize=1 << 12)
def _tunable_problem(
    kind: str, types: str, trans_a: str, trans_b: str, m: str, n: str, k: str, rest: str
) -> GemmProblem:
    if kind not in ("gemm", "gemmandbias", "gemmstridedbatched", "scaledgemm"):
        raise Skipped("not a TunableOp row that is known")
    batched = re.match(r"_b_(\d+)", rest)
    if kind == "gemmstridedbatched" and not batched:
        raise Skipped("it is cut short: the batch is missing")
    batch = to_int("the batch", batched[1]) if batched else None
    bias = "broadcast" if kind == "gemmandbias" else ""
    return _row_major(logged_dtype(types), (m, n, k), (trans_a, trans_b), batch, bias, "_rw_1" in rest)
