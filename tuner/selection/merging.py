"""A selection takes its place in the tuner's own file, beside what earlier runs left there."""

import logging
from dataclasses import replace
from typing import NamedTuple

from autotune_configs.conditions import Condition
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from tuner.families import SCHEMAS
from tuner.results import RunResult
from tuner.selection.naming import unique
from tuner.selection.select_sets import Selection
from tuner.selection.splitting import MAX_SETS

log = logging.getLogger(__name__)


class _Remnant(NamedTuple):
    """An earlier set, and the same set without the shapes that the new run takes over."""

    before: ConfigSet
    after: ConfigSet


def merge(tree: ConfigTree, run: RunResult, selection: Selection) -> ConfigTree:
    """The proposal: `tree` with only the tuned file of the run's arch, op and variant changed."""
    if not selection.coverage:
        return tree
    regions = Regions(SCHEMAS[run.op])
    file = tree.find(run.gpu.arch, run.op, "tuned", run.variant) or _new_file(tree, run)
    new = [entry for entry in selection.sets if any(regions.contains(box, entry.when) for box in selection.coverage)]
    remnants = []
    for entry in file.sets:
        left = _outside(entry, selection.coverage, regions) if _gives_way(entry, run) else entry
        if left:
            remnants.append(_Remnant(entry, left))
    sets = _without_scraps(remnants, MAX_SETS - len(new), regions)
    for entry in new:
        sets.append(replace(entry, name=unique(entry.name, [other.name for other in sets])))
    if sorted(sets, key=lambda entry: entry.name) == sorted(file.sets, key=lambda entry: entry.name):
        return tree
    return tree.with_file(replace(file, sets=tuple(sets)))


def _new_file(tree: ConfigTree, run: RunResult) -> ConfigFile:
    """An empty tuned file. That of a variant takes the workload of the most similar file of the variant."""
    siblings = [file for file in tree if run.variant and file.variant == run.variant and file.workload]
    siblings.sort(key=lambda file: (file.op != run.op, not file.serves(run.gpu.arch)))
    return ConfigFile(run.gpu.arch, run.op, (), run.variant, "tuned", siblings[0].workload if siblings else None)


def _gives_way(entry: ConfigSet, run: RunResult) -> bool:
    """Whether the run may replace a set. A measured one yields only to a measurement on the same GPU."""
    return entry.evidence != "measured" or (run.evidence == "measured" and entry.gpu in (None, run.gpu.name))


def _outside(entry: ConfigSet, coverage: list[Condition], regions: Regions) -> ConfigSet | None:
    """The set without the shapes in `coverage`: a narrower `when` if one box holds the rest, or else `unless`."""
    covered_now = regions.subtract(entry.when, entry.unless)
    holes = [box for box in coverage if any(regions.intersect(piece, box) is not None for piece in covered_now)]
    if not holes:
        return entry
    pieces = regions.subtract(entry.when, [*holes, *entry.unless])
    if not pieces:
        return None
    if len(pieces) == 1:
        return replace(entry, when=pieces[0], unless=[])
    still_needed = [box for box in entry.unless if regions.subtract(regions.intersect(box, entry.when) or box, holes)]
    return replace(entry, unless=[*still_needed, *(_as_exception(hole, entry.when, regions) for hole in holes)])


def _as_exception(hole: Condition, when: Condition, regions: Regions) -> Condition:
    """The hole without the tests that every shape of the set passes anyway."""
    return {name: test for name, test in hole.items() if not regions.contains({name: test}, when)}


def _without_scraps(remnants: list[_Remnant], room: int, regions: Regions) -> list[ConfigSet]:
    """Drop the smallest remnants of earlier sets while there are more than `room`, to keep the file reviewable."""
    shares_left = {}
    for before, after in remnants:
        if after is not before:
            pieces = regions.subtract(after.when, after.unless)
            shares_left[after.name] = sum(map(regions.volume, pieces)) / regions.volume(before.when)
    scraps = [name for name in sorted(shares_left, key=shares_left.__getitem__) if shares_left[name] < 0.5]
    dropped = scraps[: max(len(remnants) - room, 0)]
    if dropped:
        log.info("earlier sets removed, as the new ones cover most of their shapes: %d", len(dropped))
    return [remnant.after for remnant in remnants if remnant.after.name not in dropped]
