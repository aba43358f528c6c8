"""What a config tree holds, as rows for a table."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from autotune_configs.offers import MAX_AUTOTUNE
from autotune_configs.pins import LIBRARY
from autotune_configs.sets import ConfigFile, ConfigSet
from autotune_configs.write import flow
from tuner.formats.text_table import text_table

Row = dict[str, str | int]


def summary_rows(files: Iterable[ConfigFile]) -> list[Row]:
    """A row for each arch, variant, op, evidence and mode. Pins serve both modes, so they have rows of their own."""
    groups: defaultdict[tuple[str, ...], list[tuple[ConfigFile, ConfigSet]]] = defaultdict(list)
    pins: Counter[tuple[str, ...]] = Counter()
    for file in files:
        for entry in file.sets:
            evidence = "imported (stock)" if file.role == "stock" else entry.evidence
            origin = (evidence, entry.gpu or "", entry.triton or "")
            groups[(file.arch, file.variant or "", file.op, *origin, entry.mode)].append((file, entry))
        pins.update(
            (file.arch, file.variant or "", file.op, "measured", pin.gpu, pin.triton, "any") for pin in file.pins
        )
    rows = []
    for key in sorted(groups.keys() | pins.keys()):
        row: Row = dict(zip(("arch", "variant", "op", "evidence", "gpu", "triton", "mode"), key, strict=True))
        row["sets"] = len(groups[key])
        row["configs"] = len({config for _, entry in groups[key] for config in entry.configs})
        row["transfers"] = _passed_on(entry for _, entry in groups[key])
        row["workload"] = next((file.workload or "" for file, _ in groups[key]), "")
        if pins:
            row["pins"] = pins[key]
        rows.append(row)
    return rows


def set_rows(files: Iterable[ConfigFile]) -> list[Row]:
    return [
        {
            "file": str(file.relative_path),
            "set": entry.name,
            "evidence": entry.evidence,
            "mode": entry.mode,
            "configs": len(entry.configs) or LIBRARY,
            "when": flow(entry.when) if entry.when else "",
            "within": len(entry.within),
            "transfers": _passed_on([entry]),
            "source": entry.source,
        }
        for file in files
        for entry in file.sets
    ]


def aligned(rows: list[Row]) -> str:
    """The rows as a text table. A column with nothing in it, or only the default mode, is left out."""
    names = [name for name in rows[0] if any(row[name] not in ("", 0, MAX_AUTOTUNE) for row in rows)]
    return text_table(names, [[_printable(row[name]) for name in names] for row in rows])


def _passed_on(entries: Iterable[ConfigSet]) -> str:
    """The machines on which any of the sets passed a transfer test."""
    machines = {f"{test.gpu} with Triton {test.triton}" for entry in entries for test in entry.passed_transfers}
    return ", ".join(sorted(machines))


def _printable(value: object) -> str:
    return "".join(char if char.isprintable() else " " for char in str(value)) or "-"
