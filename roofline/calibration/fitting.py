"""Fitting a calibration. The loss is on the ranking within each shape, which library regressors do not offer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roofline.calibration.correction import inputs, table
from roofline.calibration.network import Ensemble
from roofline.config_array import ConfigArray, Ints
from roofline.model import Estimate

_MEMBERS = 3
_DETAIL_LAYERS = (40, 32)
_LEVEL_LAYERS = (16,)
_LIST_LENGTH = 20  # configs of one shape that are compared in a step
_BATCH = 32  # lists in a step
_STEPS = 5000
_EPOCHS = 300
_RATE = 0.006
_DECAY = 0.1
_HUBER = 0.03
_NEAR_BEST = 0.25  # a config this far from the best, in log time, counts a third as much
_TEMPERATURE = 0.025
_REGRET = 1.0
_ANCHOR = 0.2
_LEAST_SCALE = 0.1
_MARGIN = 0.3  # in standard deviations
_SPARSE_MARGIN = 5.0

Floats = NDArray[Any]  # training is in single precision, for speed
Slope = Callable[[Floats], Floats]  # of the loss, from each member's outputs


@dataclass(frozen=True)
class Sample:
    """The timed configs of one shape."""

    knobs: tuple[str, ...]
    inputs: dict[str, Floats]
    log_times: Floats
    errors: Floats  # of the physics, in log time

    @classmethod
    def of(cls, configs: ConfigArray, estimate: Estimate, times_us: Floats) -> "Sample":
        errors = np.log(times_us / estimate.time_us)
        return cls(configs.kind.__struct_fields__, inputs(configs, estimate), np.log(times_us), errors)

    @property
    def gaps(self) -> Floats:
        return self.log_times - self.log_times.min()

    @property
    def importance(self) -> Floats:
        return 0.04 + np.exp(-self.gaps / _NEAR_BEST)

    @property
    def level(self) -> float:
        return float(np.average(self.errors, weights=self.importance))


def fit(samples: Sequence[Sample], seed: int) -> tuple[Ensemble, Ensemble]:
    """A calibration's level and detail."""
    rng = np.random.default_rng(seed % 2**64)
    names = list(dict.fromkeys(name for sample in samples for name in sample.inputs))
    shared = [name for name in names if all(np.ndim(sample.inputs.get(name, 0)) == 0 for sample in samples)]
    shapes = np.concatenate([table(sample.inputs, shared, 1) for sample in samples])
    rows = np.concatenate([table(sample.inputs, names, len(sample.errors)) for sample in samples])
    return (
        _fit_level(samples, _untrained(shared, shapes, _LEVEL_LAYERS, samples, rng), shapes, rng),
        _fit_detail(samples, _untrained(names, rows, _DETAIL_LAYERS, samples, rng), rows, rng),
    )


def _untrained(
    names: list[str], values: Floats, hidden: tuple[int, ...], samples: Sequence[Sample], rng: np.random.Generator
) -> Ensemble:
    """Its output is near 0 everywhere. A few shapes do not span what they stand for, so their margins are wider."""
    sizes = list(pairwise((len(names), *hidden, 1)))
    weights: list[Floats] = [rng.normal(0, max(a, 1) ** -0.5, (_MEMBERS, a, b)).astype(np.float32) for a, b in sizes]
    biases: list[Floats] = [np.zeros((_MEMBERS, 1, b), np.float32) for _, b in sizes]
    weights[-1] *= 0.01
    scale = np.maximum(values.std(0), _LEAST_SCALE)
    margin = scale * (_MARGIN + _SPARSE_MARGIN / np.sqrt(len(samples)) * ~np.isin(names, samples[0].knobs))
    mean, scale, least, most, margin = map(_rounded, (values.mean(0), scale, values.min(0), values.max(0), margin))
    return Ensemble(names, mean, scale, least, most, margin, weights, biases)


def _fit_level(samples: Sequence[Sample], network: Ensemble, values: Floats, rng: np.random.Generator) -> Ensemble:
    levels = np.array([sample.level for sample in samples], np.float32)

    def batch() -> tuple[Ints, Slope]:
        rows = rng.integers(len(samples), size=_BATCH * 4)
        return rows, lambda outputs: np.clip((outputs - levels[rows]) / _HUBER, -1, 1)

    network.biases[-1] += np.median(levels)
    return _train(network, values, batch, _steps(samples) // 3)


def _fit_detail(samples: Sequence[Sample], network: Ensemble, values: Floats, rng: np.random.Generator) -> Ensemble:
    gaps, importance, errors = (
        np.concatenate(columns).astype(np.float32)
        for columns in zip(*((s.gaps, s.importance, s.errors - s.level) for s in samples), strict=True)
    )
    lists = _lists(samples, rng)

    def batch() -> tuple[Ints, Slope]:
        rows = lists[rng.integers(len(lists), size=_BATCH)]

        def slope(outputs: Floats) -> Floats:
            misses = outputs.reshape(-1, *rows.shape) - errors[rows]
            return _ranking_slope(misses, gaps[rows], importance[rows] * (rows >= 0)).reshape(outputs.shape)

        return rows.ravel(), slope

    return _train(network, values, batch, _steps(samples))


def _steps(samples: Sequence[Sample]) -> int:
    """Few shapes get few steps, which keeps the correction near zero instead of learning them by heart."""
    return min(_STEPS, _EPOCHS * len(samples) // _BATCH + 100)


def _lists(samples: Sequence[Sample], rng: np.random.Generator) -> Ints:
    """Draws of each shape's configs, the better ones more often, padded with -1. A large sweep gets more draws."""
    lists, start = [], 0
    for sample in samples:
        size = len(sample.errors)
        draws = round(8 * max(size / _LIST_LENGTH, 1) ** 0.6)
        luck = rng.exponential(size=(draws, size)) / sample.importance
        drawn = start + np.argsort(luck)[:, :_LIST_LENGTH]
        lists.append(np.pad(drawn, ((0, 0), (0, _LIST_LENGTH - drawn.shape[1])), constant_values=-1))
        start += size
    return np.concatenate(lists)


def _ranking_slope(misses: Floats, gaps: Floats, importance: Floats) -> Floats:
    """Of three losses on a list: its errors about their mean, the regret of a soft first choice, and that mean."""
    shares = importance / importance.sum(-1, keepdims=True)
    mean = (shares * misses).sum(-1, keepdims=True)
    spread = shares * np.clip((misses - mean) / _HUBER, -1, 1)
    spread -= shares * spread.sum(-1, keepdims=True)
    predicted = np.where(importance > 0, gaps + misses, np.inf)
    chosen = np.exp(np.maximum((predicted.min(-1, keepdims=True) - predicted) / _TEMPERATURE, -30))
    chosen /= chosen.sum(-1, keepdims=True)
    regret = chosen * ((chosen * gaps).sum(-1, keepdims=True) - gaps) / _TEMPERATURE
    return spread + _REGRET * regret + _ANCHOR * shares * np.clip(mean / _HUBER, -1, 1)


def _train(network: Ensemble, values: Floats, batch: Callable[[], tuple[Ints, Slope]], steps: int) -> Ensemble:
    """AdamW with a cosine schedule."""
    weights, biases = network.weights, network.biases
    standardised = network.standardised(values).astype(np.float32)
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights + biases]
    for step in range(steps):
        rows, slope = batch()
        rate = float(_RATE * min((step + 1) / 100, 1) * (1 + np.cos(np.pi * step / steps)) / 2)
        gradients = _gradients(network, standardised[rows], slope)
        for array, gradient, (mean, square) in zip(weights + biases, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            array -= rate * mean / (np.sqrt(square) + 1e-6)
        for array in weights:
            array *= 1 - rate * _DECAY
    return replace(network, weights=[_rounded(w) for w in weights], biases=[_rounded(b) for b in biases])


def _gradients(network: Ensemble, standardised: Floats, slope: Slope) -> list[Floats]:
    """For the weights, then the biases."""
    *layers, outputs = network.activations(standardised)
    back = slope(outputs[..., 0])[..., None]
    weights, biases = [], []
    for index in reversed(range(len(layers))):
        weights.append(layers[index].swapaxes(-1, -2) @ back)
        biases.append(back.sum(1, keepdims=True))
        if index:
            back = (back @ network.weights[index].swapaxes(1, 2)) * (layers[index] > 0)
    return weights[::-1] + biases[::-1]


def _rounded(array: Floats) -> Floats:
    return array.astype(float).round(4)
