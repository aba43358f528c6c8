"""The kinds of worker. `captures` are the folders whose code a worker may run."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from roofline.gpus import Gpu
from tuner.captures.store import CAPTURES_VARIABLE, is_capture
from tuner.workers.process import Task, WorkerSpec
from tuner.workers.switches import switch_variables

_ONE_CORE = {"TORCHINDUCTOR_COMPILE_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# Origami asks the GPU itself, so only a worker that has one gives Origami's list. The rest always give the fixed one.
_NO_DEVICE = {"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": "", "TORCHINDUCTOR_ORIGAMI": "0"}


def plain(label: str) -> WorkerSpec:
    """A worker that sees what the parent's environment lets it see, and loads torch only if a task does."""
    return WorkerSpec(label, env=_ONE_CORE)


def compiler(gpu: Gpu, captures: Sequence[str] = ()) -> WorkerSpec:
    """A worker that renders and cross-compiles for `gpu`, without touching a device."""
    setup = Task("tuner.inductor.setup:as_compiler", (gpu,))
    return WorkerSpec(f"the {gpu.arch} compiler", setup, _env(captures) | _NO_DEVICE)


def interpreter(gpu: Gpu, captures: Sequence[str] = ()) -> WorkerSpec:
    """A worker that renders for `gpu`, and runs on CPU tensors through Triton's interpreter. It cannot time."""
    setup = Task("tuner.inductor.setup:as_interpreter", (gpu,))
    return WorkerSpec("Triton's interpreter", setup, _env(captures) | _NO_DEVICE | {"TRITON_INTERPRET": "1"})


def device(gpu: Gpu, index: int, captures: Sequence[str] = (), label: str = "") -> WorkerSpec:
    """A worker that runs on one of the visible GPUs, and sees no other. `index` counts among those visible now."""
    variables = ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES") if gpu.is_amd else ("CUDA_VISIBLE_DEVICES",)
    listed = next((os.environ[name].split(",") for name in variables if os.environ.get(name)), None)
    only = dict.fromkeys(variables, listed[index].strip() if listed else str(index))
    label = label or f"GPU {index}"
    return WorkerSpec(label, Task("tuner.inductor.setup:as_device", (gpu, label)), _env(captures) | only)


def _env(captures: Sequence[str]) -> dict[str, str]:
    folders = [str(Path(name).resolve()) for name in captures if is_capture(name)]
    return _ONE_CORE | switch_variables(folders) | {"TRITON_INTERPRET": "0", CAPTURES_VARIABLE: json.dumps(folders)}
