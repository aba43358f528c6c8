"""Which shapes a fit sees, and which are held out to judge it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from roofline.calibration import Calibration
from roofline.calibration.fitting import Sample, fit_calibration
from roofline.estimator import unbroken
from tuner.evaluation.timed_shapes import TimedShape, TimedShapes

_FOLDS = 4
_PLENTY = 200  # sizes; with these, one fold is judge enough
_LEAST_SIZES = 3
_LEAST_ROWS = 60


@dataclass(frozen=True)
class Fold:
    train: list[TimedShape]
    test: list[TimedShape]


def folds(shapes: Sequence[TimedShape]) -> list[Fold]:
    """Divide shapes into training and test shapes, several times over if they are few.

    Problems of the same sizes stay together, whatever their dtype and layout, or the test would leak.
    """
    compared = [shape for shape in shapes if np.isfinite(shape.times_us).sum() > 1]
    rows = sum(np.isfinite(shape.times_us).sum() for shape in compared)
    digests = sorted({_digest(shape.problem) for shape in compared})
    if len(digests) < _LEAST_SIZES or rows < _LEAST_ROWS:
        raise InputError(
            f"too few rows: {rows} timed configs on {len(digests)} sizes. A fit that can be checked takes at least "
            f"{_LEAST_ROWS} on {_LEAST_SIZES} sizes, with two or more on each"
        )
    if len(digests) >= _PLENTY:
        tests = [{digest for digest in digests if digest[0] < 256 // _FOLDS}]
    else:
        tests = [set(digests[start::_FOLDS]) for start in range(min(_FOLDS, len(digests)))]
    return [_fold(compared, test) for test in tests]


def _fold(shapes: list[TimedShape], test_digests: set[bytes]) -> Fold:
    fold = Fold([], [])
    for shape in shapes:
        side = fold.test if _digest(shape.problem) in test_digests else fold.train
        side.append(shape)
    return fold


def _digest(problem: Problem) -> bytes:
    """A hash of a problem's sizes.

    Changing this hash would move shapes that the physics' constants were fitted on among the held-out ones.
    """
    return hashlib.sha256(str(tuple(map(str, problem.extent()))).encode()).digest()


def fitted(recording: TimedShapes, shapes: Sequence[TimedShape], description: str = "", seed: int = 0) -> Calibration:
    """Fit a calibration on some of a recording's shapes."""
    model, gpu = recording.model, recording.gpu
    samples = [
        Sample.of(shape.configs, model.estimate(shape.configs, shape.problem, gpu), shape.times_us)
        for shape in fittable(recording, shapes)
    ]
    if not samples:
        raise InputError(f"too few of the timed configs can run on {gpu.name}; check the GPU")
    return fit_calibration(model, gpu, {shape.problem.op for shape in shapes}, samples, description, seed)


def fittable(recording: TimedShapes, shapes: Sequence[TimedShape]) -> Iterator[TimedShape]:
    """Each shape with two or more configs that ran and that the model allows, without its other configs."""
    for shape in shapes:
        limits = recording.model.hard_limits(shape.configs, shape.problem, recording.gpu)
        usable = np.isfinite(shape.times_us) & unbroken(limits, len(shape.configs))
        if usable.sum() > 1:
            yield replace(shape, configs=shape.configs.take(usable), times_us=shape.times_us[usable])
