"""Shapes on which the model can judge a set, for want of the ones that it was tuned on."""

import functools
import math
import random

from autotune_configs.conditions import Condition
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from autotune_configs.regions import Regions, ends
from autotune_configs.sets import ConfigSet
from roofline.estimator import Estimator
from roofline.gpus import Gpu
from tuner.families import OPS, estimator_for, family_of
from tuner.families.base import Op
from tuner.legality import probes

_TRIES_FOR_A_SHAPE = 40
_UNUSUAL = 64  # how far beyond the usual sizes the later tries look


@functools.cache
def shipped_estimator(gpu: Gpu, op_name: str) -> Estimator:
    return estimator_for(op_name, gpu)


def sample_shapes(op: Op, entry: ConfigSet, gpu: Gpu, count: int) -> list[Problem]:
    """Up to `count` shapes that the set covers, of usual sizes where it has those. Always the same ones."""
    draws = random.Random(0)
    boxes = Regions(op.schema).boxes_of(entry)
    if len(boxes) > count:
        boxes = draws.sample(boxes, count)
    seeds = [(seed, box) for box in boxes for seed in probes(op, box, gpu, entry.configs)]
    shapes: dict[Problem, None] = {}
    for attempt in range(count * _TRIES_FOR_A_SHAPE if seeds else 0):
        unusual = attempt > count * _TRIES_FOR_A_SHAPE // 2
        shape = _resized(*seeds[attempt % len(seeds)], draws, unusual)
        if entry.covers(shape) and can_run(shape, gpu):
            shapes[shape] = None
        if len(shapes) == count:
            break
    return list(shapes)


def can_run(problem: Problem, gpu: Gpu) -> bool:
    try:
        OPS[problem.op].model.check_problem(problem, gpu)
    except InputError:
        return False
    return True


def _resized(seed: Problem, when: Condition, draws: random.Random, unusual: bool) -> Problem:
    """The seed with each size drawn anew, from the usual ones that `when` allows."""
    shapes, schema = family_of(seed.op).shapes, OPS[seed.op].schema
    optional = [size.name for size in schema.sizes_of(seed) if size.optional]
    sizes = {}
    for name, (usual_least, usual_most) in shapes.usual_sizes(seed).items():
        if unusual:
            smallest = 2 if name in optional else 1  # at 1, the kernel would lose that dimension
            usual_least, usual_most = max(usual_least // _UNUSUAL, smallest), usual_most * _UNUSUAL
        least, most = ends(when.get(name, {}))
        low = min(max(usual_least, least), most)
        high = max(min(usual_most, most), least)
        sizes[name] = _power_of_two_between(low, high, draws)
    return shapes.resized(seed, sizes, when)


def _power_of_two_between(low: int, high: int, draws: random.Random) -> int:
    """A random one, or `high` where there is none."""
    least_power = math.ceil(math.log2(low))
    return min(1 << draws.randint(least_power, max(least_power, int(math.log2(high)))), high)
