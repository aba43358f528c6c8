"""Whether a capture's code is what this machine would generate."""

from collections.abc import Mapping

from autotune_configs.errors import InputError
from roofline.gpus import Gpu
from tuner.captures.store import Capture


def require_same_toolchain(capture: Capture, gpu: Gpu, versions: Mapping[str, str]) -> None:
    """Refuse a capture from another arch or torch. Its kernels would differ, so no pin would match.

    `versions` is as from `installed_versions`. Builds of one torch release generate the same code, and without torch
    nothing of the capture is run.
    """
    origin = capture.origin
    if origin.arch != gpu.arch:
        cause = f"it was captured for {origin.arch}, and this run is for {gpu.arch}"
        raise InputError(f"{cause}; pass --arch {origin.arch}, or capture again with --arch {gpu.arch}", capture.folder)
    installed = versions.get("torch")
    if installed and _release(installed) != _release(origin.torch):
        cause = f"it was captured with torch {origin.torch}, and torch {installed} is installed"
        raise InputError(f"{cause}; capture the program again, or tune with its torch", capture.folder)


def _release(version: str) -> str:
    """`2.14.1` of `2.14.1+cu130`."""
    return version.partition("+")[0]
