"""The one CSV layout: workload, recording and run log. Its columns come from the registered families."""

import functools
import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from autotune_configs.configs import Config, knobs_of, make_config
from autotune_configs.errors import InputError, unknown
from autotune_configs.names import canonical_dtype
from autotune_configs.problems import Problem
from roofline.model import Binary
from tuner.families import FAMILIES, OPS, family_of, find_op
from tuner.families.base import Family
from tuner.formats.cells import ASSUMED_DTYPE, COUNT_ALIASES, MAX_COUNT, fields_of, typed_cells
from tuner.formats.csv_table import CsvTable, Schema, as_cell, find_table, from_cell
from tuner.formats.numbers import to_float
from tuner.formats.stream import open_stream
from tuner.inductor.baseline import ROLES
from tuner.inductor.failures import labelled
from tuner.results import Timing

RESULT_COLUMNS = (
    *("time_us", "predicted_us", "noise_us", "phase", "error"),
    *Binary.__struct_fields__,
    *("gpu", "triton", "stock_in", "round", "fused_spills", "descent_timings"),
)

_ALIASES = {
    **dict.fromkeys(("operator", "operation"), "op"),
    **dict.fromkeys(("data_type", "datatype", "precision"), "dtype"),
    **dict.fromkeys(COUNT_ALIASES, "count"),
}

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
    stock_in: tuple[str, ...] = ()  # the config's roles in what Inductor runs without us
    round: int = 0  # a shape's rows with the same number were timed side by side; 0 where the row does not say
    descent_timings: int = 0  # on the row of the config where coordinate descent ended: how many it tried

    @property
    def side_by_side(self) -> bool:
        """Whether a run timed it in the final round, in turns with the shape's other configs."""
        return self.phase in ("final", "stock")


@dataclass(frozen=True, eq=False)
class Columns:
    """Every column that some family has."""

    problem: tuple[str, ...]
    config: tuple[str, ...]
    schema: Schema


def known_columns() -> Columns:
    return _columns_of(tuple(FAMILIES.values()))


def columns_for(op_names: Iterable[str]) -> list[str]:
    """The header of a log that holds these ops."""
    ops = [find_op(name) for name in op_names]
    problem = _field_names(family_of(op.name).problem_type for op in ops)
    config = _field_names(op.config_type for op in ops)
    return list(dict.fromkeys([*problem, "count", *config, *RESULT_COLUMNS]))


def read_records(path: Path) -> Iterator[Record]:
    with open_stream(path) as stream:
        table = find_table(stream, known_columns().schema)
        if table is None:
            cause = "no header row names the columns op and dtype" if stream.head.strip() else "it is empty"
            raise InputError(cause, path, 1)
        yield from (record for _, record in parse_rows(table))


def parse_rows(table: CsvTable) -> Iterator[tuple[dict[str, str], Record]]:
    """Each row's cells beside its record."""
    columns, assumed_dtype, assumed_knobs = known_columns(), _assumed_dtype(table, None), _assumed_knobs(table)
    for line, cells in table:
        complete = cells | assumed_dtype if assumed_dtype else cells
        for first_knob, knobs in assumed_knobs.items():
            if cells.get(first_knob):
                complete = complete | knobs
        try:
            yield cells, parse_record(complete, line, columns)
        except InputError as error:
            raise error.at(table.path, line) from None


def parse_shapes(table: CsvTable, dtype: str | None) -> Iterator[tuple[dict[str, str], Record]]:
    """Each row's cells beside its problem and count alone. `dtype` serves a table without that column."""
    columns, assumed_dtype = known_columns(), _assumed_dtype(table, dtype)
    for line, cells in table:
        try:
            problem = _problem(columns, tuple(map((cells | assumed_dtype).get, columns.problem)))
            yield cells, Record(problem, count=_amount("count", cells.get("count") or "1"), line=line)
        except InputError as error:
            raise error.at(table.path, line) from None


def parse_record(cells: Mapping[str, str], line: int, columns: Columns) -> Record:
    """Read one row. An InputError has no place yet; the caller knows the file."""
    problem = _problem(columns, tuple(map(cells.get, columns.problem)))
    config = _config(columns, problem.op, tuple(map(cells.get, columns.config)))
    predicted = bool(cells.get("predicted_us")) and not cells.get("time_us")
    timing = _timing(cells, "predicted_us" if predicted else "time_us")
    count = _amount("count", cells["count"]) if cells.get("count") else 1
    phase, gpu, triton = (from_cell(cells.get(name) or "") for name in ("phase", "gpu", "triton"))
    triton = triton.replace(",", ".")  # a spreadsheet takes a version for a number, and gives it its decimal mark
    stock_in = _roles(cells["stock_in"]) if cells.get("stock_in") else ()
    round_number = _whole("round", cells["round"]) if cells.get("round") and phase else 0
    steps = _whole("descent_timings", cells["descent_timings"]) if cells.get("descent_timings") else 0
    return Record(problem, config, timing, predicted, count, phase, gpu, triton, line, stock_in, round_number, steps)


def parse_problem(cells: Mapping[str, str]) -> Problem:
    """Read a problem from named values, refusing one that no kernel could have."""
    op = find_op(cells["op"]) if cells.get("op") else None
    if cells.get("dtype"):
        dtype = canonical_dtype(cells["dtype"])
    elif op and len(op.dtypes) == 1:
        dtype = op.dtypes[0]
    else:
        raise InputError("dtype is missing")
    if op is None:
        return _family_by_columns(cells).shapes.parse(None, dtype, cells)
    if dtype not in op.dtypes:
        others = [other.name for other in OPS.values() if dtype in other.dtypes]
        raise InputError(f"{op.name} takes {', '.join(op.dtypes)}, not {dtype}, which is for {', '.join(others)}")
    return family_of(op.name).shapes.parse(op.name, dtype, cells)


def format_record(record: Record) -> dict[str, str]:
    """The cells that `parse_record` reads back exactly. No cell holds a line break, so a log is one row to a line."""
    timing = record.timing
    cells = {
        **asdict(record.problem),
        "count": count_cell(record.count),
        **(_config_cells(record.config) if record.config else {}),
        "predicted_us" if record.predicted else "time_us": timing.time_us,
        "noise_us": timing.noise_us or None,
        "error": timing.error,
        **(asdict(timing.binary) if timing.binary else {}),
        "phase": record.phase,
        "gpu": record.gpu,
        "triton": record.triton,
        "stock_in": " ".join(record.stock_in) or None,
        "round": record.round or None,
        "fused_spills": timing.fused_spills,
        "descent_timings": record.descent_timings or None,
    }
    filled = ((name, value) for name, value in cells.items() if value is not None)
    return {name: as_cell(value) if value and isinstance(value, str) else str(value) for name, value in filled}


def _config_cells(config: Config) -> Mapping[str, int]:
    return config.knobs() if config.is_subgraph() else asdict(config)


def count_cell(count: float) -> str:
    return f"{count:.15g}"


@functools.cache
def _columns_of(families: tuple[Family, ...]) -> Columns:
    problem_types = [family.problem_type for family in families]
    config_types = [op.config_type for family in families for op in family.ops]
    _refuse_clashes(problem_types, config_types)
    extra = [name for family in families for name in family.shapes.EXTRA_COLUMNS]
    sizes = [name for family in families for name in family.shapes.EXTRA_SIZES]
    aliases = dict(_ALIASES)
    for family in families:
        aliases |= family.shapes.COLUMN_ALIASES
    for config_type in config_types:
        aliases |= {alias: name for name, knob in knobs_of(config_type).items() for alias in knob.aliases}

    def is_header(names: set[str]) -> bool:
        has_bare_sizes = any(len(names.intersection(family.shapes.BARE_COLUMNS)) > 1 for family in families)
        return has_bare_sizes or {"op", "dtype"} <= names

    schema = Schema(
        is_header=is_header,
        whole=(
            *_field_names([*problem_types, Binary], int),
            *_field_names(config_types),
            *sizes,
            "count",
            "fused_spills",
            "descent_timings",
        ),
        fractional=(*_field_names([*problem_types, Binary], float), "time_us", "predicted_us", "noise_us"),
        words=(*_field_names(problem_types, str, bool), *extra, "phase", "gpu", "triton", "stock_in", "round"),
        texts=("error", "code_hash"),
        aliases=aliases,
    )
    return Columns((*_field_names(problem_types), *extra, *sizes), _field_names(config_types), schema)


def _refuse_clashes(problem_types: list[type[Problem]], config_types: list[type[Config]]) -> None:
    """Families share a column by giving it the same name, so it must be the same kind of thing to all of them."""
    meanings = dict.fromkeys(("count", *RESULT_COLUMNS), "a result")
    for struct in (*problem_types, *config_types):
        for field in fields_of(struct):
            meaning = "a knob" if issubclass(struct, Config) else f"a problem's {field.type.__name__}"
            if meanings.setdefault(field.name, meaning) != meaning:
                raise ValueError(f"{struct.__name__}.{field.name} is {meaning}; its column is {meanings[field.name]}")


def _field_names(structs: Iterable[type], *of_types: type) -> tuple[str, ...]:
    fields = (field for struct in structs for field in fields_of(struct))
    return tuple(dict.fromkeys(field.name for field in fields if not of_types or field.type in of_types))


def _family_by_columns(cells: Mapping[str, str]) -> Family:
    """The family of a row without an `op`: the one with most of its sizes among the cells."""
    candidates = [family for family in FAMILIES.values() if family.shapes.BARE_COLUMNS]
    return max(candidates, key=lambda family: sum(name in cells for name in family.shapes.BARE_COLUMNS))


def _assumed_dtype(table: CsvTable, dtype: str | None) -> dict[str, str]:
    if "dtype" in table.columns:
        return {}
    if not dtype:
        log.warning("%s has no dtype column; assuming %s", table.path, ASSUMED_DTYPE)
    return {"dtype": dtype or ASSUMED_DTYPE}


def _assumed_knobs(table: CsvTable) -> dict[str, dict[str, str]]:
    """Values for the knobs that the table has no column for, by the first knob of the config that needs them."""
    assumed: dict[str, dict[str, str]] = {}
    for config_type in dict.fromkeys(op.config_type for op in OPS.values()):
        first_knob = config_type.__struct_fields__[0]
        for name, knob in knobs_of(config_type).items():
            if knob.assumed is not None and first_knob in table.columns and name not in table.columns:
                log.warning("%s has no %s column; assuming %d", table.path, name, knob.assumed)
                assumed.setdefault(first_knob, {})[name] = str(knob.assumed)
    return assumed


def _timing(cells: Mapping[str, str], time_column: str) -> Timing:
    time_text = cells.get(time_column)
    has_time = time_text and time_text.lower() not in ("inf", "infinity")
    has_binary = cells.get("registers") and cells.get("spills") and cells.get("shared_bytes")
    return Timing(
        time_us=_amount(time_column, cells[time_column]) if has_time else None,
        noise_us=abs(to_float("noise_us", cells["noise_us"])) if cells.get("noise_us") else 0.0,
        error=labelled(from_cell(cells["error"])) if cells.get("error") else "",
        binary=Binary(**typed_cells(Binary, cells)) if has_binary else None,
        fused_spills=_whole("fused_spills", cells["fused_spills"]) if cells.get("fused_spills") else None,
    )


def _roles(text: str) -> tuple[str, ...]:
    roles = tuple(text.lower().split())
    for role in roles:
        if role not in ROLES:
            raise unknown("role in stock_in", role, ROLES)
    return roles


def _whole(name: str, text: str) -> int:
    value = to_float(name, text)
    if not 0 <= value <= MAX_COUNT or value != int(value):
        raise InputError(f"{name} is {text}, and must be a whole number from 0 to {MAX_COUNT:g}")
    return int(value)


def _amount(name: str, text: str) -> float:
    value = to_float(name, text)
    if not 0 < value <= MAX_COUNT:
        raise InputError(f"{name} is {text}, and must be above 0 and at most {MAX_COUNT:g}")
    return value


# A recording repeats each problem and each config thousands of times, so these two are cached by their cells.
@functools.lru_cache(maxsize=1 << 14)
def _problem(columns: Columns, texts: tuple[str | None, ...]) -> Problem:
    return parse_problem({name: text for name, text in zip(columns.problem, texts, strict=True) if text})


@functools.lru_cache(maxsize=1 << 15)
def _config(columns: Columns, op: str, texts: tuple[str | None, ...]) -> Config | None:
    config_type = OPS[op].config_type
    knobs = typed_cells(config_type, {name: text for name, text in zip(columns.config, texts, strict=True) if text})
    return make_config(config_type, knobs) if knobs else None
