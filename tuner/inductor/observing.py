"""Run a program's generated wrapper without doing its work, and note each kernel and ATen op that it calls."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from autotune_configs.problems import Problem
from tuner.inductor.codegen import Generated, generated


@dataclass
class KernelLaunches:
    first_args: list[Any]
    count: int = 0


@dataclass
class ObservedRun:
    program: str
    code: Generated
    launches: dict[int, KernelLaunches] = field(default_factory=dict)  # by the kernel's index in `code`
    aten_calls: list[tuple[str, Any]] = field(default_factory=list)  # each op's name and positional arguments


class Found(NamedTuple):
    """A problem that a family recognises in an `ObservedRun`."""

    problem: Problem
    calls: int
    kernel: int | None = None  # its index, if Inductor generated it


def observe(program: str) -> ObservedRun:
    """Run the wrapper on meta tensors, which gives every size and call count."""
    run, meta = ObservedRun(program, generated(program)), torch.device("meta")

    def on_launch(index: int, args: list[Any]) -> None:
        run.launches.setdefault(index, KernelLaunches(args)).count += 1

    inputs = run.code.traced.inputs(meta)
    with _AtenRecorder(run.aten_calls):
        run.code.run(inputs, meta, on_launch)
    return run


class _AtenRecorder(TorchDispatchMode):
    def __init__(self, calls: list[tuple[str, Any]]) -> None:
        super().__init__()
        self._calls = calls

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self._calls.append((func.overloadpacket.__name__, args))
        return func(*args, **kwargs or {})
