"""What a worker does first. One process serves one GPU, since Inductor reads the vendor when it is imported."""

import contextlib
import gc
import importlib
import logging
import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch

from roofline.gpus import Device, Gpu

_NVIDIA_VERSIONS = ("/sys/module/nvidia/version", "/proc/driver/nvidia/version")


@dataclass
class _Role:
    gpu: Gpu
    device: torch.device | None  # where tensors live; None in a worker that only compiles
    label: str = ""


role: _Role


def as_compiler(gpu: Gpu) -> None:
    from tuner.inductor.standin import stand_in

    global role
    gc.disable()  # importing Inductor makes a great many lasting objects, and searching them takes a tenth of the time
    stand_in(gpu)
    gc.freeze()
    gc.enable()
    role = _Role(gpu, None)
    logging.getLogger("torch._inductor.runtime.triton_heuristics").disabled = True  # it prints whole kernels


def as_interpreter(gpu: Gpu) -> None:
    as_compiler(gpu)
    from tuner.inductor.cpu_attention import register_cpu_attention
    from tuner.inductor.interpreter import mend_interpreter  # only now may Inductor be imported

    mend_interpreter()
    register_cpu_attention()
    role.device = torch.device("cpu")


def as_device(gpu: Gpu, label: str) -> None:
    """Set up a worker that times on its one GPU.

    The worker's environment hides every other GPU. A GPU that cannot add up fails here, and is dropped.
    """
    global role
    role = _Role(gpu, torch.device("cuda", 0), label)
    if torch.ones(1024, device=role.device).sum().item() != 1024:
        raise RuntimeError("it gives wrong numbers")


def device() -> torch.device:
    assert role.device, "this worker only compiles"
    return role.device


def on_gpu() -> bool:
    return role.device is not None and role.device.type == "cuda"


@contextlib.contextmanager
def matmul_precision(dtype: str) -> Iterator[None]:
    """Let fp32 matmuls run as tf32 only for that dtype."""
    matmul = torch.backends.cuda.matmul
    before, matmul.allow_tf32 = matmul.allow_tf32, dtype == "tf32"
    try:
        yield
    finally:
        matmul.allow_tf32 = before


def visible_devices() -> list[Device]:
    """The devices that the runtime itself offers.

    Until it is started, torch asks amdsmi or NVML for the count. amdsmi can say 0 of a working GPU, and counts devices
    that HIP hides.
    """
    try:
        torch.cuda.init()
    except (AssertionError, RuntimeError):  # a CPU build, or no device
        return []
    return [_as_device(torch.cuda.get_device_properties(index)) for index in range(torch.cuda.device_count())]


def _as_device(card: "torch._C._CudaDeviceProperties") -> Device:
    def reported(name: str) -> int:
        return max(getattr(card, name, 0), 0)  # the fields differ by vendor and by version

    return Device(
        card.name,
        arch_of(card),
        card.multi_processor_count,
        card.total_memory,
        wave_size=reported("warp_size"),
        clock_mhz=reported("clock_rate") / 1e3,
        l2_bytes=reported("L2_cache_size"),
        shared_bytes_per_cu=reported("shared_memory_per_multiprocessor"),
        shared_bytes_per_block=reported("shared_memory_per_block" + ("" if torch.version.hip else "_optin")),
        registers_per_cu=reported("regs_per_multiprocessor"),
        threads_per_cu=reported("max_threads_per_multi_processor"),
    )


def software() -> dict[str, str]:
    """What a time or a baseline depends on, apart from the GPU and the kernel. `origami` is there only if it is on."""
    import triton

    found = {"torch": str(torch.__version__), "triton": triton.__version__, "driver": _driver_version()}
    if picks := _origami_picks():
        found["origami"] = f"top {picks}"
    return found


def _origami_picks() -> int:
    """How many GEMM configs Origami picks in place of Inductor's fixed list; 0 where it is off.

    Inductor decides when it is imported: on ROCm, with rocm-origami installed and TORCHINDUCTOR_MAX_AUTOTUNE=1.
    """
    try:
        heuristics = importlib.import_module("torch._inductor.heuristics.template.triton")
    except ImportError:  # before torch 2.14, which has no Origami
        return 0
    return heuristics.config.rocm.origami_topk if getattr(heuristics, "origami", None) else 0


def arch_of(card: "torch._C._CudaDeviceProperties") -> str:
    return card.gcnArchName.partition(":")[0] if torch.version.hip else f"sm_{card.major}{card.minor}"


def _driver_version() -> str:
    """The GPU driver's version. amdgpu has a version of its own only when it does not come with the kernel."""
    for path in map(Path, ("/sys/module/amdgpu/version",) if torch.version.hip else _NVIDIA_VERSIONS):
        if path.exists() and (found := re.search(r"\d+\.\d+(\.\d+)?", path.read_text())):
            return found[0]
    return f"Linux {platform.release()}"
