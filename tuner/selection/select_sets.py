"""A run's times become config sets."""

import functools
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autotune_configs.configs import clamped
from autotune_configs.lookup import Condition
from autotune_configs.problems import Problem
from autotune_configs.regions import intersect
from autotune_configs.sets import ConfigSet, ConfigTree
from tuner.results import RunResult, ShapeResult
from tuner.selection.classes import ShapeClass, ShapeGroup, grow
from tuner.selection.coverage import kind_of, reach_of, sizes_of
from tuner.selection.held_out import CurvePoint, curve
from tuner.selection.losses import FAILED, judged_loss, offered, tabulate, usable_times
from tuner.selection.naming import class_name
from tuner.selection.probes import largest
from tuner.selection.questions import Questions

_LEAST_GAIN = 0.002  # beyond the noise, for a change to the tree to be worth a review

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    sets: tuple[ConfigSet, ...]  # what serves the run's shapes: new sets, and any of the tree's that were not beaten
    reach: list[Condition]  # where the new sets replace earlier ones; empty when nothing changes
    held_out_speed: float | None
    curve: list[CurvePoint]


def select(run: RunResult, tree: ConfigTree, max_candidates: int) -> Selection:
    present = _present_sets(run, tree)
    kinds, reaches, groups = [], [], []
    for shapes in _by_kind(run.shapes):
        reach = reach_of([shape.problem for shape in shapes])
        losses = tabulate(run, shapes, reach, present)
        if losses.configs:
            kinds.append(ShapeGroup(losses, Questions(losses.problems)))
            reaches.append(reach)
            groups.append(shapes)
    if not kinds:
        return Selection((), [], None, [])
    classes = grow(kinds, [np.ones(len(shapes), bool) for shapes in groups], max_candidates)
    sets: list[ConfigSet] = []
    replaced = []
    for kind, reach, shapes in zip(kinds, reaches, groups, strict=True):
        new = [_as_set(run, reach, shape_class) for shape_class in classes if shape_class.kind is kind]
        old = [entry for entry in present if any(entry.covers(shape.problem) for shape in shapes)]
        if _still_good(run, shapes, old, new, max_candidates):
            sets += [entry for entry in old if entry not in sets]
        else:
            sets += new
            replaced.append(reach)
    points = curve(kinds, classes, max_candidates)
    held_out_speed = next(point.held_out_speed for point in points if point.candidates == max_candidates)
    return Selection(tuple(sets), replaced, held_out_speed, points)


def _present_sets(run: RunResult, tree: ConfigTree) -> list[ConfigSet]:
    """Only a set that claims what this run would claim can stay in its place."""
    file = tree.find(run.gpu.arch, run.op, "tuned", run.variant)
    claim = (run.evidence, run.gpu.name, run.triton)
    return [entry for entry in (file.sets if file else ()) if (entry.evidence, entry.gpu, entry.triton) == claim]


def _by_kind(shapes: Sequence[ShapeResult]) -> list[list[ShapeResult]]:
    """Sorted, so that the order of a workload's rows does not matter."""
    groups = defaultdict(list)
    for shape in sorted(shapes, key=lambda shape: shape.problem):
        if usable_times(shape):
            groups[class_name(kind_of(shape.problem), {})].append(shape)
    return [groups[name] for name in sorted(groups)]


def _as_set(run: RunResult, reach: Condition, shape_class: ShapeClass) -> ConfigSet:
    losses = shape_class.kind.losses
    tests: Condition = functools.reduce(lambda first, second: intersect(first, second) or {}, shape_class.tests, {})
    when = intersect(reach, tests) or {}
    columns = shape_class.choice(shape_class.budget)
    stranded = [losses.problems[row] for row in shape_class.rows if losses.judged[row, columns].min() >= FAILED]
    for problem in stranded:
        log.warning("%s keeps Inductor's list: none of its class's configs is known to work on it", problem)
    widest = largest(losses.problems[0], when)
    distinct = {clamped(losses.configs[column], widest, run.gpu.arch): losses.configs[column] for column in columns}
    return ConfigSet(
        name=class_name(kind_of(losses.problems[0]), tests),
        evidence=run.evidence,
        source=run.source,
        configs=tuple(sorted(distinct.values())),
        gpu=run.gpu.name,
        triton=run.triton,
        when=when,
        unless=list({str(box): box for box in map(_exactly, stranded)}.values()),
    )


def _exactly(problem: Problem) -> Condition:
    traits = problem.traits()
    sizes = {name: {"min": traits[name], "max": traits[name]} for name in sizes_of(problem.op, traits) if name != "mn"}
    return {name: [traits[name]] for name in ("dtype", "layout") if name in traits} | sizes


def _still_good(
    run: RunResult, shapes: list[ShapeResult], old: list[ConfigSet], new: list[ConfigSet], max_candidates: int
) -> bool:
    """Whether the tree's sets serve these shapes as well as the new ones would."""
    if not old or any(len(entry.configs) > max_candidates for entry in old):
        return False
    gains = []
    for shape in shapes:
        before, after = (offered(sets, shape.problem, run.gpu) for sets in (old, new))
        loss_before, loss_after = (judged_loss(run, shape, configs, before) for configs in (before, after))
        if loss_before >= FAILED > loss_after:
            return False
        gains.append(loss_before - loss_after)
    return float(np.average(gains, weights=[shape.count for shape in shapes])) < _LEAST_GAIN
