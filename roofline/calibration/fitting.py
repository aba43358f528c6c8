"""Fitting a calibration to measured times. The loss is on the ranking within each shape, which no library offers."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from roofline.calibration.correction import Calibration, input_rows, named_inputs, require_inputs
from roofline.calibration.losses import Floats, huber_gradient, ranking_gradient
from roofline.calibration.network import Ensemble
from roofline.calibration.training import Batch, rounded, train
from roofline.config_array import ConfigArray, Ints
from roofline.gpus import Gpu
from roofline.model import Estimate, Model

_MEMBERS = 3
_DETAIL_LAYERS = (40, 32)
_LEVEL_LAYERS = (16,)

_LIST_LENGTH = 20  # configs of one shape that are compared with each other
_LISTS_IN_BATCH = 32
_SHAPES_IN_BATCH = 128
_MOST_STEPS, _LEAST_STEPS = 5000, 100
_EPOCHS = 300
_PADDING = -1  # fills the list of a shape with too few configs

_NEAR_BEST = 0.25  # a config this far from the best, in log time, counts a third as much
_LEAST_IMPORTANCE = 0.04

_LEAST_SCALE = 0.1  # stands in for the standard deviation of an input that hardly varies
_MARGIN = 0.3  # how far past the data an input may go, in standard deviations
_SPARSE_MARGIN = 5.0  # the same, added for one shape and shrinking with more


@dataclass(frozen=True)
class Sample:
    """The timed configs of one shape."""

    inputs: dict[str, Floats]
    log_times: Floats
    errors: Floats  # log(measured time / physical estimate)

    @classmethod
    def of(cls, configs: ConfigArray, estimate: Estimate, times_us: Floats) -> "Sample":
        return cls(named_inputs(configs, estimate), np.log(times_us), np.log(times_us / estimate.time_us))

    @property
    def gaps(self) -> Floats:
        """How much slower than the best each config is, in log time."""
        return self.log_times - self.log_times.min()

    @property
    def importance(self) -> Floats:
        """Each config's weight in the fit. A slow one is never chosen, so its exact time matters little."""
        return _LEAST_IMPORTANCE + np.exp(-self.gaps / _NEAR_BEST)

    @property
    def level(self) -> float:
        """The error of the physics on this shape's good configs."""
        return float(np.average(self.errors, weights=self.importance))


def fit_calibration(
    model: Model, gpu: Gpu, ops: Iterable[str], samples: Sequence[Sample], description: str = "", seed: int = 0
) -> Calibration:
    """Fit a correction to the model's current physics, which must have made the samples' estimates."""
    physics, given = model.PHYSICS[-1], samples[0].inputs
    declared = physics.inputs
    require_inputs(given, declared.required)
    shape_names = [name for name in given if name in declared.shape_features]
    names = [name for name in given if name in declared.required or name in declared.optional]

    rng = np.random.default_rng(seed % 2**64)
    level = _fit_level(samples, shape_names, rng)
    detail = _fit_detail(samples, names, declared.knobs, rng)
    return Calibration(description, model.FAMILY, physics.version, gpu.arch, sorted(ops), level, detail)


def _fit_level(samples: Sequence[Sample], names: list[str], rng: np.random.Generator) -> Ensemble:
    """Learn each shape's level, from one row for each shape."""
    values = np.concatenate([input_rows(sample.inputs, names, 1) for sample in samples])
    levels = np.array([sample.level for sample in samples], np.float32)
    network = _untrained(names, values, _margins(names, (), len(samples)), _LEVEL_LAYERS, rng)
    network.biases[-1] += np.median(levels)

    def draw_batch() -> Batch:
        rows = rng.integers(len(samples), size=_SHAPES_IN_BATCH)
        return Batch(rows, lambda outputs: huber_gradient(outputs - levels[rows]))

    return train(network, values, draw_batch, _steps(samples) // 3)


def _fit_detail(
    samples: Sequence[Sample], names: list[str], knobs: Collection[str], rng: np.random.Generator
) -> Ensemble:
    """Learn each config's error beyond its shape's level, from lists of one shape's configs."""
    values = np.concatenate([input_rows(sample.inputs, names, len(sample.errors)) for sample in samples])
    gaps = np.concatenate([sample.gaps for sample in samples], dtype=np.float32)
    importance = np.concatenate([sample.importance for sample in samples], dtype=np.float32)
    targets = np.concatenate([sample.errors - sample.level for sample in samples], dtype=np.float32)
    network = _untrained(names, values, _margins(names, knobs, len(samples)), _DETAIL_LAYERS, rng)
    lists = _draw_lists(samples, rng)

    def draw_batch() -> Batch:
        rows = lists[rng.integers(len(lists), size=_LISTS_IN_BATCH)]

        def loss_gradient(outputs: Floats) -> Floats:
            misses = outputs.reshape(_MEMBERS, *rows.shape) - targets[rows]
            gradient = ranking_gradient(misses, gaps[rows], importance[rows] * (rows != _PADDING))
            return gradient.reshape(outputs.shape)

        return Batch(rows.ravel(), loss_gradient)

    return train(network, values, draw_batch, _steps(samples))


def _margins(names: list[str], knobs: Collection[str], shapes: int) -> Floats:
    """How far past the data each input is still trusted, in standard deviations.

    A few shapes do not span all that they stand for, so their margins are wider. A knob's is not: a value that was
    never tried is unknown, however few the shapes.
    """
    is_knob = np.array([name in knobs for name in names], bool)
    return _MARGIN + np.where(is_knob, 0, _SPARSE_MARGIN / np.sqrt(shapes))


def _untrained(
    names: list[str], values: Floats, margins: Floats, hidden: tuple[int, ...], rng: np.random.Generator
) -> Ensemble:
    """An ensemble with random weights, whose output is near 0 everywhere."""
    weights: list[Floats] = []
    biases: list[Floats] = []
    for fan_in, fan_out in pairwise((len(names), *hidden, 1)):
        spread = max(fan_in, 1) ** -0.5
        weights.append(rng.normal(0, spread, (_MEMBERS, fan_in, fan_out)).astype(np.float32))
        biases.append(np.zeros((_MEMBERS, 1, fan_out), np.float32))
    weights[-1] *= 0.01
    scale = np.maximum(values.std(0), _LEAST_SCALE)
    return Ensemble(
        inputs=names,
        mean=rounded(values.mean(0)),
        scale=rounded(scale),
        least=rounded(values.min(0)),
        most=rounded(values.max(0)),
        margin=rounded(scale * margins),
        weights=weights,
        biases=biases,
    )


def _steps(samples: Sequence[Sample]) -> int:
    """How long to train. Few shapes get few steps, so that the networks do not learn them by heart."""
    return min(_MOST_STEPS, _LEAST_STEPS + _EPOCHS * len(samples) // _LISTS_IN_BATCH)


def _draw_lists(samples: Sequence[Sample], rng: np.random.Generator) -> Ints:
    """Random lists of each shape's configs, as row numbers. Important configs are drawn more often."""
    lists, first_row = [], 0
    for sample in samples:
        size = len(sample.errors)
        draws = round(8 * max(size / _LIST_LENGTH, 1) ** 0.6)  # a large sweep gets more, but does not drown the rest
        # Sorting by these keys draws without replacement, in proportion to importance.
        keys = rng.exponential(size=(draws, size)) / sample.importance
        drawn = first_row + np.argsort(keys)[:, :_LIST_LENGTH]
        lists.append(np.pad(drawn, ((0, 0), (0, _LIST_LENGTH - drawn.shape[1])), constant_values=_PADDING))
        first_row += size
    return np.concatenate(lists)
