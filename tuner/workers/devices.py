"""The GPUs of this machine."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from autotune_configs.errors import InputError
from roofline.gpus import Device, Gpu, identify
from tuner.workers import specs
from tuner.workers.process import Task, Worker

_DEVICE_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


def has_torch() -> bool:
    return all(find_spec(name) for name in ("torch", "triton"))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def has_gpu_driver() -> bool:
    return any(Path(name).exists() for name in _DEVICE_FILES)


def visible_devices() -> list[Device]:
    """The GPUs that torch sees, so the CUDA and HIP visibility variables hold.

    Without a driver, torch is not even loaded.
    """
    if not (has_gpu_driver() and has_torch()):
        return []
    with Worker(specs.plain("torch")) as worker:
        return list(worker.run(Task("tuner.inductor.setup:visible_devices")))


def choose_devices(
    devices: Sequence[Device], gpu: Gpu, named: bool, indices: Sequence[int] | None = None
) -> tuple[Gpu, list[int]]:
    """The GPU to tune, and its devices.

    Unless the user `named` it, any GPU of its arch that is present takes its place.
    """
    for index in indices or ():
        if index >= len(devices):
            raise InputError(f"--devices names GPU {index}, and {len(devices)} are visible")
        if devices[index].arch != gpu.arch:
            raise InputError(f"GPU {index} is {devices[index].name} ({devices[index].arch}), not {gpu.arch}")
    usable = [index for index in dict.fromkeys(indices or range(len(devices))) if devices[index].arch == gpu.arch]
    if usable and not named:
        gpu = identify(devices[usable[0]])
    return gpu, [index for index in usable if could_be(devices[index], gpu)]


def could_be(device: Device, gpu: Gpu) -> bool:
    """Whether a device is this GPU.

    A device that the table cannot place is taken at the user's word, if its arch and CUs agree.
    """
    if (device.arch, device.reported_cus) != (gpu.arch, gpu.reported_cus):
        return False
    try:
        return device.name in gpu.device_names or identify(device) == gpu
    except InputError:
        return True
