"""The program behind `--workload model.py:build`. Its arguments are that spec, and a file for what went wrong."""

import contextlib
import runpy
import sys
from pathlib import Path
from typing import Any

if __name__ == "__main__":  # before torch, whose import starts the recorder
    sys.path[0] = str(Path(__file__).resolve().parents[3])

import torch
import torch._inductor.compile_fx  # before the recorder's modules, since this import starts it and it imports them
from torch._dynamo.exc import TorchDynamoException

from autotune_configs.errors import InputError, unknown
from tuner.inductor.recorder import without_gpu
from tuner.inductor.recorder.fake_cuda import CpuForCuda
from tuner.inductor.recorder.recording import first_line


def main(spec: str, error_file: str) -> int:
    file = spec.rpartition(":")[0]
    try:
        with contextlib.redirect_stdout(sys.stderr):  # standard output is for the tuner's results
            _compile_and_call(*_build(spec))
    except InputError as error:
        Path(error_file).write_text(str(error), encoding="utf-8")
        return 2
    except Exception as error:  # the user's code can raise anything
        located = InputError(first_line(error), file, _line_in(file, error))
        Path(error_file).write_text(str(located), encoding="utf-8")
        return 2
    return 0


def _build(spec: str) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    file, _, name = spec.rpartition(":")
    sys.path.insert(0, str(Path(file).resolve().parent))
    sys.argv = [file]
    torch.manual_seed(0)
    with CpuForCuda():
        scope = runpy.run_path(file, run_name="inductor_tuner_workload")
        if name not in scope:
            functions = [key for key, value in scope.items() if callable(value) and not key.startswith("_")]
            raise unknown("function", name, functions).at(file)
        built = scope[name]()
    if not (isinstance(built, tuple | list) and len(built) == 2 and callable(built[0])):
        raise InputError(f"{spec} must return a module and its example inputs, and returned {type(built).__name__}")
    module, inputs = built
    if hasattr(inputs, "keys"):
        return module, (), dict(inputs)
    return module, tuple(inputs) if isinstance(inputs, tuple | list) else (inputs,), {}


def _compile_and_call(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    """A module that is one graph need not be computed. After a graph break, the next graph needs real inputs."""
    with torch.no_grad():
        try:
            with without_gpu.stopping_at_call():
                torch.compile(module, fullgraph=True)(*args, **kwargs)
        except TorchDynamoException:
            torch._dynamo.reset()
            with CpuForCuda():
                torch.compile(module)(*args, **kwargs)


def _line_in(file: str, error: Exception) -> int | None:
    line, trace = getattr(error, "lineno", None), error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == file:
            line = trace.tb_lineno
        trace = trace.tb_next
    for frame in getattr(error, "real_stack", None) or ():  # where Dynamo was tracing
        if frame.filename == file:
            line = frame.lineno
    return line


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
