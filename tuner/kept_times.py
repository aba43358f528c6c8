"""The times behind a measured set: keeping them with it, reading them again, and what they say of it.

Each set has a file of its own, with the final round and the fresh round of each shape that it covers.
"""

import csv
import functools
import gzip
import io
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import geometric_mean
from typing import NamedTuple

from msgspec import structs

from autotune_configs.errors import InputError
from autotune_configs.offers import PLAIN
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigFile, ConfigSet, Times
from autotune_configs.targets import major_minor
from autotune_configs.times import digest_of, sealed, times_path
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.families import clamped
from tuner.legality import gpu_named_in
from tuner.recording import RecordedShape, Recording, recorded_shape
from tuner.records import Record, columns_for, format_record, known_columns, parse_record
from tuner.results import Funnel, ShapeResult, Timing
from tuner.selection.contest import library_contest, max_autotune_contest, plain_contest
from tuner.selection.gains import gain_of

_MOST_TEXT_BYTES = 256 << 20
_GZIP_WINDOW = 31


class Claim(NamedTuple):
    """A set's gain over stock on its own shapes, with the library as a choice on both sides."""

    shapes: int
    speed: float
    worst: float


class Kept(NamedTuple):
    """What a file of times holds."""

    gpu: str
    triton: str  # empty if the rows name none
    shapes: dict[Problem, RecordedShape]


def with_times(
    entry: ConfigSet,
    shapes: Sequence[ShapeResult],
    gpu: Gpu,
    stock_sampled: bool = False,
    elsewhere: tuple[str, str] | None = None,
) -> ConfigSet:
    """The set with the times of those shapes that it covers.

    With `elsewhere`, the name and digest of a recording, it only points to that.
    """
    covered = sorted((shape for shape in shapes if entry.covers(shape.problem)), key=lambda shape: shape.problem)
    records = [record for shape in covered for record in _records(shape, gpu.name, entry.triton or "")]
    claim = claim_of(entry, _as_shapes(records), gpu)
    if claim is None:
        return entry
    if elsewhere:
        name, digest = elsewhere
        return sealed(replace(entry, times=Times(digest, *claim, stock_sampled=stock_sampled, not_kept=name)))
    data = _encoded(records)
    return sealed(replace(entry, times=Times(digest_of(data), *claim, stock_sampled=stock_sampled, data=data)))


def read_kept(file: ConfigFile, entry: ConfigSet) -> Kept | None:
    """None if the set keeps no times. Raises InputError if its file of them is missing or altered."""
    times = entry.times
    if times is None or times.not_kept:
        return None
    name = times_path(file.relative_path, times.digest)
    try:
        if times.data is None:
            raise InputError("is missing, or cannot be read")
        if digest_of(times.data) != times.digest:
            raise InputError("was altered: it no longer has its digest")
        return _decoded(times.data)
    except InputError as error:
        cause = f"{name}, with the times of set {entry.name!r}, {error.cause}"
        raise InputError(cause, file.path or str(file.relative_path), entry.line) from None


def kept_recording(file: ConfigFile, entry: ConfigSet) -> Recording | None:
    """A set's times as a recording of the GPU that its rows name. None if there are none that can be used."""
    try:
        kept = read_kept(file, entry)
    except InputError:
        return None
    gpu = gpu_named_in(file, kept.gpu) if kept else None
    if kept is None or gpu is None:
        return None
    return Recording(gpu, kept.shapes, [kept.triton] if kept.triton else [], None, {}, {})


def claim_of(entry: ConfigSet, shapes: dict[Problem, RecordedShape], gpu: Gpu) -> Claim | None:
    """The gains are a run's own: on fresh times where there are any, and else with the winners' luck taken out."""
    speeds = []
    for problem, recorded in shapes.items():
        shape, offered = as_result(problem, recorded), [clamped(config, problem, gpu.arch) for config in entry.configs]
        if entry.mode == PLAIN:
            contest = plain_contest(shape, gpu, offered)
        elif entry.is_library:
            contest = library_contest(shape, gpu)
        else:
            contest = max_autotune_contest(shape, gpu, offered, replaces=True)
        if gain := gain_of(contest, measured=True):
            speeds.append(gain.speedup)
    if not speeds:
        return None
    return Claim(len(speeds), round(geometric_mean(speeds), 3), round(min(speeds), 3))


def as_result(problem: Problem, recorded: RecordedShape) -> ShapeResult:
    """A recorded shape as the run that timed it knew it."""
    times = {config: timing for config, timing in recorded.timings.items() if config}
    return ShapeResult(
        problem,
        recorded.count,
        Funnel(0, 0, 0),
        times=times,
        eligible=set(times),
        stock=recorded.stock,
        library=recorded.timings.get(None) if recorded.has_library else None,
        baseline=recorded.baseline,
        fresh=recorded.fresh[-1] if recorded.fresh else {},
    )


def _records(shape: ShapeResult, gpu: str, triton: str) -> Iterator[Record]:
    row = functools.partial(Record, shape.problem, count=shape.count, gpu=gpu, triton=triton)
    if shape.library:
        yield row(None, _bare(shape.library), phase="final", round=1)
    for config in sorted(shape.times):
        phase = "stock" if config in shape.stock else "final"
        yield row(config, _bare(shape.times[config]), phase=phase, round=1, stock_in=shape.baseline.roles_of(config))
    for choice, timing in shape.fresh.items():
        yield row(choice, _bare(timing), phase="fresh", round=2)


def _bare(timing: Timing) -> Timing:
    """Without the hash and the compile time, which would double the file."""
    binary = timing.binary
    return structs.replace(timing, binary=binary and Binary(binary.shared_bytes, binary.registers, binary.spills))


def _as_shapes(records: Iterable[Record]) -> dict[Problem, RecordedShape]:
    by_problem = defaultdict(list)
    for record in records:
        by_problem[record.problem].append(record)
    return {problem: recorded_shape([rows]) for problem, rows in by_problem.items()}


def _encoded(records: list[Record]) -> bytes:
    """The project's CSV, without its empty columns. The same rows give the same bytes."""
    rows = [format_record(record) for record in records]
    filled = {name for row in rows for name, cell in row.items() if cell} - {"compile_s"}
    columns = [name for name in columns_for([records[0].problem.op]) if name in filled]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return gzip.compress(text.getvalue().encode(errors="backslashreplace"), compresslevel=6, mtime=0)


@functools.lru_cache(maxsize=64)
def _decoded(data: bytes) -> Kept:
    try:
        text = zlib.decompressobj(_GZIP_WINDOW).decompress(data, _MOST_TEXT_BYTES).decode()
        rows = csv.DictReader(io.StringIO(text), restval="")
        records = [parse_record(row, line, known_columns()) for line, row in enumerate(rows, 2)]
    except (zlib.error, UnicodeDecodeError, csv.Error, InputError) as error:
        raise InputError(f"is not a file of times: {error}") from None
    machines = {(record.gpu, major_minor(record.triton)) for record in records}
    if len(machines) != 1 or any(record.predicted for record in records):
        raise InputError("does not hold the measured times of one GPU and Triton")
    return Kept(*machines.pop(), _as_shapes(records))
