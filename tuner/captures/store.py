"""A capture on disk: `capture.json`, and the files whose hashes it lists. Reading one runs nothing."""

import functools
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from autotune_configs.errors import InputError
from autotune_configs.files import write_atomically, write_together
from tuner.captures.model import FORMAT, CapturedGraph, CapturedKernel, Origin

MANIFEST = "capture.json"
KERNELS_CSV = "kernels.csv"
CAPTURES_VARIABLE = "INDUCTOR_TUNER_CAPTURES"  # the folders whose code a worker may run, as a JSON list

Item = TypeVar("Item", CapturedKernel, CapturedGraph)

# Each kind's folder, and the fields that get a file of their own so that a person can read them.
_LAYOUT: dict[type, tuple[str, dict[str, str]]] = {
    CapturedKernel: ("kernels", {"source": ".py"}),
    CapturedGraph: ("graphs", {"code": ".output.py", "graph": ".graph.txt"}),
}


class _Manifest(Struct):
    format: int
    origin: Origin
    kernels: list[str]
    graphs: list[str]
    files: dict[str, str]  # a hash for each


@dataclass(frozen=True)
class Capture:
    folder: Path
    origin: Origin
    kernel_keys: tuple[str, ...]
    graph_keys: tuple[str, ...]

    def kernel(self, key: str) -> CapturedKernel:
        return _read_item(self.folder, CapturedKernel, key)

    def graph(self, key: str) -> CapturedGraph:
        return _read_item(self.folder, CapturedGraph, key)

    def graphs(self) -> Iterator[CapturedGraph]:
        return map(self.graph, self.graph_keys)


def is_capture(path: str | Path) -> bool:
    """Whether a workload is meant as a capture. No other workload is a folder."""
    return Path(path).is_dir()


def write_capture(
    folder: Path, origin: Origin, graphs: Iterable[CapturedGraph], kernels: Iterable[CapturedKernel], kernels_csv: str
) -> Capture:
    graphs, kernels = list(graphs), list(kernels)
    items: list[CapturedGraph | CapturedKernel] = [*graphs, *kernels]
    texts: dict[str, str] = {}
    for item in items:
        texts |= _files_of(item)
    hashes = {name: _hash(text) for name, text in sorted(texts.items())}
    manifest = _Manifest(FORMAT, origin, [item.key for item in kernels], [item.key for item in graphs], hashes)
    texts |= {KERNELS_CSV: kernels_csv, MANIFEST: msgspec.json.format(msgspec.json.encode(manifest)).decode() + "\n"}
    write_together({folder / name: text for name, text in texts.items()}, durable=False)
    return Capture(folder, origin, tuple(manifest.kernels), tuple(manifest.graphs))


def add_kernel(folder: Path, kernel: CapturedKernel) -> None:
    """Put a kernel that a run generated where its workers will find it."""
    for name, text in _files_of(kernel).items():
        write_atomically(folder / name, text)


def open_capture(folder: Path) -> Capture:
    """Read a capture's manifest, and refuse one whose files are missing or changed.

    `kernels.csv` has no hash: a user may delete rows, or change their counts.
    """
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"this folder has no {MANIFEST}, so it is no capture; `capture --out` makes one", folder)
    manifest = _read_manifest(path)
    for name, expected in manifest.files.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(f"it is damaged: it lists {name!r}, which is outside the capture", path)
        if _hash(_text(folder / name)) != expected:
            raise InputError("it has changed since it was captured; capture the program again", folder / name)
    for kind, keys in ((CapturedKernel, manifest.kernels), (CapturedGraph, manifest.graphs)):
        for key in keys:
            if not manifest.files.keys() >= set(_names_of(kind, key).values()):
                raise InputError(f"it is damaged: it lists {key!r} without its files", path)
    return Capture(folder, manifest.origin, tuple(manifest.kernels), tuple(manifest.graphs))


def files_of_capture(folder: Path) -> set[Path]:
    """The kernels' and graphs' files that a capture lists, whatever has become of them since."""
    manifest = _read_manifest(folder / MANIFEST)
    items = [(CapturedKernel, key) for key in manifest.kernels] + [(CapturedGraph, key) for key in manifest.graphs]
    return {folder / name for kind, key in items if key.isalnum() for name in _names_of(kind, key).values()}


@functools.lru_cache(maxsize=256)
def named_kernel(key: str) -> CapturedKernel:
    """In a worker: a kernel of the captures that the command line named."""
    return _named_item(CapturedKernel, key)


@functools.lru_cache(maxsize=16)
def named_graph(key: str) -> CapturedGraph:
    return _named_item(CapturedGraph, key)


def named_graphs() -> Iterator[CapturedGraph]:
    for folder in _named_folders():
        if (folder / MANIFEST).is_file():  # a run's own folder holds only kernels
            yield from open_capture(folder).graphs()


def _named_folders() -> list[Path]:
    return [Path(name) for name in json.loads(os.environ.get(CAPTURES_VARIABLE, "[]"))]


def _named_item(kind: type[Item], key: str) -> Item:
    for folder in _named_folders():
        if (folder / _names_of(kind, key)[""]).is_file():
            return _read_item(folder, kind, key)
    raise InputError(f"{key} is code from a capture, which runs only when it is named; pass --workload with its folder")


def _read_manifest(path: Path) -> _Manifest:
    try:
        fields = msgspec.json.decode(_text(path), type=dict[str, Any])
        if isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
            raise InputError(f"format {fields['format']} is later than this release's; upgrade inductor-tuner", path)
        return msgspec.convert(fields, _Manifest)
    except msgspec.DecodeError as error:
        raise InputError(f"it is damaged: {error}", path) from None


def _names_of(kind: type, key: str) -> dict[str, str]:
    """An item's files, by the field that each holds. The one for "" holds all the other fields."""
    folder, suffixes = _LAYOUT[kind]
    return {field: f"{folder}/{key}{suffix}" for field, suffix in {"": ".json", **suffixes}.items()}


def _files_of(item: CapturedKernel | CapturedGraph) -> dict[str, str]:
    fields, names = msgspec.to_builtins(item), _names_of(type(item), item.key)
    texts = {name: fields.pop(field) for field, name in names.items() if field}
    return texts | {names[""]: json.dumps(fields, separators=(",", ":")) + "\n"}


def _read_item(folder: Path, kind: type[Item], key: str) -> Item:
    names = _names_of(kind, key)
    texts = {field: _text(folder / name) for field, name in names.items()}
    try:
        return msgspec.convert(json.loads(texts.pop("")) | texts, kind)
    except (ValueError, TypeError) as error:
        raise InputError(f"it is damaged: {error}", folder / names[""]) from None


def _text(path: Path) -> str:
    """A file's text, whatever line ends and byte-order mark it gained on its way here."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"the capture is damaged: {error.strerror}", path) from None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
