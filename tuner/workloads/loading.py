"""Telling a file's format from its content, and merging what several hold."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from autotune_configs.errors import InputError, unknown
from autotune_configs.names import canonical_dtype
from autotune_configs.problems import Workload
from tuner.formats.csv_table import Table, find_table
from tuner.formats.log_scan import scan
from tuner.formats.stream import TextStream, open_stream
from tuner.formats.tally import Skipped, Tally
from tuner.records import Record, known_columns, parse_rows, parse_shapes
from tuner.workloads.autotune_log import AutotuneLog
from tuner.workloads.blas import BenchLog, ProfileLog, TunableOpResults
from tuner.workloads.built_in import listed_names, listed_problems, workload_name
from tuner.workloads.entries import entry_calls, has_foreign_layout
from tuner.workloads.operator_counts import OperatorCounts
from tuner.workloads.shape_yaml import is_shape_yaml, read_shape_yaml
from tuner.workloads.trace import is_trace, read_trace

_LINE_FORMATS = (AutotuneLog, BenchLog, ProfileLog, TunableOpResults, OperatorCounts)


def load_workload(specs: Sequence[str], dtype: str | None = None) -> Workload:
    """Built-in names and files, with the counts of equal problems added. `dtype` serves files that give none."""
    merged: Workload = {}
    for spec in specs or ["default"]:
        for problem, count in _load(str(spec), dtype).items():
            merged[problem] = merged.get(problem, 0) + count
    return merged


def read_timed_rows(path: Path) -> Iterator[Record]:
    """The rows of our CSV, or the choices of an AUTOTUNE log."""
    with open_stream(path) as stream:
        if table := table_in(stream):
            yield from (record for _, record in parse_rows(table))
            return
        tally, records = Tally(path), list[Record]()
        scan(stream, [AutotuneLog(tally, records)], tally)
    if not tally.formats:
        raise InputError(
            "a recording is a CSV with op, dtype, m, n, k, a config and time_us, or an AUTOTUNE log", path, 1
        )
    if not any(record.config for record in records):
        raise InputError("this AUTOTUNE log gives no configs, as older versions do not; it can be a --workload", path)
    tally.report()
    yield from records


def table_in(stream: TextStream) -> Table | None:
    """A log may begin with a table of its own, such as a benchmark's results."""
    is_log = any(marker in stream.head for marker in ("AUTOTUNE ", "-bench -", "TunableOp_", "function: "))
    table = None if is_trace(stream.head) else find_table(stream, known_columns().schema)
    return table if table and (not is_log or {"op", "dtype"} <= set(table.columns)) else None


def has_configs(table: Table) -> bool:
    return not set(known_columns().config).isdisjoint(table.columns)


def read_workload_file(stream: TextStream, dtype: str | None) -> Workload:
    dtype = dtype and canonical_dtype(dtype)
    tally = Tally(stream.path, dtype)
    if is_trace(stream.head):
        read_trace(stream, tally)
    elif table := table_in(stream):
        tally.formats["a CSV"] = None
        names = {column: column.lower().rpartition(":")[2] for column in table.columns}  # as in `[0]:transA`
        if has_foreign_layout(names.values()):
            _read_foreign_table(table, names, tally)
        else:
            _read_table(table, tally, dtype)
    elif is_shape_yaml(stream):
        read_shape_yaml(stream, tally)
    else:
        scan(stream, [kind(tally) for kind in _LINE_FORMATS], tally)
    tally.report()
    return tally.calls


def _load(spec: str, dtype: str | None) -> Workload:
    path, name = Path(spec), workload_name(spec)
    if name in listed_names() and not path.is_file():
        return listed_problems(name)
    if ".py:" in spec and not path.exists():
        raise InputError("only `tune` runs a callable; its measurements.csv then serves as a workload here", spec)
    if spec == path.stem and not path.exists():
        raise InputError(f"{unknown('workload', spec, listed_names()).cause} (no file has that name either)")
    with open_stream(path) as stream:
        return read_workload_file(stream, dtype)


def _read_table(table: Table, tally: Tally, dtype: str | None) -> None:
    """A recording has a row for each config of a problem, and the problem counts once."""
    is_recording = has_configs(table)
    for record in parse_shapes(table, dtype):
        if not (is_recording and record.problem in tally.calls):
            try:
                tally.add(record.problem, record.count)
            except InputError as error:
                raise error.at(table.path, record.line) from None


def _read_foreign_table(table: Table, names: dict[str, str], tally: Tally) -> None:
    """The results that the BLAS benchmarks and tune_gemm print."""
    for line, cells in table:
        try:
            tally.add(*entry_calls({names[column]: cell.lower() for column, cell in cells.items()}, tally))
        except Skipped as reason:
            tally.skip(reason, line)
        except InputError as error:
            raise error.at(table.path, line) from None
