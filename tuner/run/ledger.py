"""`measurements.csv`: every time that a run gets, written as it arrives and read back when the run resumes."""

import csv
import io
import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from pathlib import Path

from autotune_configs.configs import Config
from autotune_configs.errors import InputError, TunerError
from autotune_configs.files import write_atomically
from autotune_configs.problems import Problem
from tuner.records import Record, columns_for, format_record, read_records
from tuner.results import Phase, ShapeResult, Timing, Timings
from tuner.timers.timer import Timer
from tuner.workers.futures import finished, mapped

_IN_EVERY_LOG = ("op", "dtype", "count", "time_us", "phase")


class Ledger:
    """Stands between the search and a timer, and logs each answer so that nothing is timed twice.

    Predictions are cheap, and start anew.
    """

    def __init__(self, path: Path, timer: Timer, ops: list[str]) -> None:
        self._path, self._timer = path, timer
        self._columns = columns_for(ops)
        self._trials: dict[Problem, Timings] = defaultdict(dict)
        self._finals: dict[Problem, Timings] = defaultdict(dict)
        self._lock = threading.Lock()
        path.touch()
        os.truncate(path, _whole_lines(path) if timer.evidence == "measured" else 0)
        is_resumed = path.stat().st_size > 0
        if is_resumed:
            self._recall()
            self._columns = _widened(path, self._columns)
        self._file = path.open("ab", buffering=0)
        if not is_resumed:
            self._append([dict(zip(self._columns, self._columns, strict=True))])
        self.recalled = sum(map(len, [*self._trials.values(), *self._finals.values()]))

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def trial(self, shape: ShapeResult, config: Config, best_us: float | None) -> Future[Timing]:
        if timing := self._trials.get(shape.problem, {}).get(config):
            return finished(timing)

        def log(timing: Timing) -> Timing:
            self._append([self._row(shape, config, timing, "search")])
            return timing

        return mapped(self._timer.trial(shape.problem, config, best_us), log)

    def finals(self, shape: ShapeResult, finalists: Sequence[Config]) -> Future[Timings]:
        """Time the configs side by side. If the log lacks any of them, all are timed again, to be comparable."""
        logged = self._finals.get(shape.problem, {})
        if not self._timer.repeatable and logged and logged.keys() >= {*finalists, *shape.stock}:
            return finished(logged)
        known = {*logged, *shape.trials} if self._timer.repeatable else set()

        def log(timings: Timings) -> Timings:
            # The library goes first: it is the one row whose loss to a torn line could not be noticed.
            new = sorted((config for config in timings if config not in known), key=bool)
            phases: dict[Config | None, Phase] = dict.fromkeys(shape.stock, "stock")
            self._append(self._row(shape, config, timings[config], phases.get(config, "final")) for config in new)
            return timings

        return mapped(self._timer.finals(shape, finalists), log)

    def _row(self, shape: ShapeResult, config: Config | None, timing: Timing, phase: Phase) -> dict[str, str]:
        """The cells of one row. A replayed one gets no phase, since this run did not time it side by side."""
        timer = self._timer
        labels = ("" if timer.repeatable else phase, timer.gpu.name, timer.triton or "")
        return format_record(Record(shape.problem, config, timing, timer.evidence == "predicted", shape.count, *labels))

    def _append(self, rows: Iterable[dict[str, str]]) -> None:
        text = io.StringIO()
        csv.DictWriter(text, self._columns, extrasaction="ignore", lineterminator="\n").writerows(rows)
        data = text.getvalue().encode()
        with self._lock:
            try:
                while data:
                    data = data[self._file.write(data) :]
                if self._timer.evidence == "measured" and not self._timer.repeatable:
                    os.fsync(self._file.fileno())
            except OSError as error:
                self._file.close()  # so that no later row follows a torn one
                cause = f"{self._path}: {error.strerror}. Nothing written is lost, and the same command carries on"
                raise TunerError(cause) from None
            except ValueError:
                raise TunerError(f"{self._path} could not be written; the same command carries on") from None

    def _recall(self) -> None:
        for record in read_records(self._path):
            if record.phase in ("", "search"):
                self._trials[record.problem][record.config] = record.timing
            if record.phase != "search":
                self._finals[record.problem][record.config] = record.timing


def _widened(path: Path, needed: list[str]) -> list[str]:
    """Give an earlier log the columns that it lacks, and return its header. In its rows they are empty."""
    text = path.read_bytes().decode("utf-8-sig", errors="surrogateescape")
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    lost = [name for name in _IN_EVERY_LOG if name not in header]
    if lost:
        cause = f"its first line is not a run's header, as it lacks {', '.join(lost)}; choose another --out"
        raise InputError(cause, path, 1)
    added = [name for name in needed if name not in header]
    if added:
        wider = io.StringIO()
        padded = [row + [""] * len(added) if row else row for row in rows]
        csv.writer(wider, lineterminator="\n").writerows([header + added, *padded])
        write_atomically(path, wider.getvalue().encode(errors="surrogateescape"))
    return header + added


def _whole_lines(path: Path) -> int:
    """The length of the file without a last line that a crash cut short."""
    return path.read_bytes().rfind(b"\n") + 1
