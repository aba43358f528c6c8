"""What a user reads at the end of a capture."""

import csv
import signal
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tuner.captures.model import Origin
from tuner.captures.store import KERNELS_CSV, Capture
from tuner.formats.csv_table import from_cell
from tuner.formats.numbers import counted
from tuner.formats.text_table import text_table

_MOST_NAMES = 3  # for each reason


class _Row(NamedTuple):
    """A row of kernels.csv, with the work of all its calls."""

    name: str
    skipped: str
    flops: float
    bytes: float

    @property
    def is_triton(self) -> bool:
        return self.name.startswith("triton_")


def capture_summary(capture: Capture, is_kept: bool = True) -> str:
    """The summary of a capture that has just been written."""
    rows = _read_rows(capture)
    parts = [_what_was_captured(capture), _shares(rows), _left_out(rows, capture.origin), _ending(capture.origin)]
    if not is_kept:
        return "\n\n".join(filter(None, parts))
    parts.append(f"{capture.folder} holds the program's generated code, and none of its weights or activations.")
    return "\n\n".join(filter(None, parts)) + " Tuning runs that code."


def why_empty(origin: Origin) -> str:
    """Why a program left nothing to tune, as whole sentences."""
    if origin.left_out:
        return f"nothing was captured. {origin.program} compiled a graph, but {origin.left_out[0]}."
    if origin.status:
        return f"nothing was captured: {origin.program} {_how_it_ended(origin.status)} before it ran a compiled graph."
    return f"nothing was captured: {origin.program} compiled nothing. It must call what torch.compile returns."


def _read_rows(capture: Capture) -> list[_Row]:
    rows = []
    with (capture.folder / KERNELS_CSV).open(encoding="utf-8", newline="") as file:
        for cells in csv.DictReader(file):
            count = float(cells["count"])
            work = count * float(cells["flops"]), count * float(cells["bytes"])
            rows.append(_Row(from_cell(cells["name"]), from_cell(cells["skipped"]), *work))
    return rows


def _what_was_captured(capture: Capture) -> str:
    origin = capture.origin
    graphs, calls = Counter[str](), 0
    for graph in capture.graphs():
        graphs[graph.pass_] += bool(graph.calls)
        calls += sum(call.count for call in graph.calls)
    where = (
        f"on {origin.gpu} ({origin.arch})" if origin.on_gpu else f"for {origin.gpu} ({origin.arch}), without the GPU"
    )
    kinds = " and ".join(counted(count, f"{pass_} graph") for pass_, count in graphs.items() if count)
    return f"Captured {origin.program} {where}: {kinds}, with {counted(calls, 'call')} in all."


def _shares(rows: Sequence[_Row]) -> str:
    measures: dict[str, tuple[Callable[[_Row], float], Callable[[float], str]]] = {
        "Triton kernels": (lambda row: row.is_triton, "{:,.0f}".format),
        "Library and other calls": (lambda row: not row.is_triton, "{:,.0f}".format),
        "FLOPs": (lambda row: row.flops, _with_prefix),
        "Bytes moved": (lambda row: row.bytes, _with_prefix),
    }
    lines = []
    for title, (measure, show) in measures.items():
        tunable, total = sum(measure(row) for row in rows if not row.skipped), sum(map(measure, rows))
        lines.append([title, show(tunable), show(total), _percent(tunable, total)])
    return text_table(["", "Can be tuned", "Captured", "Share"], lines)


def _left_out(rows: Sequence[_Row], origin: Origin) -> str:
    by_reason = defaultdict(list)
    for row in sorted(rows, key=lambda row: -row.bytes):
        if row.skipped:
            by_reason[row.skipped].append(row)
    all_flops, all_bytes = sum(row.flops for row in rows), sum(row.bytes for row in rows)
    lines = []
    for reason, skipped in by_reason.items():
        flops = _percent(sum(row.flops for row in skipped), all_flops)
        moved = _percent(sum(row.bytes for row in skipped), all_bytes)
        lines.append(f"  {_names(skipped)} ({flops} of FLOPs, {moved} of bytes): {reason}")
    for reason, count in Counter(origin.left_out).items():
        lines.append(f"  {counted(count, 'graph')}, not counted above: {reason}")
    return "\n".join(["Left out:", *lines]) if lines else "Nothing is left out."


def _ending(origin: Origin) -> str:
    if not origin.status:
        return ""
    return f"The program {_how_it_ended(origin.status)}. What it had compiled until then is kept."


def _how_it_ended(status: int) -> str:
    if status in (-signal.SIGINT, 128 + signal.SIGINT):
        return "was interrupted"
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"failed with exit status {status}"


def _names(rows: Sequence[_Row]) -> str:
    names = list(dict.fromkeys(row.name for row in rows))
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def _percent(part: float, whole: float) -> str:
    """Only all of it is 100%."""
    if not whole:
        return "-"
    return "100%" if part >= whole else f"{min(part / whole, 0.999):.1%}"


def _with_prefix(number: float) -> str:
    for prefix in ("", "k", "M", "G", "T"):
        if number < 999.5:
            return f"{number:.3g} {prefix}".rstrip()
        number /= 1000
    return f"{number:,.1f} P"
