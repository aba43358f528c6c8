"""A run's times become config sets."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from autotune_configs.conditions import Condition
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigSet, ConfigTree
from tuner.families import SCHEMAS, clamped
from tuner.legality import largest
from tuner.results import RunResult, ShapeResult
from tuner.selection.coverage import coverage_of, exactly, group_of
from tuner.selection.held_out import CurvePoint, curve
from tuner.selection.losses import FAILED, configs_for, judged_loss, tabulate, usable_times
from tuner.selection.naming import set_name
from tuner.selection.questions import Questions
from tuner.selection.splitting import Leaf, ShapeGroup, grow

_LEAST_GAIN = 0.002  # beyond the noise, for a change to the tree to be worth a review

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    sets: tuple[ConfigSet, ...]  # what serves the run's shapes: new sets, and any of the tree's that were not beaten
    coverage: list[Condition]  # where the new sets replace earlier ones; empty when nothing changes
    held_out_speed: float | None
    curve: list[CurvePoint]


class _TunedGroup(NamedTuple):
    shapes: list[ShapeResult]
    coverage: Condition
    group: ShapeGroup


def select(run: RunResult, tree: ConfigTree, max_candidates: int) -> Selection:
    """Choose sets for a run's shapes. A group keeps the tree's present sets if the new ones are no better."""
    present = _present_sets(run, tree)
    tuned = [_tabulated(run, shapes, present) for shapes in _by_group(run.shapes)]
    tuned = [one for one in tuned if one.group.losses.configs]
    if not tuned:
        return Selection((), [], None, [])
    groups = [one.group for one in tuned]
    leaves = grow(groups, [np.ones(len(one.shapes), bool) for one in tuned], max_candidates)

    sets: list[ConfigSet] = []
    replaced = []
    for shapes, coverage, group in tuned:
        new = [_as_set(run, coverage, leaf) for leaf in leaves if leaf.group is group]
        old = [entry for entry in present if any(entry.covers(shape.problem) for shape in shapes)]
        if _still_good(run, shapes, old, new, max_candidates):
            sets += [entry for entry in old if entry not in sets]
        else:
            sets += new
            replaced.append(coverage)
    points = curve(groups, leaves, max_candidates)
    held_out_speed = next(point.held_out_speed for point in points if point.candidates == max_candidates)
    return Selection(tuple(sets), replaced, held_out_speed, points)


def _present_sets(run: RunResult, tree: ConfigTree) -> list[ConfigSet]:
    """The tree's sets with this run's evidence, GPU and Triton. No other set can stay in place of a new one."""
    file = tree.find(run.gpu.arch, run.op, "tuned", run.variant)
    claim = (run.evidence, run.gpu.name, run.triton)
    return [entry for entry in (file.sets if file else ()) if (entry.evidence, entry.gpu, entry.triton) == claim]


def _by_group(shapes: Sequence[ShapeResult]) -> list[list[ShapeResult]]:
    """The shapes with a usable time. They are sorted, so that the order of a workload's rows does not matter."""
    groups = defaultdict(list)
    for shape in sorted(shapes, key=lambda shape: shape.problem):
        if usable_times(shape):
            groups[set_name(SCHEMAS[shape.problem.op], group_of(shape.problem), {})].append(shape)
    return [groups[name] for name in sorted(groups)]


def _tabulated(run: RunResult, shapes: list[ShapeResult], present: list[ConfigSet]) -> _TunedGroup:
    problems = [shape.problem for shape in shapes]
    coverage = coverage_of(problems)
    return _TunedGroup(shapes, coverage, ShapeGroup(tabulate(run, shapes, coverage, present), Questions(problems)))


def _as_set(run: RunResult, coverage: Condition, leaf: Leaf) -> ConfigSet:
    schema, losses = SCHEMAS[run.op], leaf.group.losses
    regions = Regions(schema)
    tests: Condition = {}
    for test in leaf.tests:
        tests = regions.intersect(tests, test) or {}
    when = regions.intersect(coverage, tests) or {}

    columns = leaf.final_columns(leaf.budget)
    widest = largest(losses.problems[0], when)
    by_compiled = {clamped(losses.configs[column], widest, run.gpu.arch): losses.configs[column] for column in columns}

    exceptions: list[Condition] = []
    for row in leaf.rows:
        if losses.judged[row, columns].min() >= FAILED:
            problem = losses.problems[row]
            log.warning("%s keeps Inductor's list: none of its set's configs is known to work on it", problem)
            if exactly(problem) not in exceptions:
                exceptions.append(exactly(problem))
    return ConfigSet(
        name=set_name(schema, group_of(losses.problems[0]), tests),
        evidence=run.evidence,
        source=run.source,
        configs=tuple(sorted(by_compiled.values())),
        gpu=run.gpu.name,
        triton=run.triton,
        when=when,
        unless=exceptions,
    )


def _still_good(
    run: RunResult, shapes: list[ShapeResult], old: list[ConfigSet], new: list[ConfigSet], max_candidates: int
) -> bool:
    """Whether the tree's sets serve these shapes as well as the new ones would."""
    if not old or any(len(entry.configs) > max_candidates for entry in old):
        return False
    gains = []
    for shape in shapes:
        before, after = (configs_for(sets, shape.problem, run.gpu) for sets in (old, new))
        loss_before, loss_after = (judged_loss(run, shape, configs, before) for configs in (before, after))
        if loss_before >= FAILED > loss_after:
            return False
        gains.append(loss_before - loss_after)
    return float(np.average(gains, weights=[shape.count for shape in shapes])) < _LEAST_GAIN
