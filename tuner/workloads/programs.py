"""Workloads that Inductor must generate: the built-in kernels. A user's own are captured first."""

import re
from collections import Counter
from collections.abc import Sequence

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem, Workload
from tuner.workers.answers import Captured
from tuner.workers.compilers import Compilers
from tuner.workers.process import Task, TaskFailed

_TIMEOUT_S = 1800


def is_callable(spec: str) -> bool:
    """Whether a workload is a function in the user's file, as in `model.py:build`."""
    return bool(re.fullmatch(r".+\.py:\w+", spec))


def is_program(spec: str) -> bool:
    """Whether a workload is one built-in program with its sizes, as in `softmax:4096x8192:bf16`."""
    return bool(re.fullmatch(r"\w+:[\dx]+:\w+", spec))


def capture(programs: Sequence[str], compilers: Compilers, every_kernel: bool = False) -> Workload:
    """Have workers compile the programs, and count the problems of the kernels that they call."""
    tasks = [Task("tuner.workers.tasks.capture:capture", (program, every_kernel), _TIMEOUT_S) for program in programs]
    futures = [compilers.ask(task, Captured) for task in tasks]
    calls: Counter[Problem] = Counter()
    for program, future in zip(programs, futures, strict=True):
        try:
            found: Captured = future.result()
        except TaskFailed as error:
            raise InputError(f"Inductor could not generate its kernels: {error}", program) from None
        calls.update(found.calls())
    return {problem: float(count) for problem, count in calls.items()}
