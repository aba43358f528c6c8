"""The three kinds of worker that load torch."""

from roofline.gpus import Gpu
from tuner.workers.process import Task, WorkerSpec

_ONE_CORE = {"TORCHINDUCTOR_COMPILE_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_NO_DEVICE = {"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": ""}


def compiler(gpu: Gpu) -> WorkerSpec:
    """Renders and cross-compiles for `gpu`, without touching a device."""
    setup = Task("tuner.inductor.setup:as_compiler", (gpu,))
    return WorkerSpec(f"the {gpu.arch} compiler", setup, {**_ONE_CORE, **_NO_DEVICE, "TRITON_INTERPRET": "0"})


def interpreter(gpu: Gpu) -> WorkerSpec:
    """Renders for `gpu`, and runs on CPU tensors through Triton's interpreter. Its times mean nothing."""
    setup = Task("tuner.inductor.setup:as_interpreter", (gpu,))
    return WorkerSpec("Triton's interpreter", setup, {**_ONE_CORE, **_NO_DEVICE, "TRITON_INTERPRET": "1"})


def device(gpu: Gpu, index: int) -> WorkerSpec:
    """Runs on one of the visible GPUs."""
    setup = Task("tuner.inductor.setup:as_device", (gpu, index))
    return WorkerSpec(f"GPU {index}", setup, {**_ONE_CORE, "TRITON_INTERPRET": "0"})
