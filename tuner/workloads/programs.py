"""Workloads that Inductor must generate: the built-in kernels, and those of a user's own module."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem, Workload
from tuner.results import Captured
from tuner.workers.compilers import Compilers
from tuner.workers.process import Task, TaskFailed

log = logging.getLogger(__name__)


def _programs(dtype: str, **sizes: str) -> list[str]:
    return [f"{name}:{size}:{dtype}" for name, listed in sizes.items() for size in listed.split()]


# Rows are tokens, and columns the widths of Llama 3, BERT and GPT-2, their heads and their vocabularies.
_DECODE = _programs("bf16", rms_norm="16x4096 64x8192", softmax="16x128256", swiglu="16x14336", add="16x4096")
_PREFILL = _programs("bf16", rms_norm="4096x4096 131072x128", softmax="4096x2048", swiglu="4096x14336", add="4096x4096")
_NORM_BACKWARD = _programs(
    "bf16",
    layer_norm_backward="8192x4096 16384x1024",
    rms_norm_backward="4096x4096 16384x768",
    norm_weight_backward="8192x4096 16384x768",
)
_SCATTER = _programs("bf16", scatter_add="8192x4096 16384x768")
_TRAINING = [*_programs("bf16", sum_outer="16384x1024 512x4096", sum_inner="8192x8192 16384x512"), *_NORM_BACKWARD]
_VISION = _programs("bf16", layer_norm="12608x768 8192x4096", softmax="151296x197 65536x512", gelu="12608x3072")
_TRANSPOSES = _programs("bf16", transpose="4096x4096 16384x1024 1024x16384", permuted_add="256x256x256 64x512x512")

_ALL = [*_DECODE, *_PREFILL, *_TRAINING, *_VISION, *_TRANSPOSES, *_SCATTER]

KERNEL_WORKLOADS = {
    "default": _ALL,
    "kernels": _ALL,  # the default without its GEMMs
    "llm": [*_DECODE, *_PREFILL],
    "llm-decode": _DECODE,
    "llm-prefill": _PREFILL,
    "training": [*_TRAINING, *_SCATTER],
    "vision": _VISION,
    "smoke": _programs("bf16", rms_norm="4096x4096", softmax="65536x512", swiglu="2048x14336", transpose="4096x4096"),
    "tiny": _programs("fp16", softmax="4x2048", layer_norm="8x64", gelu="8x96", transpose="64x48"),
    "wrt1": [*_programs("bf16", gelu="12608x3072", add="4096x4096"), *_TRANSPOSES[:3]],
    "wrt2": [*_NORM_BACKWARD, *_SCATTER],
    "wrt3": _TRANSPOSES,
}


def is_callable(spec: str) -> bool:
    return bool(re.fullmatch(r".+\.py:\w+", spec))


def is_program(spec: str) -> bool:
    """One built-in program with its sizes, as in `softmax:4096x8192:bf16`."""
    return bool(re.fullmatch(r"\w+:[\dx]+:\w+", spec))


def capture(programs: Sequence[str], compilers: Compilers) -> Workload:
    for program in filter(is_callable, programs):
        if not Path(file := program.rpartition(":")[0]).is_file():
            raise InputError("no such file", file)
    futures = [
        compilers.ask(Task("tuner.workers.tasks.capture:capture", (program,), 1800), Captured) for program in programs
    ]
    calls: Counter[Problem] = Counter()
    for program, future in zip(programs, futures, strict=True):
        try:
            found: Captured = future.result()
        except TaskFailed as error:
            raise InputError(f"Inductor could not generate its kernels: {error}", program) from None
        calls.update(dict(found.gemms) | dict(found.loops))
        if is_callable(program):
            fixed = f"; {found.fixed} more have configs that a table cannot change" if found.fixed else ""
            log.info(
                "%s: %d GEMM shapes and %d generated kernels%s", program, len(found.gemms), len(found.loops), fixed
            )
    return {problem: float(count) for problem, count in calls.items()}
