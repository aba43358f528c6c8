"""Training an ensemble by gradient descent: backpropagation and AdamW, in NumPy."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from roofline.calibration.losses import Floats
from roofline.calibration.network import Ensemble
from roofline.config_array import Ints

_PEAK_RATE = 0.006
_WARM_UP_STEPS = 100
_WEIGHT_DECAY = 0.1
_MEAN_UPDATE = 0.1  # Adam's 1 - beta1
_SQUARE_UPDATE = 0.01  # and its 1 - beta2
_EPSILON = 1e-6
_STORED_DECIMALS = 4

LossGradient = Callable[[Floats], Floats]  # from the outputs, members x rows, to the loss's gradient by each of them


@dataclass(frozen=True)
class Batch:
    """The rows of one step, and the loss on them."""

    rows: Ints
    loss_gradient: LossGradient


def train(network: Ensemble, values: Floats, draw_batch: Callable[[], Batch], steps: int) -> Ensemble:
    """Train the network on rows of `values`, by AdamW with a warm-up in place of its bias correction."""
    standardised = network.standardised(values).astype(np.float32)
    parameters = network.weights + network.biases
    means = [np.zeros_like(array) for array in parameters]
    squares = [np.zeros_like(array) for array in parameters]
    for step in range(steps):
        batch = draw_batch()
        rate = _learning_rate(step, steps)
        gradients = backpropagate(network, standardised[batch.rows], batch.loss_gradient)
        for array, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
            mean += _MEAN_UPDATE * (gradient - mean)
            square += _SQUARE_UPDATE * (gradient * gradient - square)
            array -= rate * mean / (np.sqrt(square) + _EPSILON)
        for array in network.weights:
            array *= 1 - rate * _WEIGHT_DECAY
    return replace(network, weights=list(map(rounded, network.weights)), biases=list(map(rounded, network.biases)))


def _learning_rate(step: int, steps: int) -> float:
    """Rises in a line at first, and falls to 0 along a cosine."""
    warmth = min((step + 1) / _WARM_UP_STEPS, 1)
    return float(_PEAK_RATE * warmth * (1 + np.cos(np.pi * step / steps)) / 2)


def backpropagate(network: Ensemble, standardised: Floats, loss_gradient: LossGradient) -> list[Floats]:
    """The loss's gradient by each layer's weights, and then by each layer's biases."""
    *layer_inputs, outputs = network.activations(standardised)
    by_output = loss_gradient(outputs[..., 0])[..., None]  # of the layer in hand: members x rows x its outputs
    by_weights, by_biases = [], []
    for layer in reversed(range(len(layer_inputs))):
        by_weights.append(layer_inputs[layer].swapaxes(-1, -2) @ by_output)
        by_biases.append(by_output.sum(1, keepdims=True))
        if layer > 0:
            passed_relu = layer_inputs[layer] > 0
            by_output = (by_output @ network.weights[layer].swapaxes(1, 2)) * passed_relu
    return by_weights[::-1] + by_biases[::-1]


def rounded(array: Floats) -> Floats:
    """The numbers as a file holds them, so that a fresh fit and its file give the same times."""
    return array.astype(float).round(_STORED_DECIMALS)
