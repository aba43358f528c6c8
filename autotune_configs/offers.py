"""What Inductor is offered for a shape on a machine.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple

from autotune_configs.conditions import Knobs, Traits, covers
from autotune_configs.origins import Entry, Machine, trusted_groups
from autotune_configs.targets import vendor_of

Mode = Literal["plain", "max-autotune"]  # of `torch.compile`; plain is its default mode
PLAIN: Mode = "plain"
MAX_AUTOTUNE: Mode = "max-autotune"
MODES = (PLAIN, MAX_AUTOTUNE)
USUAL_TEMPLATE = ""  # an op's only template, or the one that needs no setting; the others have names


class Rules(ABC):
    """What the table must know about one family of kernels. It works on plain dicts, as the table has no types."""

    OPS: ClassVar[tuple[str, ...]]
    TEMPLATES: ClassVar[tuple[str, ...]] = ()  # those that compete with the usual one

    @abstractmethod
    def traits(self, op: str, dtype: str, **shape: Any) -> Traits:
        """The traits of a shape given as the keywords of the table's `candidates`."""

    @abstractmethod
    def clamp(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
        """Shrink a config to the shape, as Inductor shrinks its own, and lower the knobs that this makes illegal."""

    @abstractmethod
    def fits(self, arch: str, op: str, knobs: Knobs, traits: Traits, shared_bytes: float) -> bool:
        """Whether a clamped config may run with this much shared memory. False only when it is sure to fail.

        Where `traits` has a `triton`, that version is meant, and None means the newest. Without it, any is.
        """

    def template_of(self, knobs: Knobs) -> str:
        """Which of the templates that compete for an op a config is for."""
        return USUAL_TEMPLATE

    def takes(self, arch: str, op: str, template: str, traits: Traits) -> bool:
        """Whether Inductor uses a template for a shape, with any setting that it needs switched on."""
        return True

    def stock_list_of(self, op: str) -> str | None:
        """The op whose stock file holds Inductor's whole list for this op. None where Inductor computes the list."""
        return op

    def with_other_templates(self, arch: str, op: str, usual: list[Knobs], traits: Traits) -> list[Knobs]:
        """All of Inductor's own list under its default settings, given the usual template's part of it."""
        return usual

    def as_inductor_lists(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs | None:
        """What Inductor compiles for an entry of its own list. None if it drops the entry for this shape."""
        return self.clamp(arch, op, knobs, traits)

    def backends_setting(self, op: str) -> str:
        """For an op with a library: the setting of Inductor's that says whether max-autotune may choose that."""
        return "max_autotune_gemm_backends"


class Table(NamedTuple):
    sets: dict[tuple[str, str, str | None], list[Entry]]  # by arch or vendor, op and variant
    stock: dict[tuple[str, str], list[Knobs]]  # Inductor's lists as its source has them, by vendor and op
    shared_bytes: dict[str, int]  # the most that a block may have, by arch
    rules: Mapping[str, Rules]  # by op


class Offer(NamedTuple):
    configs: list[Knobs]
    replaces: bool  # Inductor's own list; otherwise the configs are added to it
    templates: frozenset[str] = frozenset()  # the other templates whose lists it then replaces as well

    def replaces_list_of(self, template: str) -> bool:
        return self.replaces and (template == USUAL_TEMPLATE or template in self.templates)

    def among(self, templates: Collection[str], rules: Rules) -> "Offer":
        """What is left where Inductor uses only these templates.

        A set was measured whole. If the user's torch or settings lack one of its templates, the rest is only added.
        """
        usable = [knobs for knobs in self.configs if rules.template_of(knobs) in templates]
        missing = {rules.template_of(knobs) for knobs in self.configs}.difference(templates)
        is_broken_up = not missing.isdisjoint(self.templates) or (missing and not usable)
        if is_broken_up or not any(map(self.replaces_list_of, templates)):
            return Offer(usable, replaces=False)
        return self._replace(configs=usable)

    @property
    def is_library(self) -> bool:
        """Whether the library is left as the only choice."""
        return self.replaces and not self.configs


def offer(
    table: Table,
    machine: Machine,
    op: str,
    traits: Traits,
    variant: str | None,
    symbolic: bool,
    mode: Mode = MAX_AUTOTUNE,
) -> Offer:
    """The table's configs for a shape."""
    entries, replaces = offered_sets(table, machine, op, traits, variant, symbolic, mode)
    return offer_of(table, machine.arch, op, traits, entries, replaces)


def offer_of(table: Table, arch: str, op: str, traits: Traits, entries: list[Entry], replaces: bool) -> Offer:
    """The sets' offer. A measured set was measured against the templates that it names, and those of its configs."""
    templates: set[str] = set()
    for entry in _measured(entries):
        templates.update(entry.get("templates", ()), map(table.rules[op].template_of, entry.get("configs", ())))
    return Offer(runnable(table, arch, op, traits, entries), replaces, frozenset(templates - {USUAL_TEMPLATE}))


def offered_sets(
    table: Table, machine: Machine, op: str, traits: Traits, variant: str | None, symbolic: bool, mode: Mode
) -> tuple[list[Entry], bool]:
    """The sets that a shape gets, and whether they replace Inductor's configs. For symbolic sizes none does.

    A set without configs says that the library wins. It goes before the other measured sets of its origin.
    """
    base = _covering(table, machine.arch, op, traits, None, mode)
    base = base if machine.has_library else _with_configs(base)
    overlay = _with_configs(_covering(table, machine.arch, op, traits, variant, mode)) if variant else []
    unmeasured = [entry for entry in base if entry["evidence"] != "measured"]
    rivals = list(trusted_groups(machine, _measured(base)))
    if mode == PLAIN and machine.unmeasured:
        # Measured sets go before the rest. Among equals the variant's go first, since the user asked for it.
        rivals = [*trusted_groups(machine, _measured(overlay)), *rivals, overlay, unmeasured]
    for entries in [] if symbolic else rivals:
        if for_library := [entry for entry in entries if "configs" not in entry]:
            return for_library + unmeasured + overlay, True
        if runnable(table, machine.arch, op, traits, entries):
            return (entries if mode == PLAIN else entries + unmeasured + overlay), True
    # Nothing is ever added in plain compile, where a second config would start a benchmark.
    return ([] if mode == PLAIN else _with_configs(base) + overlay), False


def tried(
    table: Table,
    machine: Machine,
    op: str,
    traits: Traits,
    variant: str | None,
    mode: Mode = MAX_AUTOTUNE,
    template: str = USUAL_TEMPLATE,
) -> list[Knobs]:
    """All that Inductor tries of one template: what is left of max-autotune's own list, then the table's configs.

    That template is taken to be on, beside those that are by default.
    """
    rules = table.rules[op]
    of_others = rules.with_other_templates(machine.arch, op, [], traits)
    in_use = {USUAL_TEMPLATE, template, *map(rules.template_of, of_others)}
    ours = offer(table, machine, op, traits, variant, symbolic=False, mode=mode).among(in_use, rules)
    keeps_stock = mode != PLAIN and not ours.replaces_list_of(template)
    stock = stock_list(table, machine.arch, op, traits) + of_others if keeps_stock else []
    here = {**traits, "triton": machine.triton}
    listed = [knobs for knobs in stock if fits(table, machine.arch, op, knobs, here)] + ours.configs
    return _distinct(knobs for knobs in listed if rules.template_of(knobs) == template)


def stock_list(table: Table, arch: str, op: str, traits: Traits) -> list[Knobs]:
    """Inductor's own list as it compiles for a shape. It is empty for ops whose list Inductor computes."""
    rules = table.rules[op]
    owner = rules.stock_list_of(op)
    listed = table.stock.get((vendor_of(arch), owner), []) if owner else []
    compiled = (rules.as_inductor_lists(arch, op, knobs, traits) for knobs in listed)
    return _distinct(knobs for knobs in compiled if knobs)


def fits(table: Table, arch: str, op: str, knobs: Knobs, traits: Traits) -> bool:
    return table.rules[op].fits(arch, op, knobs, traits, table.shared_bytes.get(arch, math.inf))


def runnable(table: Table, arch: str, op: str, traits: Traits, entries: list[Entry]) -> list[Knobs]:
    """The sets' configs, clamped to the shape, without those that are sure to fail."""
    listed = [knobs for entry in _with_configs(entries) for knobs in entry["configs"]]
    clamped = [table.rules[op].clamp(arch, op, knobs, traits) for knobs in listed]
    return _distinct(knobs for knobs in clamped if fits(table, arch, op, knobs, traits))


def _covering(table: Table, arch: str, op: str, traits: Traits, variant: str | None, mode: Mode) -> list[Entry]:
    entries = [*table.sets.get((vendor_of(arch), op, variant), []), *table.sets.get((arch, op, variant), [])]
    return [entry for entry in entries if entry.get("mode", MAX_AUTOTUNE) == mode and _covers(entry, traits)]


def _covers(entry: Entry, traits: Traits) -> bool:
    return covers(entry.get("when", {}), entry.get("within", []), entry.get("unless", []), traits)


def _with_configs(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if "configs" in entry]


def _measured(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry["evidence"] == "measured"]


def _distinct(configs: Iterable[Knobs]) -> list[Knobs]:
    return list({frozenset(knobs.items()): knobs for knobs in configs}.values())
