"""What a calibration's fit minimises. Everything here is in log time.

Training needs only the gradients. Each loss stands beside its gradient to say what that means, and the tests compare
the two by finite differences.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]  # training is in single precision, for speed

_HUBER_WIDTH = 0.03  # a larger miss counts in proportion and not squared, so that an outlier cannot steer the fit
_TEMPERATURE = 0.025  # configs predicted to be this close share the first choice
_REGRET_WEIGHT = 1.0
_OFFSET_WEIGHT = 0.2
_LEAST_EXPONENT = -30  # smaller ones give subnormal numbers, which are slow


def huber_loss(misses: Floats) -> Floats:
    """The loss of each miss: a parabola near 0, and the miss's size further out. This is the loss of `level`."""
    sizes = np.abs(misses)
    return np.where(sizes < _HUBER_WIDTH, sizes**2 / (2 * _HUBER_WIDTH), sizes - _HUBER_WIDTH / 2)


def huber_gradient(misses: Floats) -> Floats:
    return np.clip(misses / _HUBER_WIDTH, -1, 1)


def ranking_loss(misses: Floats, gaps: Floats, importance: Floats) -> Floats:
    """The loss of each list of one shape's configs, which runs along the last axis. This is the loss of `detail`.

    `misses` is the predicted time less the measured one, and `gaps` the measured time less the shape's best. An
    `importance` of 0 marks the padding of a short list.
    """
    shares = importance / _total(importance)
    offset = _total(shares * misses)  # what all the configs miss by; it changes no ranking
    spread = _total(shares * huber_loss(misses - offset))
    regret = _total(_first_choice(misses, gaps, importance) * gaps)  # the time lost by trusting the prediction
    return spread + _REGRET_WEIGHT * regret + _OFFSET_WEIGHT * huber_loss(offset)


def ranking_gradient(misses: Floats, gaps: Floats, importance: Floats) -> Floats:
    """The gradient of `ranking_loss` with respect to `misses`."""
    shares = importance / _total(importance)
    offset = _total(shares * misses)

    of_spread = shares * huber_gradient(misses - offset)
    of_spread -= shares * _total(of_spread)  # each miss also moves the offset

    chances = _first_choice(misses, gaps, importance)
    of_regret = chances * (_total(chances * gaps) - gaps) / _TEMPERATURE

    return of_spread + _REGRET_WEIGHT * of_regret + _OFFSET_WEIGHT * shares * huber_gradient(offset)


def _first_choice(misses: Floats, gaps: Floats, importance: Floats) -> Floats:
    """Each config's chance of being chosen: a softmax that favours the lowest predicted time."""
    predicted = np.where(importance > 0, gaps + misses, np.inf)
    exponents = (predicted.min(-1, keepdims=True) - predicted) / _TEMPERATURE
    odds = np.exp(np.maximum(exponents, _LEAST_EXPONENT))
    return odds / _total(odds)


def _total(values: Floats) -> Floats:
    return values.sum(-1, keepdims=True)
