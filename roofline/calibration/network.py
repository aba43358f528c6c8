"""A few small neural networks side by side, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from roofline.config_array import Floats


@dataclass(frozen=True)
class Ensemble:
    """Networks of one size, called members. Each starts at random, so they agree only where the data has a say."""

    inputs: list[str]
    mean: Floats
    scale: Floats
    least: Floats  # with `most`, the range of each input in the data
    most: Floats
    margin: Floats  # how far past that range an input may go before trust is mostly lost
    weights: list[Floats]  # for each layer: members x inputs x outputs
    biases: list[Floats]  # for each layer: members x 1 x outputs

    def standardised(self, values: Floats) -> Floats:
        """The inputs held within the range of the data, in standard deviations from its mean."""
        return (np.clip(values, self.least, self.most) - self.mean) / self.scale

    def activations(self, standardised: Floats) -> list[Floats]:
        """What goes into each layer, and what comes out of the last."""
        layers = [standardised]
        for index, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            layer = layers[-1] @ weights
            layer += biases
            if index < len(self.weights):
                np.maximum(layer, 0, out=layer)  # ReLU
            layers.append(layer)
        return layers

    def outputs(self, values: Floats) -> Floats:
        """Each member's output for each row of `values`: members x rows."""
        return self.activations(self.standardised(values))[-1][..., 0]

    def inside(self, values: Floats) -> Floats:
        """For each row of `values`: 1 within the range of the data, falling to 0 outside it."""
        beyond = (values - np.clip(values, self.least, self.most)) / self.margin
        return np.exp(-np.einsum("ij,ij->i", beyond, beyond))
