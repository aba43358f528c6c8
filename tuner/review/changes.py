"""What differs between two config trees, whatever the order of their files, sets and configs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import asdict, dataclass
from typing import Literal, TypeVar

from msgspec.structs import astuple

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree

Status = Literal["added", "removed", "changed", "kept"]
T = TypeVar("T")
_Place = tuple[str, str, str, bool]  # arch, variant, op, and whether it is the stock list
_Filed = tuple[ConfigFile, ConfigSet]

_TEXT_FIELDS = ("name", "evidence", "gpu", "triton", "source", "note", "mode")


@dataclass(frozen=True)
class ConfigChange:
    """One config of a changed set, in the old tree and in the new."""

    config: Config  # the new one, unless it is gone
    old: Config | None
    new: Config | None

    @property
    def status(self) -> Status:
        return _status(self.old, self.new, self.old == self.new)


@dataclass(frozen=True, eq=False)
class SetChange:
    """One config set, in the old tree and in the new."""

    file: ConfigFile  # the new one, where the set is still there
    entry: ConfigSet  # likewise
    old: ConfigSet | None
    new: ConfigSet | None
    configs: list[ConfigChange]
    fields: dict[str, tuple[object, object]]  # the set's other keys that differ, with the old and the new value

    @property
    def status(self) -> Status:
        return _status(self.old, self.new, not self.fields and all(c.status == "kept" for c in self.configs))

    @property
    def is_stock(self) -> bool:
        return _is_stock(self.file)


def set_changes(old: ConfigTree, new: ConfigTree) -> list[SetChange]:
    """The sets that differ, by arch, variant and op. A set is known by its name or its shapes, so it can be renamed."""
    before, after = _by_place(old), _by_place(new)
    keys: list[Callable[[_Filed], Hashable]] = [
        lambda pair: (pair[1].name, _shapes(pair[1]), frozenset(pair[1].configs)),
        lambda pair: (pair[1].name, _shapes(pair[1])),
        lambda pair: (_shapes(pair[1]), pair[1].evidence, pair[1].gpu, pair[1].mode),
        lambda pair: pair[1].name,
    ]
    changes = []
    for place in sorted(before.keys() | after.keys()):
        found = [_set_change(was, now) for was, now in _paired(before[place], after[place], keys)]
        changes += sorted((change for change in found if change.status != "kept"), key=lambda c: c.entry.name)
    return changes


def _is_stock(file: ConfigFile) -> bool:
    return file.role == "stock" and not file.variant


def _status(old: object, new: object, same: bool) -> Status:
    if old is None:
        return "added"
    if new is None:
        return "removed"
    return "kept" if same else "changed"


def _by_place(tree: ConfigTree) -> dict[_Place, list[_Filed]]:
    places: dict[_Place, list[_Filed]] = defaultdict(list)
    for file in tree:
        places[file.arch, file.variant or "", file.op, _is_stock(file)] += [(file, entry) for entry in file.sets]
    return places


def _shapes(entry: ConfigSet) -> Hashable:
    return unordered(entry.when), frozenset(map(unordered, entry.within)), frozenset(map(unordered, entry.unless))


def unordered(condition: Condition) -> Hashable:
    """A condition as a value that ignores the order of its tests and lists."""
    tests: dict[str, Hashable] = {}
    for name, test in condition.items():
        if isinstance(test, dict):
            tests[name] = frozenset(test.items())
        elif isinstance(test, bool):
            tests[name] = test
        else:
            tests[name] = frozenset(test)
    return frozenset(tests.items())


def _paired(old: list[T], new: list[T], keys: list[Callable[[T], Hashable]]) -> Iterator[tuple[T | None, T | None]]:
    """Pair old items with new ones. Each key in turn pairs what the stricter ones before it left over."""
    for key in keys:
        waiting = defaultdict(list)
        for item in old:
            waiting[key(item)].append(item)
        unmatched = []
        for item in new:
            if waiting[key(item)]:
                yield waiting[key(item)].pop(0), item
            else:
                unmatched.append(item)
        old, new = [item for items in waiting.values() for item in items], unmatched
    yield from ((item, None) for item in old)
    yield from ((None, item) for item in new)


def _set_change(was: _Filed | None, now: _Filed | None) -> SetChange:
    old = was[1] if was else None
    new = now[1] if now else None
    latest = now or was
    assert latest
    fields = _changed_fields(old, new) if old and new else {}
    return SetChange(*latest, old, new, _config_changes(old, new), fields)


def _changed_fields(old: ConfigSet, new: ConfigSet) -> dict[str, tuple[object, object]]:
    differing = [name for name in _TEXT_FIELDS if getattr(old, name) != getattr(new, name)]
    if unordered(old.when) != unordered(new.when):
        differing.append("when")
    for name in ("within", "unless"):
        if set(map(unordered, getattr(old, name))) != set(map(unordered, getattr(new, name))):
            differing.append(name)
    fields = {name: (getattr(old, name), getattr(new, name)) for name in differing}
    if stated_times(old) != stated_times(new):
        fields["times"] = stated_times(old), stated_times(new)
    if set(old.templates) != set(new.templates):
        fields["templates"] = ", ".join(old.templates) or None, ", ".join(new.templates) or None
    if set(old.transfers) != set(new.transfers):
        fields["transfers"] = list(map(asdict, old.transfers)), list(map(asdict, new.transfers))
    return fields


def stated_times(entry: ConfigSet) -> dict[str, object] | None:
    """What a set says of its times. The seal is left out, as it follows from the rest of the set."""
    if entry.times is None:
        return None
    return {name: value for name, value in asdict(entry.times).items() if value and name not in ("data", "seal")}


def _config_changes(old: ConfigSet | None, new: ConfigSet | None) -> list[ConfigChange]:
    """Every config of either side. One that keeps its tile has been changed, not replaced."""
    before = sorted(set(old.configs)) if old else []
    after = sorted(set(new.configs)) if new else []
    changes = []
    for was, now in _paired(before, after, [astuple, Config.tile]):
        latest = now or was
        assert latest
        changes.append(ConfigChange(latest, was, now))
    return sorted(changes, key=lambda change: change.config)
