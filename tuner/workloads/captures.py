"""A capture as a workload: its `kernels.csv`, which has a row for each kernel and library call."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import asdict

from autotune_configs.errors import InputError
from tuner.captures.store import KERNELS_CSV, open_capture
from tuner.families import OPS, family_of
from tuner.formats.csv_table import CsvTable, as_cell, find_table, from_cell
from tuner.formats.numbers import is_number, to_float
from tuner.formats.stream import open_stream
from tuner.formats.tally import Tally
from tuner.records import Record, columns_for, count_cell, format_record, known_columns, parse_problem
from tuner.workers.answers import Inventory, InventoryRow
from tuner.workers.inventories import joined

_OWN_COLUMNS = ("name", "pass", "count", "skipped", "flops", "bytes")


def join_inventories(inventories: Iterable[Inventory]) -> Inventory:
    """The inventory of a program, from those of its graphs."""
    return joined(inventories)


def kernels_csv(rows: Sequence[InventoryRow]) -> str:
    """The text of `kernels.csv`. A skipped row has no problem, so its first columns are empty."""
    found = {row.fields["op"] for row in rows if row.fields}
    log_columns = columns_for([op for op in OPS if op in found or not found])
    text = io.StringIO()
    columns = [*log_columns[: log_columns.index("count")], *_OWN_COLUMNS]
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(map(_cells, rows))
    return text.getvalue()


def kernels_csv_in(folder: Path) -> Path:
    """The list of a capture that is whole. Nothing of the capture is run."""
    open_capture(folder)
    return folder / KERNELS_CSV


def is_kernels_csv(table: CsvTable) -> bool:
    return {"op", "name", "pass", "skipped"} <= {column.lower() for column in table.columns}


def read_kernels_csv(table: CsvTable, tally: Tally) -> None:
    tally.formats.append("a capture")
    for line, written in table:
        cells = {column.lower(): cell for column, cell in written.items()}
        try:
            if cells.get("skipped"):
                tally.skip(from_cell(cells["skipped"]), line)
            else:
                problem = parse_problem(cells)
                tally.add(problem, to_float("count", cells.get("count") or "1"))
                if caveat := family_of(problem.op).shapes.capture_caveat(problem):
                    tally.warn(caveat)
        except InputError as error:
            raise error.at(table.path, line) from None


def listed_kernels(folder: Path) -> list[InventoryRow]:
    """Every row of a capture's list as it is now, the skipped ones too."""
    rows = []
    with open_stream(folder / KERNELS_CSV) as stream:
        for line, written in find_table(stream, known_columns().schema) or ():
            try:
                rows.append(_row({column.lower(): cell for column, cell in written.items()}))
            except InputError as error:
                raise error.at(stream.path, line) from None
    return rows


def _row(cells: dict[str, str]) -> InventoryRow:
    skipped = from_cell(cells.get("skipped", ""))
    return InventoryRow(
        name=from_cell(cells.get("name", "")),
        pass_="backward" if cells.get("pass", "").lower() == "backward" else "forward",
        count=round(to_float("count", cells.get("count") or "1")),
        fields=None if skipped else asdict(parse_problem(cells)),
        skipped=skipped,
        bytes=float(cells["bytes"]) if is_number(cells.get("bytes", "")) else 0,
    )


def _cells(row: InventoryRow) -> dict[str, str]:
    problem = row.problem
    return (format_record(Record(problem)) if problem else {}) | {
        "name": as_cell(row.name),
        "pass": row.pass_,
        "count": count_cell(row.count),
        "skipped": as_cell(row.skipped),
        "flops": f"{row.flops:.0f}",
        "bytes": f"{row.bytes:.0f}",
    }
