"""Shapes on which the model can judge a set, for want of the ones that it was tuned on."""

import functools
import math
import random

from msgspec.structs import replace

from autotune_configs.errors import InputError
from autotune_configs.lookup import Condition
from autotune_configs.problems import GemmProblem, Problem
from autotune_configs.regions import ends
from autotune_configs.sets import ConfigSet
from roofline.calibration import choose_calibration
from roofline.estimator import Estimator
from roofline.gpus import Gpu
from tuner.ops import OPS, Op
from tuner.selection.probes import set_probes

_TRIES_FOR_A_SHAPE = 40
_USUAL_SIZES = {
    "gemm": {"m": (1, 16384), "n": (64, 32768), "k": (64, 16384)},
    "bmm": {"m": (16, 4096), "n": (16, 4096), "k": (32, 4096), "batch": (2, 256)},
    "pointwise": {"x": (1 << 14, 1 << 26)},
    "tiled": {"x": (32, 4096), "y": (32, 4096), "z": (4, 64)},
    "reduction": {"x": (16, 1 << 16), "r": (256, 1 << 15)},
    "persistent_reduction": {"x": (256, 1 << 18), "r": (8, 1024)},
}


@functools.cache
def estimator_for(gpu: Gpu, op_name: str) -> Estimator:
    return Estimator(OPS[op_name].model, gpu, choose_calibration(gpu, op_name, None))


def sample_shapes(op: Op, entry: ConfigSet, gpu: Gpu, count: int) -> list[Problem]:
    """Up to `count` shapes of the set's class, of usual sizes where it has those. Always the same ones."""
    seeds = set_probes(op, entry, gpu)
    draws = random.Random(0)
    shapes: dict[Problem, None] = {}
    for attempt in range(count * _TRIES_FOR_A_SHAPE if seeds else 0):
        unusual = attempt > count * _TRIES_FOR_A_SHAPE // 2
        shape = _resized(seeds[attempt % len(seeds)], entry.when, draws, unusual)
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
    usual = _USUAL_SIZES.get(seed.op, _USUAL_SIZES["gemm"])
    if not isinstance(seed, GemmProblem) and seed.y > 1:
        usual = usual | {name: span for name, span in _USUAL_SIZES["tiled"].items() if getattr(seed, name) > 1}
    sizes = {}
    for name, (least, most) in usual.items():
        low, high = ends(when.get(name, {}))
        if unusual:
            least, most = max(least // 64, 1 if name not in "yz" else 2), most * 64
        low, high = min(max(least, low), high), max(min(most, high), low)
        size = 1 << draws.randint(math.ceil(math.log2(low)), max(math.ceil(math.log2(low)), int(math.log2(high))))
        size = min(size, high)
        sizes[name] = size - (size % 16 == 0) if when.get(f"{name}_aligned") is False else size
    return replace(seed, **sizes)
