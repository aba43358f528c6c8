"""The hand-derived gradients, against finite differences of the losses."""

from itertools import pairwise

import numpy as np
import pytest

from roofline.calibration.losses import huber_gradient, huber_loss, ranking_gradient, ranking_loss
from roofline.calibration.network import Ensemble
from roofline.calibration.training import backpropagate

STEP = 1e-7


def finite_differences(loss, array):
    """The gradient of `loss()` by each element of `array`, which is nudged in place."""
    gradient = np.empty_like(array)
    for index in np.ndindex(array.shape):
        middle = array[index]
        array[index] = middle + STEP
        above = loss().sum()
        array[index] = middle - STEP
        below = loss().sum()
        array[index] = middle
        gradient[index] = (above - below) / (2 * STEP)
    return gradient


def lists_of_configs(rng):
    """The gaps and importance of four lists of six configs. The last list has two of padding."""
    gaps = rng.exponential(0.05, (4, 6))
    importance = rng.uniform(0.04, 1, (4, 6))
    importance[-1, -2:] = 0
    return gaps, importance


def test_the_gradient_of_the_huber_loss():
    misses = np.linspace(-0.1, 0.1, 24)
    assert huber_gradient(misses) == pytest.approx(finite_differences(lambda: huber_loss(misses), misses), abs=1e-6)


@pytest.mark.parametrize("size_of_miss", [0.005, 0.05, 0.5])
def test_the_gradient_of_the_ranking_loss(size_of_miss):
    rng = np.random.default_rng(0)
    gaps, importance = lists_of_configs(rng)
    misses = rng.normal(0, size_of_miss, (3, *gaps.shape))
    expected = finite_differences(lambda: ranking_loss(misses, gaps, importance), misses)
    assert ranking_gradient(misses, gaps, importance) == pytest.approx(expected, abs=1e-6)
    assert abs(expected[:, -1, -2:]).max() < 1e-6 < abs(expected[:, 0]).max()


@pytest.mark.parametrize("hidden", [(5,), (5, 4)])
def test_backpropagation_through_the_ranking_loss(hidden):
    rng = np.random.default_rng(1)
    gaps, importance = lists_of_configs(rng)
    sizes = list(pairwise((3, *hidden, 1)))
    weights = [rng.normal(0, 0.2, (2, fan_in, fan_out)) for fan_in, fan_out in sizes]
    biases = [rng.normal(0, 0.05, (2, 1, fan_out)) for _, fan_out in sizes]
    zeros, ones = np.zeros(3), np.ones(3)
    network = Ensemble(list("abc"), zeros, ones, -9 * ones, 9 * ones, ones, weights, biases)
    values = rng.normal(size=(gaps.size, 3))

    def loss():
        return ranking_loss(network.outputs(values).reshape(2, *gaps.shape), gaps, importance)

    def loss_gradient(outputs):
        return ranking_gradient(outputs.reshape(2, *gaps.shape), gaps, importance).reshape(outputs.shape)

    gradients = backpropagate(network, network.standardised(values), loss_gradient)
    for array, gradient in zip(weights + biases, gradients, strict=True):
        assert gradient == pytest.approx(finite_differences(loss, array), abs=1e-6)
        assert abs(gradient).max() > 1e-3
