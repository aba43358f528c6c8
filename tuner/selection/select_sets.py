"""A run's times become config sets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from autotune_configs.conditions import Condition
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigSet, ConfigTree
from tuner.families import SCHEMAS
from tuner.results import RunResult, ShapeResult
from tuner.selection.boxes import joined
from tuner.selection.coverage import exactly, group_of, wide_box
from tuner.selection.drafts import Draft, templates_timed
from tuner.selection.harm import lacks_baseline, may_harm, surely_harms
from tuner.selection.held_out import AgainstStock, CurvePoint, against_stock, curve, hold_out
from tuner.selection.library import library_set, says_library, won_by_library
from tuner.selection.losses import FAILED, configs_for, covering_any, judged_loss, tabulate, usable_times
from tuner.selection.naming import set_name
from tuner.selection.plain import plain_sets
from tuner.selection.questions import Questions
from tuner.selection.reach import boxes_of
from tuner.selection.splitting import ShapeGroup, grow

_LEAST_GAIN = 0.002  # beyond the noise, for a change to the tree to be worth a review


@dataclass(frozen=True)
class Selection:
    sets: tuple[ConfigSet, ...] = ()  # what serves the run's shapes: new sets, and the tree's that were not beaten
    coverage: dict[Mode, list[Condition]] = field(default_factory=dict)  # where earlier sets give way; empty if nowhere
    held_out_speed: float | None = None
    curve: list[CurvePoint] = field(default_factory=list)
    against_stock: AgainstStock | None = None
    left_alone: dict[Problem, str] = field(default_factory=dict)  # tuned shapes that keep Inductor's list, and why


class _TunedGroup(NamedTuple):
    shapes: list[ShapeResult]
    group: ShapeGroup


def select(run: RunResult, tree: ConfigTree, max_candidates: int) -> Selection:
    """Choose sets for a run's shapes. A group keeps the tree's present sets if the new ones are no better."""
    present = _present_sets(run, tree)
    tuned = [_tabulated(run, shapes, present) for shapes in _by_group(run.shapes)]
    tuned = [one for one in tuned if one.group.losses.configs]
    if not tuned:
        return Selection()
    groups = [one.group for one in tuned]
    leaves = grow(groups, [np.ones(len(one.shapes), bool) for one in tuned], max_candidates)
    held_out = hold_out(groups, max_candidates)
    unseen = against_stock(groups, held_out)
    boxes = _boxes(run, [group.losses.problems for group in groups], unseen)

    sets: list[ConfigSet] = []
    coverage: dict[Mode, list[Condition]] = {MAX_AUTOTUNE: [], PLAIN: []}
    left_alone: dict[Problem, str] = {}
    for shapes, group in tuned:
        drafts = [Draft.of(run, shapes, leaf) for leaf in leaves if leaf.group is group]
        # A run whose sets go beyond its shapes has too many of those to list them one by one.
        for_library = [] if unseen and unseen.generalises else won_by_library(run, shapes, present)
        contested = [draft for draft in drafts if not set(draft.problems) <= set(for_library)]
        new = list(filter(None, (draft.as_set(boxes) for draft in contested)))
        new += [library_set(run, for_library)] if for_library else []
        old = covering_any(present, group.losses.problems, MAX_AUTOTUNE)
        if _still_good(run, shapes, old, new, max_candidates):
            sets += [entry for entry in old if entry not in sets]
        else:
            sets += new
            coverage[MAX_AUTOTUNE] += joined(box for draft in drafts for box in draft.own_boxes(boxes, draft.problems))
            harmed = {problem: why for draft in drafts for problem, why in draft.harmed.items()}
            left_alone |= {problem: why for problem, why in harmed.items() if problem not in for_library}
        if run.evidence == "measured":
            for_plain, replaced = plain_sets(run, shapes, present)
            sets += for_plain
            coverage[PLAIN] += replaced

    points = curve(leaves, held_out, max_candidates)
    held_out_speed = next(point.held_out_speed for point in points if point.candidates == max_candidates)
    changed = {mode: boxes for mode, boxes in coverage.items() if boxes}
    return Selection(tuple(sets), changed, held_out_speed, points, unseen, left_alone)


def _present_sets(run: RunResult, tree: ConfigTree) -> list[ConfigSet]:
    """The tree's sets with this run's evidence, GPU and Triton. No other set can stay in place of a new one."""
    file = tree.find(run.gpu.arch, run.op, "tuned", run.variant)
    claim = (run.evidence, run.gpu.name, run.triton)
    return [entry for entry in (file.sets if file else ()) if (entry.evidence, entry.gpu, entry.triton) == claim]


def _by_group(shapes: Sequence[ShapeResult]) -> list[list[ShapeResult]]:
    """The shapes that can be judged. They are sorted, so that the order of a workload's rows does not matter."""
    groups = defaultdict(list)
    for shape in sorted(shapes, key=lambda shape: shape.problem):
        if usable_times(shape) and not lacks_baseline(shape):
            groups[set_name(SCHEMAS[shape.problem.op], group_of(shape.problem), {})].append(shape)
    return [groups[name] for name in sorted(groups)]


def _tabulated(run: RunResult, shapes: list[ShapeResult], present: list[ConfigSet]) -> _TunedGroup:
    problems = [shape.problem for shape in shapes]
    return _TunedGroup(shapes, ShapeGroup(tabulate(run, shapes, wide_box(problems), present), Questions(problems)))


def _boxes(run: RunResult, groups: list[list[Problem]], unseen: AgainstStock | None) -> dict[Problem, Condition]:
    """The box that each shape speaks for. A predicted set only adds to Inductor's list, so it may go far."""
    if run.evidence == "measured":
        return boxes_of(groups, generalises=bool(unseen and unseen.generalises))
    boxes: dict[Problem, Condition] = {}
    for problems in groups:
        boxes |= dict.fromkeys(problems, wide_box(problems))
    return boxes


def _still_good(
    run: RunResult, shapes: list[ShapeResult], old: list[ConfigSet], new: list[ConfigSet], max_candidates: int
) -> bool:
    """Whether the tree's sets serve these shapes as well as the new ones would."""
    if not old or any(len(entry.configs) > max_candidates for entry in old):
        return False
    if not {name for entry in old for name in entry.templates}.issuperset(templates_timed(run, shapes)):
        return False
    gains = []
    for shape in shapes:
        if says_library(old, shape.problem) != says_library(new, shape.problem):
            return False
        if says_library(old, shape.problem):
            gains.append(0.0)
            continue
        before, after = (configs_for(sets, shape.problem, run.gpu) for sets in (old, new))
        if before and surely_harms(run, shape, before) and set(after) != set(before):
            return False
        loss_before, loss_after = (
            judged_loss(run, shape, configs or shape.stock, before) for configs in (before, after)
        )
        was_spared = any(exactly(shape.problem) in entry.unless for entry in old)
        is_newly_covered = bool(after) and not (before or was_spared or may_harm(run, shape, after))
        if is_newly_covered or loss_before >= FAILED > loss_after:
            return False
        gains.append(loss_before - loss_after)
    return float(np.average(gains, weights=[shape.count for shape in shapes])) < _LEAST_GAIN
