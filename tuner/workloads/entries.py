"""A shape given as named values, in YAML or a CSV row, by another tool's conventions."""

from collections.abc import Collection

from autotune_configs.names import one_of
from autotune_configs.problems import Problem
from tuner.formats.numbers import to_float
from tuner.formats.tally import Tally
from tuner.records import parse_problem
from tuner.workloads.blas import blas_calls

_BLAS_NAMES = {"transa", "transb", "transposea", "transposeb", "rocblas_function"}
_TUNE_GEMM_NAMES = {"rowmajora", "rowmajorb"}
_ROW_MAJOR = {"t": "n", "true": "n", "n": "t", "false": "t"}  # tune_gemm's T is "true", not "transposed"


def has_foreign_layout(names: Collection[str]) -> bool:
    return not (_BLAS_NAMES | _TUNE_GEMM_NAMES).isdisjoint(names)


def entry_calls(settings: dict[str, str], tally: Tally) -> tuple[Problem, float]:
    """Names and values are in lower case."""
    if "function" in settings or not _BLAS_NAMES.isdisjoint(settings):
        typed = {"a_type", "dtype", "precision", "function", "rocblas_function"} & set(settings)
        return blas_calls(settings, "" if typed else tally.unstated_dtype())
    if not _TUNE_GEMM_NAMES.isdisjoint(settings):
        flags = (
            one_of(f"rowMajor{side}", settings.get(f"rowmajor{side.lower()}", ""), (*_ROW_MAJOR,)) for side in "AB"
        )
        settings["layout"] = "".join(_ROW_MAJOR[flag] for flag in flags)
    problem = parse_problem({**settings, "dtype": settings.get("dtype") or tally.unstated_dtype()})
    return problem, to_float("count", settings.get("count") or "1")
