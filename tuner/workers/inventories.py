"""Join inventories: those of one graph's launches in a worker, and those of a program's graphs in the parent."""

from collections.abc import Hashable, Iterable

from msgspec.structs import replace

from tuner.captures.model import CapturedKernel
from tuner.workers.answers import Inventory, InventoryRow


def joined(inventories: Iterable[Inventory]) -> Inventory:
    """One kernel for each key, and one row for each name, pass and problem.

    Kernels with the same key are one problem, as they get one config. It has the sizes that move the most bytes in all.
    """
    costliest: dict[str, tuple[CapturedKernel, InventoryRow]] = {}
    rows: list[InventoryRow] = []
    for inventory in inventories:
        rows += inventory.rows
        kernels = {kernel.key: kernel for kernel in inventory.kernels}
        for row in inventory.rows:
            if row.key in kernels and (row.key not in costliest or _rank(row) > _rank(costliest[row.key][1])):
                costliest[row.key] = kernels[row.key], row
    merged: dict[Hashable, InventoryRow] = {}
    for row in rows:
        if row.fields and row.key:
            row = replace(row, fields=costliest[row.key][1].fields)
        identity = (row.name, row.pass_, row.key, row.problem, row.skipped)
        merged[identity] = _added(merged[identity], row) if identity in merged else row
    return Inventory([kernel for kernel, _ in costliest.values()], list(merged.values()))


def _rank(row: InventoryRow) -> tuple[bool, float]:
    return row.fields is not None, row.count * row.bytes


def _added(first: InventoryRow, second: InventoryRow) -> InventoryRow:
    count = first.count + second.count
    if not count:
        return first
    flops = (first.count * first.flops + second.count * second.flops) / count
    moved = (first.count * first.bytes + second.count * second.bytes) / count
    return replace(first, count=count, flops=flops, bytes=moved)
