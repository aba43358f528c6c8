"""Our search against Inductor's coordinate descent, on a recording of full sweeps."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.pruning import prune
from tuner.evaluation.scores import geomean
from tuner.evaluation.timed_shapes import TimedShapes
from tuner.families import OPS
from tuner.formats import markdown
from tuner.recording import RecordedShape
from tuner.results import FAILED_SLOWDOWN
from tuner.search import Searcher

_SWEPT = 0.9  # of the configs that a search may try; a few have no time that counts
_AS_FAST = 0.99  # nearer than this is noise

Outcome = tuple[float, int]  # a kernel's best time, and the timings spent to find it


def swept_with_descent(recording: TimedShapes) -> dict[Problem, RecordedShape]:
    """The kernels that have a full sweep, and a descent with its count of timings."""
    found = {}
    for timed in recording.shapes:
        shape = recording.whole.shapes[timed.problem]
        end = shape.baseline.descended
        if end is None or not shape.baseline.descent_timings or shape.times_us.get(end, math.inf) == math.inf:
            continue
        space = recording.model.space(timed.problem, recording.gpu)
        pruned = prune(space, timed.problem, Estimator(recording.model, recording.gpu))
        searchable = space.take(np.flatnonzero(pruned.sensible))
        if sum(config in shape.times_us for config in searchable) >= _SWEPT * len(searchable):
            found[timed.problem] = shape
    return found


def descent_table(recording: TimedShapes, seed: int) -> str:
    shapes = swept_with_descent(recording)
    if not shapes:
        raise InputError("no kernel has a full sweep beside coordinate descent; `inductor-tuner record` takes those")
    descent = [(_descent_us(shape), _all_timings(shape)) for shape in shapes.values()]
    methods = {
        "max-autotune: its list, then descent": descent,
        "Ours, from half of those timings": _searched(recording, shapes, _all_timings, seed),
        "Ours, from half of the descent's own": _searched(recording, shapes, _descent_timings, seed),
        "The full sweep": [(min(shape.times_us.values()), len(shape.times_us)) for shape in shapes.values()],
    }
    header = ["Method", "Timings", "Speed against descent", "Worst kernel", "Kernels at least as fast"]
    rows = [[name, *_figures(outcomes, descent)] for name, outcomes in methods.items()]
    return markdown.table(header, rows, numeric=header[1:])


def _descent_us(shape: RecordedShape) -> float:
    assert shape.baseline.descended
    return shape.times_us[shape.baseline.descended]


def _descent_timings(shape: RecordedShape) -> int:
    return shape.baseline.descent_timings


def _all_timings(shape: RecordedShape) -> int:
    return len({*shape.stock, *shape.baseline.rivals}) + shape.baseline.descent_timings


def _searched(
    recording: TimedShapes, shapes: dict[Problem, RecordedShape], timings_of: Callable[[RecordedShape], int], seed: int
) -> list[Outcome]:
    """Search each kernel with half of some timings. The model is the physics alone, which saw none of these times."""
    physics = Estimator(recording.model, recording.gpu)
    searcher, outcomes = Searcher(physics, trials=1, seed=seed), []
    for problem, shape in shapes.items():
        # Only our own space: the descent may have ended outside it.
        recorded = [config for config in recording.model.space(problem, recording.gpu) if config in shape.times_us]
        pruned = prune(ConfigArray.of(OPS[problem.op].config_type, recorded), problem, physics)
        study, times_us = searcher.study(problem, pruned, max(timings_of(shape) // 2, 1)), []
        while config := study.ask():
            times_us.append(shape.times_us[config])
            study.tell(config, times_us[-1])
        outcomes.append((min(times_us, default=math.inf), len(times_us)))
    return outcomes


def _figures(outcomes: Sequence[Outcome], descent: Sequence[Outcome]) -> list[str]:
    pairs = zip(outcomes, descent, strict=True)
    speeds = [max(descent_us / time_us, 1 / FAILED_SLOWDOWN) for (time_us, _), (descent_us, _) in pairs]
    timings = np.mean([count for _, count in outcomes])
    as_fast = sum(speed >= _AS_FAST for speed in speeds)
    return [f"{timings:.1f}", f"{geomean(speeds):.3f}x", f"{min(speeds):.3f}x", f"{as_fast} of {len(speeds)}"]
