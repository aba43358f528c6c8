"""A selection takes its place in the tuner's own file, beside what earlier runs left there."""

import logging
from dataclasses import replace
from typing import NamedTuple

from autotune_configs.conditions import Condition
from autotune_configs.regions import Regions
from autotune_configs.schema import OpSchema
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from autotune_configs.times import is_sealed, sealed
from autotune_configs.traits import Choice
from tuner.families import SCHEMAS
from tuner.results import RunResult
from tuner.selection.boxes import beyond, joined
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
    remnants = []
    for entry in file.sets:
        taken_over = selection.coverage.get(entry.mode, []) if _gives_way(entry, run) else []
        taken_over = [box for box in taken_over if _is_of_same_kind(box, entry, SCHEMAS[run.op])]
        if left := _outside(entry, taken_over, regions):
            remnants.append(_Remnant(entry, sealed(left) if left is not entry and is_sealed(entry) else left))
    new = [entry for entry in selection.sets if _touching(entry, selection.coverage.get(entry.mode, []), regions)]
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
    """Whether the run may replace a set. A measured one yields only to a measurement on the same GPU.

    One that passed a transfer test serves other machines too, so a run with another Triton leaves it for them.
    """
    if entry.evidence != "measured":
        return True
    serves_others = entry.transfers and run.triton not in (None, entry.triton)
    return run.evidence == "measured" and entry.gpu in (None, run.gpu.name) and not serves_others


def _is_of_same_kind(box: Condition, entry: ConfigSet, schema: OpSchema) -> bool:
    """A group that few shapes have, such as block-wise scales, is named only by its own sets and boxes."""
    rare = [trait.name for trait in schema.traits if isinstance(trait, Choice) and trait.is_rare]
    return all((name in box) == (name in entry.when) for name in rare)


def _touching(entry: ConfigSet, boxes: list[Condition], regions: Regions) -> list[Condition]:
    """The boxes that hold some shape of the set."""
    near = [box for box in boxes if regions.intersect(box, entry.when) is not None]
    return [box for box in near if regions.covered_by(replace(entry, when=regions.intersect(box, entry.when) or {}))]


def _outside(entry: ConfigSet, coverage: list[Condition], regions: Regions) -> ConfigSet | None:
    """The set without the shapes in `coverage`: with fewer boxes, a narrower `when`, or else more under `unless`."""
    holes = _touching(entry, coverage, regions)
    if not holes:
        return entry
    if entry.within:
        kept = [box for box in entry.within if _is_left(entry, box, holes, regions)]
        if not kept:
            return None
        entry = replace(entry, within=kept)
        holes = _touching(entry, holes, regions)
    pieces = regions.covered_by(replace(entry, unless=[*holes, *entry.unless]))
    if not pieces:
        return None
    if len(pieces) == 1:
        return replace(entry, when=pieces[0], within=[], unless=[])
    still_needed = [box for box in entry.unless if regions.subtract(regions.intersect(box, entry.when) or box, holes)]
    return replace(entry, unless=[*still_needed, *joined(beyond(hole, entry.when, regions) for hole in holes)])


def _is_left(entry: ConfigSet, box: Condition, holes: list[Condition], regions: Regions) -> bool:
    """Whether the set keeps any shape of one of its boxes."""
    return bool(regions.covered_by(replace(entry, within=[box], unless=[*holes, *entry.unless])))


def _without_scraps(remnants: list[_Remnant], room: int, regions: Regions) -> list[ConfigSet]:
    """Drop the smallest remnants of predicted sets while there are more than `room`, to keep the file reviewable.

    A prediction can be made again. A measurement cannot, so whatever is left of a measured set stays.
    """
    shares_left = {}
    for before, after in remnants:
        if after is not before and after.evidence == "predicted" and len(remnants) > room:
            shares_left[after.name] = sum(map(regions.volume, regions.covered_by(after))) / regions.volume(before.when)
    scraps = [name for name in sorted(shares_left, key=shares_left.__getitem__) if shares_left[name] < 0.5]
    dropped = scraps[: max(len(remnants) - room, 0)]
    if dropped:
        log.info("predicted sets removed, as the new ones cover most of their shapes: %s", ", ".join(dropped))
    return [remnant.after for remnant in remnants if remnant.after.name not in dropped]
