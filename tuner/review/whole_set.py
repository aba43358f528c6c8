"""Shapes from the whole of what a changed set covers, and not only from where it was recorded."""

import itertools
import math
import random
from collections.abc import Iterator

from autotune_configs.conditions import Condition, matches
from autotune_configs.problems import Problem
from autotune_configs.regions import Regions, ends
from autotune_configs.sets import ConfigSet
from autotune_configs.traits import Choice, Flag
from roofline.gpus import Gpu
from tuner.families import family_of
from tuner.families.base import Op
from tuner.legality import probes
from tuner.review.changes import SetChange, unordered
from tuner.review.samples import can_run

_MOST_FOR_A_BOX = 40
_TRIES_FOR_A_SHAPE = 30
_ALIGNMENT = 16  # nearly every size of a real model is a multiple of it

_Ranges = dict[str, tuple[int, int]]


def changed_boxes(op: Op, change: SetChange) -> list[tuple[ConfigSet, Condition]]:
    """The boxes, before and after, in which a change may alter what is offered; each with its version of the set."""
    regions = Regions(op.schema)
    old = [(change.old, box) for box in regions.boxes_of(change.old)] if change.old else []
    new = [(change.new, box) for box in regions.boxes_of(change.new)] if change.new else []
    old_keys, new_keys = ({unordered(box) for _, box in side} for side in (old, new))
    gone = [(entry, box) for entry, box in old if unordered(box) not in new_keys]
    keeps_configs = all(config.status == "kept" for config in change.configs)
    if keeps_configs and change.fields.keys() <= {"name", "source", "note", "when", "within"}:
        return gone + [(entry, box) for entry, box in new if unordered(box) not in old_keys]
    if "unless" in change.fields or "mode" in change.fields:
        return old + new
    return gone + new


def shapes_across(op: Op, entry: ConfigSet, box: Condition, gpu: Gpu, count: int) -> list[Problem]:
    """Up to `count` shapes of a set within one box: its corners and its inside by turns. Always the same ones."""
    count, family = min(count, _MOST_FOR_A_BOX), family_of(op.name)
    draws = random.Random(repr(box))
    sources = []
    points_in: dict[str, Iterator[dict[str, int]]] = {}  # shared between seeds, so that no corner is drawn twice
    for kind in _kinds(op, box)[:count]:
        for seed in probes(op, kind, gpu, entry.configs):
            ranges = _ranges(seed, box)
            sources.append((seed, kind, points_in.setdefault(repr(ranges), _points(ranges, draws))))
    shapes: dict[Problem, None] = {}
    for seed, kind, points in itertools.islice(itertools.cycle(sources), count * _TRIES_FOR_A_SHAPE):
        shape = family.shapes.resized(seed, next(points), kind)
        traits = shape.traits()
        is_covered = shape not in shapes and matches(box, traits) and entry.covers_traits(traits)
        if is_covered and can_run(shape, gpu) and not family.autotuning.why_not_offered(shape, gpu, entry.configs):
            shapes[shape] = None
        if len(shapes) == count:
            break
    return list(shapes)


def _kinds(op: Op, box: Condition) -> list[Condition]:
    """The box, for its usual shapes; then narrowed to each layout, alignment or the like that it leaves open."""
    kinds = [box]
    for trait in op.schema.traits:
        if isinstance(trait, Choice) and trait.name != "dtype":  # a probe is made for each dtype anyway
            values = box.get(trait.name, trait.values) if trait.role == "split" else box.get(trait.name, ())
            kinds += [box | {trait.name: [value]} for value in values if len(values) > 1]
        elif isinstance(trait, Flag) and trait.role == "split" and trait.name not in box:
            kinds.append(box | {trait.name: False})
    return kinds


def _ranges(seed: Problem, box: Condition) -> _Ranges:
    """The least and the largest value of each size. Where the box is open, the usual sizes end it."""
    ranges = {}
    for name, (usual_least, usual_most) in family_of(seed.op).shapes.usual_sizes(seed).items():
        test = box.get(name, {})
        least, most = ends(test)
        if "min" not in test:
            least = min(usual_least, most)
        if "max" not in test:
            most = max(usual_most, 2 * least)
        ranges[name] = least, most
    return ranges


def _points(ranges: _Ranges, draws: random.Random) -> Iterator[dict[str, int]]:
    """Sizes without end: a corner and a point inside by turns, and once the corners are spent only the inside."""
    corners = list(itertools.product(*ranges.values()))
    draws.shuffle(corners)
    while True:
        if corners:
            yield _aligned(corners.pop(), ranges)
        inside = [round(math.exp(draws.uniform(math.log(least), math.log(most)))) for least, most in ranges.values()]
        yield _aligned(tuple(inside), ranges)


def _aligned(sizes: tuple[int, ...], ranges: _Ranges) -> dict[str, int]:
    """Each size as the next multiple of 16 that its range holds. A size under 16 stays."""
    aligned = {}
    for size, (name, (least, most)) in zip(sizes, ranges.items(), strict=True):
        below = size // _ALIGNMENT * _ALIGNMENT
        options = [option for option in (below, below + _ALIGNMENT) if least <= option <= most]
        aligned[name] = options[0] if options and size >= _ALIGNMENT else size
    return aligned
