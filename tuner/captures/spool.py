"""What a program's processes write while they are captured. Each has its own files, and buffers nothing.

So whatever ends a process, all that it has compiled and called is on disk. A spool lives only until its capture is
written, and both ends are the same release, so it has no version.
"""

import os
import struct
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from autotune_configs.files import write_together
from roofline.gpus import Gpu
from tuner.captures.model import Argument, CapturedGraph, GraphCall, TensorSpec

_COUNT = struct.Struct("<Q")


class Orders(Struct, frozen=True):
    """What the parent tells the program's processes."""

    spool: str
    gpu: Gpu
    on_gpu: bool


class Toolchain(Struct, frozen=True, tag=True):
    torch: str
    triton: str
    arch: str


class Called(Struct, frozen=True, tag=True):
    """A graph's first call with a set of sizes. The process counts such calls in a slot of its counts file."""

    graph: str
    inputs: tuple[Argument, ...]
    slot: int


class Launched(Struct, frozen=True, tag=True):
    """A kernel's first launch within such a call."""

    graph: str
    kernel: str  # its name in the graph's code
    arguments: tuple[Argument, ...]


class LeftOut(Struct, frozen=True, tag=True):
    """A graph that could not be recorded."""

    reason: str


Event = Toolchain | Called | Launched | LeftOut


class SpoolWriter:
    """One process's end of the spool. After a fork, the child starts files of its own.

    A process may outlive the command, and so the spool. It then runs on, and nothing more is written.
    """

    _counts_file: int | None

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._start_afresh()
        os.register_at_fork(after_in_child=self._start_afresh)

    def add_graph(self, graph: CapturedGraph) -> None:
        if self._folder.is_dir():
            write_together({self._folder / f"{graph.key}.graph": msgspec.json.encode(graph)}, durable=False)

    def add_event(self, event: Event) -> None:
        with suppress(FileNotFoundError), (self._folder / f"{self._name}.events").open("ab") as file:
            file.write(msgspec.json.encode(event) + b"\n")

    def has_seen(self, graph: str, sizes: object) -> bool:
        return (graph, sizes) in self._slots

    def add_sizes(self, graph: str, sizes: object, inputs: tuple[Argument, ...]) -> None:
        """Start to count a graph's calls with these sizes, which may be anything that can be hashed."""
        with self._lock:
            if self._counts_file is None and self._folder.is_dir():
                self._counts_file = os.open(self._folder / f"{self._name}.counts", os.O_WRONLY | os.O_CREAT, 0o600)
            slot = len(self._counts)
            self._counts.append(0)
            self._slots[graph, sizes] = slot
            self.add_event(Called(graph, inputs, slot))

    def count_call(self, graph: str, sizes: object) -> None:
        """Overwrite the count in place, so that a long run takes no more room than a short one."""
        with self._lock:
            slot = self._slots[graph, sizes]
            self._counts[slot] += 1
            if self._counts_file is not None:
                os.pwrite(self._counts_file, _COUNT.pack(self._counts[slot]), slot * _COUNT.size)

    def _start_afresh(self) -> None:
        self._name = f"{os.getpid()}-{os.urandom(4).hex()}"
        self._lock = threading.Lock()
        self._slots: dict[tuple[str, object], int] = {}
        self._counts: list[int] = []
        self._counts_file = None


@dataclass
class Spooled:
    """All that the processes wrote, with the calls of equal graphs added up."""

    graphs: list[CapturedGraph] = field(default_factory=list)
    launches: list[Launched] = field(default_factory=list)
    toolchains: set[Toolchain] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)


def read_spool(folder: Path) -> Spooled:
    spooled = Spooled()
    calls: dict[str, dict[tuple[Argument, ...], GraphCall]] = {}
    for path in sorted(folder.glob("*.events")):
        counts = _read_counts(path.with_suffix(".counts"))
        for event in _read_events(path):
            if isinstance(event, Toolchain):
                spooled.toolchains.add(event)
            elif isinstance(event, LeftOut):
                spooled.left_out.append(event.reason)
            elif isinstance(event, Launched):
                spooled.launches.append(event)
            else:
                _add_call(calls.setdefault(event.graph, {}), GraphCall(event.inputs, counts.get(event.slot, 1)))
    graphs = {path.stem: path for path in sorted(folder.glob("*.graph"))}
    for key in dict.fromkeys([*calls, *graphs]):  # in the order in which they first ran
        graph = msgspec.json.decode(graphs[key].read_bytes(), type=CapturedGraph)
        spooled.graphs.append(msgspec.structs.replace(graph, calls=tuple(calls.get(key, {}).values())))
    return spooled


def without_bounds(argument: Argument) -> Argument:
    if isinstance(argument, TensorSpec):
        return msgspec.structs.replace(argument, bounds=None, ascending=False, mean=None)
    return argument


def _add_call(calls: dict[tuple[Argument, ...], GraphCall], call: GraphCall) -> None:
    layout = tuple(map(without_bounds, call.inputs))  # each rank sees other values
    earlier = calls.get(layout)
    calls[layout] = GraphCall(earlier.inputs, earlier.count + call.count) if earlier else call


def _read_events(path: Path) -> Iterator[Event]:
    *whole_lines, _ = path.read_bytes().split(b"\n")  # a process may have been killed in the middle of its last line
    return map(msgspec.json.Decoder(Event).decode, whole_lines)


def _read_counts(path: Path) -> dict[int, int]:
    data = path.read_bytes() if path.exists() else b""
    return {slot: count for slot, (count,) in enumerate(_COUNT.iter_unpack(data)) if count}
