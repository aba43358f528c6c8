"""The folder that a capture is written to. Nothing in it is replaced but an earlier capture."""

import os
from collections.abc import Sequence
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.files import real_path
from tuner.captures.model import CapturedGraph, CapturedKernel, Origin
from tuner.captures.store import KERNELS_CSV, MANIFEST, Capture, files_of_capture, write_capture

_SUBFOLDERS = ("kernels", "graphs")


def require_free(out: Path) -> None:
    """Refuse before the program runs, which may take hours."""
    nearest = next(path for path in (real_path(out), *real_path(out).parents) if path.exists())
    if not nearest.is_dir():
        raise InputError("this is a file, and a capture is a folder; choose another --out", nearest)
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError("this folder cannot be written to; choose another --out", nearest)
    if os.path.lexists(out / MANIFEST):
        _earlier_files(out)
        return
    for name in (KERNELS_CSV, *_SUBFOLDERS):
        if os.path.lexists(out / name):
            raise InputError("a capture needs this name, and it is not part of one; choose another --out", out / name)


def has_earlier_capture(out: Path) -> bool:
    return bool(_earlier_files(out))


def write_over_earlier(
    out: Path, origin: Origin, graphs: Sequence[CapturedGraph], kernels: Sequence[CapturedKernel], kernels_csv: str
) -> Capture:
    require_free(out)  # once more, as the program may have written there
    earlier = _earlier_files(out)
    capture = write_capture(out, origin, graphs, kernels, kernels_csv)
    for path in earlier - files_of_capture(out):
        path.unlink(missing_ok=True)
    return capture


def _earlier_files(out: Path) -> set[Path]:
    if not os.path.lexists(out / MANIFEST):
        return set()
    try:
        return files_of_capture(out)
    except InputError:
        cause = "this is no capture that this release can read, so it is not replaced; choose another --out"
        raise InputError(cause, out / MANIFEST) from None
