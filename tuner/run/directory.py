"""A run directory: held by one run at a time, and holding the times of one machine and kernel."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

import filelock
import msgspec

from autotune_configs.errors import InputError
from autotune_configs.files import read_text, write_atomically
from roofline.gpus import Gpu
from tuner.paths import require_own_tree
from tuner.run.settings import Settings

FORMAT = 1
MEASUREMENTS = "measurements.csv"
_MANIFEST = "run.json"
_NOTHING_MEASURED = ("predict", "rehearsal")


class _Manifest(msgspec.Struct):
    format: int
    identity: dict[str, str] = {}
    physics: dict[str, int] = {}  # by family, the version that the run began with; 1 where none is named


def default_directory(settings: Settings, gpu: Gpu, evidence: str) -> Path:
    """Name a directory after the run. The same command gets the same directory, which is how it resumes."""
    kind = f"replay-{settings.replay.name.partition('.')[0]}" if settings.replay else evidence
    name = "-".join(filter(None, (gpu.name, settings.op, settings.variant, kind)))
    return Path("runs", re.sub(r"[^a-z0-9_]+", "-", name.lower()))


@contextlib.contextmanager
def claim(folder: Path, configs: Path, identity: dict[str, str], physics: dict[str, int]) -> Iterator[dict[str, int]]:
    """Lock a directory for this run, and refuse one that holds another machine's or kernel's times.

    Yields the versions of the physics to use: `physics`, unless the run is resumed.
    """
    require_own_tree(folder)
    if folder.resolve().is_relative_to(configs.resolve()) or (folder / "configs").resolve() == configs.resolve():
        raise InputError("the run would write into its config tree; choose another --out", folder)
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError("another run is using this directory; wait for it, or choose another --out", folder) from None
    try:
        manifest = _merged(folder, identity, physics)
        write_atomically(folder / _MANIFEST, json.dumps(msgspec.to_builtins(manifest), indent=2) + "\n")
        yield manifest.physics
    finally:
        lock.release()


def _merged(folder: Path, identity: dict[str, str], physics: dict[str, int]) -> _Manifest:
    """What run.json will hold. A resumed run may bring kernels that are new to it, but none that differs."""
    path = folder / _MANIFEST
    if not path.exists():
        for name in (MEASUREMENTS, "configs"):
            if (folder / name).exists():
                cause = f"this folder holds {name} but no {_MANIFEST}, so it cannot be resumed; choose another --out"
                raise InputError(cause, folder)
        return _Manifest(FORMAT, identity, physics)
    try:
        manifest = msgspec.json.decode(read_text(path, 16 << 20), type=_Manifest)
    except msgspec.DecodeError as error:
        raise InputError(f"it is not the run.json that a run writes: {error}", path) from None
    if manifest.format != FORMAT:
        raise InputError(f"format {manifest.format} is not one that this release reads; upgrade inductor-tuner", path)
    if manifest.identity.get("timer") in _NOTHING_MEASURED:
        (folder / MEASUREMENTS).unlink(missing_ok=True)
        return _Manifest(FORMAT, identity, physics)
    for key, value in identity.items():
        earlier = manifest.identity.get(key, value)
        if earlier != value:
            raise InputError(
                f"its times are from {key} {earlier}, and this run has {value}; choose another --out", path
            )
    return _Manifest(FORMAT, manifest.identity | identity, dict.fromkeys(physics, 1) | manifest.physics)
