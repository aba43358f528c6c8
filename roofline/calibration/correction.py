"""How a calibration moves the physical estimate, and how far it can be trusted."""

from dataclasses import dataclass

import numpy as np

from roofline.calibration.network import Ensemble
from roofline.config_array import ConfigArray, Floats, Mask
from roofline.model import Estimate

_DOUBT = 0.08  # members that differ by this much in log time are guessing
_REACH = 3.0  # the largest correction, in log time


@dataclass(frozen=True)
class Calibration:
    """Both parts are in log time. They are apart so that a config outside the data still gets its shape's level."""

    description: str
    arch: str
    ops: list[str]  # that it was fitted on; it serves their whole family
    level: Ensemble  # how far off a shape's good configs are, from the inputs that all its configs share
    detail: Ensemble  # how far off a config is beyond that

    def correct(self, configs: ConfigArray, estimate: Estimate, which: Mask) -> tuple[Floats, Floats]:
        """For the configs in `which`: the factor on their time, and the trust in it from 0 to 1."""
        named = inputs(configs, estimate)
        shape, values = table(named, self.level.inputs, 1), table(named, self.detail.inputs, len(configs))[which]
        members = self.detail.outputs(values)
        trust = self.detail.inside(values) / (1 + np.square(members.var(0) / _DOUBT**2))
        level = self.level.outputs(shape).mean() * self.level.inside(shape)
        return np.exp(np.clip(level + trust * members.mean(0), -_REACH, _REACH)), trust


def inputs(configs: ConfigArray, estimate: Estimate) -> dict[str, Floats]:
    """The knobs, each term's share of the time, and the family's features. A single number describes the shape."""
    knobs = dict(zip(configs.kind.__struct_fields__, np.log2(np.maximum(configs.columns, 0.5)), strict=True))
    shares = {f"{name} share": term / estimate.time_us for name, term in estimate.terms_us.items()}
    return knobs | shares | estimate.features()


def table(named: dict[str, Floats], names: list[str], rows: int) -> Floats:
    """An input that a kernel lacks, such as the block of a dimension that it does not tile, is 0."""
    values = np.empty((len(names), rows))
    for column, name in zip(values, names, strict=True):
        column[:] = np.ravel(named.get(name, 0))[:rows]
    return values.T
