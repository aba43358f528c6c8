"""The one CSV layout: workload, recording and run log."""

import csv
import gzip
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, fields

from autotune_configs.configs import Config, make_config
from autotune_configs.problems import Problem
from roofline.model import Binary
from tuner.ops import find_op
from tuner.results import Timing

RESULT_COLUMNS = ("time_us", "predicted_us", "noise_us", "phase", "error", *Binary.__struct_fields__, "gpu", "triton")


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


def read_records(path: Path) -> Iterator[Record]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        for line, cells in enumerate(csv.DictReader(file), 2):
            yield parse_record(cells, line)


def parse_record(cells: Mapping[str, str], line: int) -> Record:
    op = find_op(cells["op"])
    problem = op.problem_type(**_typed(op.problem_type, cells))
    knobs = _typed(op.config_type, cells)
    facts = _typed(Binary, cells)
    time_us = cells.get("time_us") or cells.get("predicted_us")
    timing = Timing(
        float(time_us) if time_us else None,
        float(cells.get("noise_us") or 0),
        cells.get("error", ""),
        Binary(**facts) if "registers" in facts else None,
    )
    config = make_config(op.config_type, knobs) if knobs else None
    predicted = bool(cells.get("predicted_us")) and not cells.get("time_us")
    labels = (cells.get(name, "") for name in ("phase", "gpu", "triton"))
    return Record(problem, config, timing, predicted, float(cells.get("count") or 1), *labels, line)


def _typed(kind: Any, cells: Mapping[str, str]) -> dict[str, Any]:
    given = [field for field in fields(kind) if cells.get(field.name)]
    return {f.name: cells[f.name] == "True" if f.type is bool else f.type(cells[f.name]) for f in given}


def columns_for(op_names: list[str]) -> list[str]:
    ops = [find_op(name) for name in op_names]
    problem = [name for op in ops for name in op.problem_type.__struct_fields__]
    config = [name for op in ops for name in op.config_type.__struct_fields__]
    return list(dict.fromkeys([*problem, "count", *config, *RESULT_COLUMNS]))


def format_record(record: Record) -> dict[str, str]:
    """Cells that `parse_record` reads back exactly. None holds a line break, so a log is one row to a line."""
    timing = record.timing
    cells = {
        **asdict(record.problem),
        "count": f"{record.count:.12g}",
        **(asdict(record.config) if record.config else {}),
        "predicted_us" if record.predicted else "time_us": timing.time_us,
        "noise_us": timing.noise_us or None,
        "error": timing.error,
        **(asdict(timing.binary) if timing.binary else {}),
        "phase": record.phase,
        "gpu": record.gpu,
        "triton": record.triton,
    }
    return {name: " ".join(str(value).split()) for name, value in cells.items() if value is not None}
