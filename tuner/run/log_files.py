"""Bring a run directory's log in line with the run that resumes it, without losing a row.

`measurements.csv` holds the latest run's shapes with its counts, so that it replays as that run. The rows of other
shapes wait in `earlier.csv`, and return when their shape is tuned again.
"""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.files import write_atomically
from autotune_configs.problems import Problem, Workload
from tuner.records import count_cell, read_records

EARLIER = "earlier.csv"
_IN_EVERY_LOG = ("op", "dtype", "count", "time_us", "phase")


@dataclass(frozen=True)
class _Row:
    problem: Problem | None  # None for a comment or an empty line
    cells: list[str]


@dataclass(frozen=True)
class _Log:
    """A log as text, so that the columns which this release does not know are kept."""

    header: list[str]
    rows: list[_Row]


def align_log(path: Path, needed: list[str], workload: Workload | None) -> list[str]:
    """Give the log the needed columns, and the workload's shapes and counts. Return its header.

    Where both files have a shape, as they do between the writes here, the log's rows are the ones that count.
    """
    earlier_path = path.with_name(EARLIER)
    log, earlier = _read(path), _read(earlier_path)
    known = dict.fromkeys([*earlier.header, *needed])
    header = log.header + [name for name in known if name not in log.header]
    logged = {row.problem for row in log.rows}
    waiting = [row for row in _widened(earlier, header) if row.problem is None or row.problem not in logged]
    rows = _widened(log, header)

    leaving: list[_Row] = []
    if workload is not None:
        leaving = [row for row in rows if row.problem and row.problem not in workload]
        returning = [row for row in waiting if row.problem in workload]
        staying = [row for row in rows if row.problem is None or row.problem in workload]
        rows = [_counted(row, header.index("count"), workload) for row in (*staying, *returning)]

    if leaving:
        _write(earlier_path, _Log(header, waiting + leaving))
    if _Log(header, rows) != log:
        _write(path, _Log(header, rows))
    now_logged = {row.problem for row in rows if row.problem}
    if any(row.problem in now_logged for row in earlier.rows):
        others = [row for row in waiting + leaving if row.problem not in now_logged]
        if others:
            _write(earlier_path, _Log(header, others))
        else:
            earlier_path.unlink()
    return header


def _read(path: Path) -> _Log:
    if not path.exists() or not path.stat().st_size:
        return _Log([], [])
    text = path.read_bytes().decode("utf-8-sig", errors="surrogateescape")
    reader = csv.reader(io.StringIO(text, newline=""))
    try:
        header = next(reader, [])
        lost = [name for name in _IN_EVERY_LOG if name not in header]
        if lost:
            cause = f"its first line is not a run's header, as it lacks {', '.join(lost)}; choose another --out"
            raise InputError(cause, path, 1)
        problems = {record.line: record.problem for record in read_records(path)}
        rows, line = [], reader.line_num + 1
        for cells in reader:
            rows.append(_Row(problems.get(line), cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"not valid CSV: {error}", path, reader.line_num) from None
    return _Log(header, rows)


def _widened(log: _Log, header: list[str]) -> list[_Row]:
    """The log's rows under a header that has all its columns. The new cells are empty."""
    if header == log.header:
        return log.rows
    is_extended = header[: len(log.header)] == log.header
    rows = []
    for row in log.rows:
        if row.problem is None:
            cells = row.cells
        elif is_extended:
            cells = row.cells + [""] * (len(header) - len(row.cells))
        else:
            by_name = dict(zip(log.header, row.cells, strict=False))
            cells = [by_name.get(name, "") for name in header]
        rows.append(_Row(row.problem, cells))
    return rows


def _counted(row: _Row, column: int, workload: Workload) -> _Row:
    if row.problem is None:
        return row
    return _Row(row.problem, [*row.cells[:column], count_cell(workload[row.problem]), *row.cells[column + 1 :]])


def _write(path: Path, log: _Log) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([log.header, *(row.cells for row in log.rows)])
    write_atomically(path, text.getvalue().encode(errors="surrogateescape"))
