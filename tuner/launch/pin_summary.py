"""What `run` says at the end, from the report that each of the command's processes left."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

MISSES_SHOWN = 5

Report = dict  # `state`, and the `hits` and `misses` of the table's `pin_report`


def read_reports(folder: Path) -> list[Report]:
    paths = sorted(folder.glob("*.json"))
    if not paths:
        return []
    import json

    return [json.loads(path.read_bytes()) for path in paths]


def summary(reports: Sequence[Report], verbose: bool = False) -> list[str]:
    if not reports:
        return ["no process compiled with Inductor, so the table was not used"]
    states = Counter(report["state"] for report in reports)
    lines = []
    if states["failed"]:
        lines.append(f"the table could not be installed in {_processes(states['failed'])}; see the warning above")
    if states["own table"]:
        lines.append(f"{_processes(states['own table'])} had installed a table already, and kept it")
    if states["installed"]:
        lines += _pin_lines(reports, f"the table was live in {_processes(states['installed'])}", verbose)
    return lines


def _pin_lines(reports: Sequence[Report], opening: str, verbose: bool) -> list[str]:
    hits, misses = _distinct(reports, "hits"), _distinct(reports, "misses")
    if not hits and not misses:
        return [f"{opening}; pins: 0 hits, 0 misses (it has no pins, or no kernel asked for one)"]
    lines = [f"{opening}; pins: {_counted(len(hits), 'hit', 'hits')}, {_counted(len(misses), 'miss', 'misses')}"]
    # A pin that exists and does not apply is news. A kernel that nobody tuned is not.
    misses.sort(key=lambda miss: (not miss.get("elsewhere"), miss["name"]))
    shown = misses if verbose else misses[:MISSES_SHOWN]
    for miss in shown:
        lines.append(f"  missed {miss['name']}: {miss['reason']}; fell back on {miss['fell_back_on']}")
    if len(shown) < len(misses):
        lines.append(f"  and {len(misses) - len(shown)} more, which --verbose lists")
    return lines


def _distinct(reports: Sequence[Report], outcome: str) -> list[dict]:
    """Each kernel once, however many ranks compiled it."""
    by_kernel = {(found["op"], found["key"]): found for report in reports for found in report.get(outcome, [])}
    return list(by_kernel.values())


def _processes(count: int) -> str:
    return _counted(count, "process", "processes")


def _counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"
