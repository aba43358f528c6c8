"""A selection takes its place in the tuner's own file, beside what earlier runs left there."""

import logging
from dataclasses import replace

from autotune_configs.lookup import Condition
from autotune_configs.regions import intersect, subtract, volume
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from tuner.results import RunResult
from tuner.selection.classes import MAX_CLASSES
from tuner.selection.naming import unique
from tuner.selection.select_sets import Selection

log = logging.getLogger(__name__)


def merge(tree: ConfigTree, run: RunResult, selection: Selection) -> ConfigTree:
    """The proposal: `tree` with only the tuned file of the run's arch, op and variant changed."""
    if not selection.reach:
        return tree
    file = tree.find(run.gpu.arch, run.op, "tuned", run.variant) or _new_file(tree, run)
    new = [entry for entry in selection.sets if any(not subtract(entry.when, [box]) for box in selection.reach)]
    remains = [(entry, _outside(entry, selection.reach) if _gives_way(entry, run) else entry) for entry in file.sets]
    sets = _without_scraps([(was, left) for was, left in remains if left], MAX_CLASSES - len(new))
    for entry in new:
        sets.append(replace(entry, name=unique(entry.name, [other.name for other in sets])))
    if sorted(sets, key=lambda entry: entry.name) == sorted(file.sets, key=lambda entry: entry.name):
        return tree
    return tree.with_file(replace(file, sets=tuple(sets)))


def _new_file(tree: ConfigTree, run: RunResult) -> ConfigFile:
    siblings = [file for file in tree if run.variant and file.variant == run.variant and file.workload]
    siblings.sort(key=lambda file: (file.op != run.op, not file.serves(run.gpu.arch)))
    return ConfigFile(run.gpu.arch, run.op, (), run.variant, "tuned", siblings[0].workload if siblings else None)


def _gives_way(entry: ConfigSet, run: RunResult) -> bool:
    """A measurement yields only to another on the same part."""
    return entry.evidence != "measured" or (run.evidence == "measured" and entry.gpu in (None, run.gpu.name))


def _outside(entry: ConfigSet, reach: list[Condition]) -> ConfigSet | None:
    """The set for the shapes that it keeps, said as simply as they allow."""
    holes = [box for box in reach if any(intersect(piece, box) for piece in subtract(entry.when, entry.unless))]
    if not holes:
        return entry
    pieces = subtract(entry.when, [*holes, *entry.unless])
    if len(pieces) <= 1:
        return replace(entry, when=pieces[0], unless=[]) if pieces else None
    earlier = [box for box in entry.unless if subtract(intersect(box, entry.when) or box, holes)]
    return replace(entry, unless=[*earlier, *(_as_exception(hole, entry.when) for hole in holes)])


def _as_exception(hole: Condition, when: Condition) -> Condition:
    """Without the tests that every shape of the set passes anyway."""
    return {name: test for name, test in hole.items() if subtract(when, [{name: test}])}


def _without_scraps(remains: list[tuple[ConfigSet, ConfigSet]], room: int) -> list[ConfigSet]:
    """Runs on similar shapes leave rims of the earlier classes. They go when the file is too long to review."""
    kept = {left.name: left for _, left in remains}
    shares = {left.name: _share_left(was, left) for was, left in remains if left is not was}
    scraps = [name for name in sorted(shares, key=shares.__getitem__) if shares[name] < 0.5]
    if dropped := scraps[: max(len(kept) - room, 0)]:
        log.info("dropped what little this run left of %d earlier sets, to keep the classes few", len(dropped))
    return [entry for name, entry in kept.items() if name not in dropped]


def _share_left(was: ConfigSet, left: ConfigSet) -> float:
    return sum(map(volume, subtract(left.when, left.unless))) / volume(was.when)
