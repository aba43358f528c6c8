"""What Inductor is offered for a shape on a machine.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple

from autotune_configs.conditions import Knobs, Traits, covers
from autotune_configs.targets import vendor_of

Entry = dict[str, Any]  # a config set, with the keys of its YAML

Mode = Literal["plain", "max-autotune"]  # of `torch.compile`; plain is its default mode
PLAIN: Mode = "plain"
MAX_AUTOTUNE: Mode = "max-autotune"
MODES = (PLAIN, MAX_AUTOTUNE)


class Rules(ABC):
    """What the table must know about one family of kernels. It works on plain dicts, as the table has no types."""

    OPS: ClassVar[tuple[str, ...]]

    @abstractmethod
    def traits(self, op: str, dtype: str, **shape: Any) -> Traits:
        """The traits of a shape given as the keywords of the table's `candidates`."""

    @abstractmethod
    def clamp(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
        """Shrink a config to the shape, as Inductor shrinks its own, and lower the knobs that this makes illegal."""

    @abstractmethod
    def fits(self, arch: str, op: str, knobs: Knobs, traits: Traits, shared_bytes: float) -> bool:
        """Whether a clamped config may run with this much shared memory. False only when it is sure to fail."""

    def stock_list_of(self, op: str) -> str | None:
        """The op whose stock file holds Inductor's whole list for this op. None where Inductor computes the list."""
        return op

    def as_inductor_lists(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs | None:
        """What Inductor compiles for an entry of its own list. None if it drops the entry for this shape."""
        return self.clamp(arch, op, knobs, traits)


class Table(NamedTuple):
    sets: dict[tuple[str, str, str | None], list[Entry]]  # by arch or vendor, op and variant
    stock: dict[tuple[str, str], list[Knobs]]  # Inductor's lists as its source has them, by vendor and op
    shared_bytes: dict[str, int]  # the most that a block may have, by arch
    rules: Mapping[str, Rules]  # by op


class Machine(NamedTuple):
    """A `gpu` or `triton` of None matches every set."""

    arch: str
    gpu: str | None = None
    triton: str | None = None


class Offer(NamedTuple):
    configs: list[Knobs]
    replaces: bool  # Inductor's own list; otherwise the configs are added to it


def offer(
    table: Table,
    machine: Machine,
    op: str,
    traits: Traits,
    variant: str | None,
    symbolic: bool,
    mode: Mode = MAX_AUTOTUNE,
) -> Offer:
    """The table's configs for a shape. Only sets measured on this machine, for static sizes, replace Inductor's."""
    entries = _covering(table, machine.arch, op, traits, None, mode)
    measured = [entry for entry in entries if entry["evidence"] == "measured"]
    measured_here = [] if symbolic else _measured_on(machine, measured)
    replaces = bool(_runnable(table, machine.arch, op, traits, measured_here))
    if mode == PLAIN:
        return Offer(_runnable(table, machine.arch, op, traits, measured_here), replaces)
    if replaces:
        entries = measured_here + [entry for entry in entries if entry not in measured]
    if variant:
        entries += _covering(table, machine.arch, op, traits, variant, mode)
    return Offer(_runnable(table, machine.arch, op, traits, entries), replaces)


def tried(table: Table, machine: Machine, op: str, traits: Traits, variant: str | None) -> list[Knobs]:
    """All that Inductor tries: what is left of its own list, then the table's configs."""
    ours = offer(table, machine, op, traits, variant, symbolic=False)
    stock = [] if ours.replaces else stock_list(table, machine.arch, op, traits)
    return _distinct([knobs for knobs in stock if fits(table, machine.arch, op, knobs, traits)] + ours.configs)


def stock_list(table: Table, arch: str, op: str, traits: Traits) -> list[Knobs]:
    """Inductor's own list as it compiles for a shape. It is empty for ops whose list Inductor computes."""
    rules = table.rules[op]
    owner = rules.stock_list_of(op)
    listed = table.stock.get((vendor_of(arch), owner), []) if owner else []
    compiled = (rules.as_inductor_lists(arch, op, knobs, traits) for knobs in listed)
    return _distinct(knobs for knobs in compiled if knobs)


def fits(table: Table, arch: str, op: str, knobs: Knobs, traits: Traits) -> bool:
    return table.rules[op].fits(arch, op, knobs, traits, table.shared_bytes.get(arch, math.inf))


def _covering(table: Table, arch: str, op: str, traits: Traits, variant: str | None, mode: Mode) -> list[Entry]:
    entries = [*table.sets.get((vendor_of(arch), op, variant), []), *table.sets.get((arch, op, variant), [])]
    return [entry for entry in entries if entry.get("mode", MAX_AUTOTUNE) == mode and _covers(entry, traits)]


def _covers(entry: Entry, traits: Traits) -> bool:
    return covers(entry.get("when", {}), entry.get("within", []), entry.get("unless", []), traits)


def _measured_on(machine: Machine, measured: list[Entry]) -> list[Entry]:
    """The sets that match the machine. Where it leaves its GPU or Triton open, that of the latest set is assumed."""
    for key, actual in (("gpu", machine.gpu), ("triton", machine.triton)):
        latest = next((entry[key] for entry in reversed(measured) if key in entry), None)
        wanted = actual or latest
        measured = [entry for entry in measured if entry.get(key, wanted) == wanted]
    return measured


def _runnable(table: Table, arch: str, op: str, traits: Traits, entries: list[Entry]) -> list[Knobs]:
    """The sets' configs, clamped to the shape, without those that are sure to fail."""
    clamped = [table.rules[op].clamp(arch, op, knobs, traits) for entry in entries for knobs in entry["configs"]]
    return _distinct(knobs for knobs in clamped if fits(table, arch, op, knobs, traits))


def _distinct(configs: Iterable[Knobs]) -> list[Knobs]:
    return list({frozenset(knobs.items()): knobs for knobs in configs}.values())
