"""`measurements.csv`: every time that a run gets, written as it arrives and read back when the run resumes."""

import csv
import io
import os
import threading
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path

from autotune_configs.configs import Config
from autotune_configs.errors import TunerError
from autotune_configs.problems import Problem, Workload
from tuner.recording import recorded_shape
from tuner.records import Record, columns_for, format_record, read_records
from tuner.results import Phase, ShapeResult, Timing, Timings
from tuner.rounds import fresh_rounds, latest_with
from tuner.run.log_files import align_log
from tuner.timers.timer import Timer
from tuner.workers.futures import finished, mapped


@dataclass
class _Logged:
    """What earlier runs logged of one shape."""

    rows: list[Record] = field(default_factory=list)
    trials: Timings = field(default_factory=dict)  # of a replay, every row but the fresh ones
    last_round: int = 0


class Ledger:
    """Stands between the search and a timer, and logs each answer so that nothing is timed twice.

    What met a passing failure is timed again. Predictions are cheap, and start anew.
    """

    def __init__(self, path: Path, timer: Timer, ops: list[str], workload: Workload | None = None) -> None:
        """With a `workload`, the log is left holding only its shapes, with its counts."""
        self._path, self._timer = path, timer
        self._columns, self._workload = columns_for(ops), workload
        self._logged: dict[Problem, _Logged] = defaultdict(_Logged)
        self._logged_finalists: set[Config | None] = set()  # of any shape
        self._lock = threading.Lock()
        self.failures: dict[tuple[Problem, Config | None], Timing] = {}  # of this run, unless a later try worked
        self.has_a_time = False  # for any config, in this run
        path.touch()
        os.truncate(path, _whole_lines(path) if timer.resumes else 0)
        if timer.resumes:
            self._columns = align_log(path, self._columns, workload)
            self._recall()
        self._file = path.open("ab", buffering=0)
        if not timer.resumes:
            self._append([dict(zip(self._columns, self._columns, strict=True))])
        self.recalled = sum(len(logged.rows) for logged in self._logged.values())

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def take_in(self, workload: Workload) -> None:
        """Add shapes that came up during the run, with whatever an earlier run logged of them."""
        if self._workload is None or self._timer.evidence != "measured":
            return
        new = workload.keys() - self._workload.keys()
        self._workload = workload | self._workload
        with self._lock:
            self._file.close()
            self._columns = align_log(self._path, self._columns, self._workload)
            self._recall(only=new)
            self._file = self._path.open("ab", buffering=0)

    def logged_trials(self, problem: Problem) -> dict[Config, Timing]:
        return {config: timing for config, timing in self._logged[problem].trials.items() if config}

    def trial(self, shape: ShapeResult, config: Config, best_us: float | None) -> Future[Timing]:
        timing = self._logged[shape.problem].trials.get(config)
        if timing and (self._timer.repeatable or not timing.is_passing_failure):
            return finished(self._noted(shape, {config: timing})[config])

        def log(timing: Timing) -> Timing:
            self._append([self._row(shape, config, timing, "search")])
            return self._noted(shape, {config: timing})[config]

        return mapped(self._timer.trial(shape.problem, config, best_us), log)

    def finals(self, shape: ShapeResult, finalists: Sequence[Config]) -> Future[Timings]:
        """Time the configs side by side. If the log lacks any of them, all are timed again, to be comparable."""
        logged = self._logged[shape.problem]
        if not self._timer.repeatable and (timings := self._recalled_finals(shape, finalists)):
            return finished(self._noted(shape, timings))
        known = {*logged.trials, *shape.trials} if self._timer.repeatable else set()

        def log(timings: Timings) -> Timings:
            # Inductor's list goes last, so that a round which a crash cut short is seen to lack some of it.
            new = [config for config in timings if config not in known]
            new.sort(key=lambda config: (config is not None, config in shape.stock))
            phases: dict[Config | None, Phase] = dict.fromkeys(shape.stock, "stock")
            logged.last_round += 1
            self._append(self._row(shape, config, timings[config], phases.get(config, "final")) for config in new)
            return self._noted(shape, timings)

        return mapped(self._timer.finals(shape, finalists), log)

    def fresh(self, shape: ShapeResult, configs: Sequence[Config | None]) -> Future[Timings]:
        """Time the configs side by side once more, unless an earlier run did."""
        logged = self._logged[shape.problem]
        if timings := latest_with(fresh_rounds(logged.rows), configs):
            return finished(self._noted(shape, timings))

        def log(timings: Timings) -> Timings:
            logged.last_round += 1
            self._append(self._row(shape, config, timing, "fresh") for config, timing in timings.items())
            return self._noted(shape, timings)

        return mapped(self._timer.fresh(shape, configs), log)

    def passed_over(self, problem: Problem) -> set[Config | None]:
        """The configs of other shapes' logged final rounds that this shape's left out. Empty if it has none."""
        own = {record.config for record in self._logged[problem].rows if record.side_by_side}
        return self._logged_finalists - own if own else set()

    def _recalled_finals(self, shape: ShapeResult, finalists: Sequence[Config]) -> Timings:
        """The logged final round, if it settles all that is asked. The end of a logged descent is kept either way."""
        rows = self._logged[shape.problem].rows
        if not rows:
            return {}
        recorded = recorded_shape([rows])
        timings = {config: recorded.timings[config] for config in recorded.side_by_side}
        descended = recorded.baseline.descended
        if descended and not recorded.timings[descended].is_passing_failure:
            shape.baseline = replace(
                shape.baseline, descended=descended, descent_timings=recorded.baseline.descent_timings
            )
        if self._timer.owes_descent(shape):
            return {}
        has_all = {*timings, *recorded.unconfirmed} >= {*finalists, *shape.stock, *shape.baseline.essential}
        if not has_all or any(timing.is_passing_failure for timing in timings.values()):
            return {}
        return timings

    def _noted(self, shape: ShapeResult, timings: Timings) -> Timings:
        """Keep `failures` and `has_a_time` up to date."""
        with self._lock:
            for config, timing in timings.items():
                if timing.error:
                    self.failures[shape.problem, config] = timing
                else:
                    self.failures.pop((shape.problem, config), None)
                    self.has_a_time |= config is not None
        return timings

    def _row(self, shape: ShapeResult, config: Config | None, timing: Timing, phase: Phase) -> dict[str, str]:
        """The cells of one row.

        A replayed one gets no phase, since this run did not time it side by side. A fresh one keeps its phase, or a
        replay of this log would choose by it.
        """
        timer = self._timer
        has_phase = phase == "fresh" or not timer.repeatable
        in_a_round = has_phase and phase != "search"
        baseline = timer.recorded_baseline(shape.problem) or shape.baseline
        roles = baseline.roles_of(config) if config and phase != "fresh" else ()
        record = Record(
            shape.problem,
            config,
            timing,
            predicted=timer.evidence == "predicted",
            count=shape.count,
            phase=phase if has_phase else "",
            gpu=timer.gpu.name,
            triton=timer.triton or "",
            stock_in=roles,
            round=self._logged[shape.problem].last_round if in_a_round else 0,
            descent_timings=baseline.descent_timings if "descent" in roles else 0,
        )
        return format_record(record)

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

    def _recall(self, only: Container[Problem] | None = None) -> None:
        for record in read_records(self._path):
            if only is not None and record.problem not in only:
                continue
            logged = self._logged[record.problem]
            logged.rows.append(record)
            logged.last_round = max(logged.last_round, record.round)
            if record.side_by_side:
                self._logged_finalists.add(record.config)
            if record.phase in ("", "search"):
                logged.trials[record.config] = record.timing


def _whole_lines(path: Path) -> int:
    """The length of the file without a last line that a crash cut short."""
    return path.read_bytes().rfind(b"\n") + 1
