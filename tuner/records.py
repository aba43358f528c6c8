"""The one CSV layout: workload, recording and run log."""

import functools
import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from autotune_configs.configs import Config, make_config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from roofline.model import Binary
from tuner.formats.csv_table import Schema, Table, as_cell, find_table, from_cell
from tuner.formats.numbers import to_float
from tuner.formats.stream import open_stream
from tuner.ops import OPS, find_op
from tuner.problem_cells import ASSUMED_DTYPE, fields_of, parse_problem, typed_cells
from tuner.results import Timing

MAX_COUNT = 1e15
RESULT_COLUMNS = ("time_us", "predicted_us", "noise_us", "phase", "error", *Binary.__struct_fields__, "gpu", "triton")

log = logging.getLogger(__name__)


class Record(Struct, frozen=True):
    """One row. Without a config it names a shape, or times the vendor library."""

    problem: Problem
    config: Config | None = None
    timing: Timing = Timing()
    predicted: bool = False
    count: float = 1
    phase: str = ""
    gpu: str = ""
    triton: str = ""
    line: int = 0

    @property
    def side_by_side(self) -> bool:
        """Whether a run timed it in turns with the shape's other finalists and stock configs."""
        return self.phase in ("final", "stock")


def _names(kinds: Iterable[type], *types: type) -> tuple[str, ...]:
    found = (field.name for kind in kinds for field in fields_of(kind) if not types or field.type in types)
    return tuple(dict.fromkeys(found))


_PROBLEM_TYPES = [op.problem_type for op in OPS.values()]
_PROBLEM_COLUMNS = (*_names(_PROBLEM_TYPES), "bias_1d_y")
CONFIG_COLUMNS = _names(op.config_type for op in OPS.values())

SCHEMA = Schema(
    is_header=lambda names: len(names & {"m", "n", "k"}) > 1 or {"op", "dtype"} <= names,
    whole=(*_names([*_PROBLEM_TYPES, Binary], int), *CONFIG_COLUMNS, "count"),
    fractional=(*_names([*_PROBLEM_TYPES, Binary], float), "time_us", "predicted_us", "noise_us"),
    words=(*_names(_PROBLEM_TYPES, str, bool), "bias_1d_y", "phase", "gpu", "triton"),
    texts=("error", "code_hash"),
    aliases={
        **dict.fromkeys(("operator", "operation"), "op"),
        **dict.fromkeys(("data_type", "datatype", "precision"), "dtype"),
        **dict.fromkeys(("b", "batch_size", "batch_count"), "batch"),
        **dict.fromkeys(("calls", "call_count", "cnt"), "count"),
        **{f"block_size_{size}": f"block_{size}" for size in "mnk"},
        "group_size_m": "group_m",
        "r0_block": "rblock",
    },
)


def read_records(path: Path) -> Iterator[Record]:
    with open_stream(path) as stream:
        table = find_table(stream, SCHEMA)
        if table is None:
            cause = "no header row names the columns op, dtype, m, n and k" if stream.head.strip() else "it is empty"
            raise InputError(cause, path, 1)
        yield from (record for _, record in parse_rows(table))


def parse_rows(table: Table) -> Iterator[tuple[dict[str, str], Record]]:
    """Each row's cells beside its record."""
    assumed = _assumed_dtype(table, None)
    stages = "num_stages" not in table.columns and "block_m" in table.columns
    if stages:
        log.warning("%s has no num_stages column; assuming 2", table.path)
    for line, cells in table:
        unstated = {**assumed, "num_stages": "2"} if stages and cells.get("block_m") else assumed
        try:
            yield cells, parse_record({**cells, **unstated} if unstated else cells, line)
        except InputError as error:
            raise error.at(table.path, line) from None


def parse_shapes(table: Table, dtype: str | None) -> Iterator[Record]:
    """The problems and counts alone. `dtype` serves a table without that column."""
    assumed = _assumed_dtype(table, dtype)
    for line, cells in table:
        try:
            problem = _problem(tuple(map({**cells, **assumed}.get, _PROBLEM_COLUMNS)))
            yield Record(problem, count=_amount("count", cells.get("count") or "1"), line=line)
        except InputError as error:
            raise error.at(table.path, line) from None


def _assumed_dtype(table: Table, dtype: str | None) -> dict[str, str]:
    if "dtype" in table.columns:
        return {}
    if not dtype:
        log.warning("%s has no dtype column; assuming %s", table.path, ASSUMED_DTYPE)
    return {"dtype": dtype or ASSUMED_DTYPE}


def parse_record(cells: Mapping[str, str], line: int) -> Record:
    """Raises InputError without a place; the caller knows the file."""
    cell = cells.get
    problem = _problem(tuple(map(cell, _PROBLEM_COLUMNS)))
    config = _config(problem.op, tuple(map(cell, CONFIG_COLUMNS)))
    predicted = bool(cell("predicted_us")) and not cell("time_us")
    time_column = "predicted_us" if predicted else "time_us"
    time_text = cell(time_column)
    timing = Timing(
        _amount(time_column, time_text) if time_text and time_text.lower() not in ("inf", "infinity") else None,
        abs(to_float("noise_us", cells["noise_us"])) if cell("noise_us") else 0.0,
        from_cell(cell("error") or ""),
        Binary(**typed_cells(Binary, cells)) if cell("registers") and cell("spills") and cell("shared_bytes") else None,
    )
    count = _amount("count", cells["count"]) if cell("count") else 1
    phase, gpu, triton = (from_cell(cell(name) or "") for name in ("phase", "gpu", "triton"))
    return Record(problem, config, timing, predicted, count, phase, gpu, triton, line)


def _amount(name: str, text: str) -> float:
    value = to_float(name, text)
    if not 0 < value <= MAX_COUNT:
        raise InputError(f"{name} is {text}, and must be above 0 and at most {MAX_COUNT:g}")
    return value


@functools.lru_cache(maxsize=1 << 14)
def _problem(texts: tuple[str | None, ...]) -> Problem:
    return parse_problem({name: text for name, text in zip(_PROBLEM_COLUMNS, texts, strict=True) if text})


@functools.lru_cache(maxsize=1 << 15)
def _config(op: str, texts: tuple[str | None, ...]) -> Config | None:
    kind = OPS[op].config_type
    knobs = typed_cells(kind, {name: text for name, text in zip(CONFIG_COLUMNS, texts, strict=True) if text})
    return make_config(kind, knobs) if knobs else None


def columns_for(op_names: list[str]) -> list[str]:
    ops = [find_op(name) for name in op_names]
    problem, config = _names(op.problem_type for op in ops), _names(op.config_type for op in ops)
    return list(dict.fromkeys([*problem, "count", *config, *RESULT_COLUMNS]))


def format_record(record: Record) -> dict[str, str]:
    """Cells that `parse_record` reads back exactly. None holds a line break, so a log is one row to a line."""
    timing = record.timing
    cells = {
        **asdict(record.problem),
        "count": f"{record.count:.15g}",
        **(asdict(record.config) if record.config else {}),
        "predicted_us" if record.predicted else "time_us": timing.time_us,
        "noise_us": timing.noise_us or None,
        "error": timing.error,
        **(asdict(timing.binary) if timing.binary else {}),
        "phase": record.phase,
        "gpu": record.gpu,
        "triton": record.triton,
    }
    filled = ((name, value) for name, value in cells.items() if value is not None)
    return {name: as_cell(value) if value and isinstance(value, str) else str(value) for name, value in filled}
