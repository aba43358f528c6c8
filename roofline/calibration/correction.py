"""How a calibration moves the physical estimate, and how far it can be trusted.

    log(calibrated time / physical time) = level(shape) + trust(config) x detail(config)

`level` is how far off the physics is for a shape's good configs, and `detail` is how far off one config is beyond
that. They are apart so that a config unlike any in the data, whose trust is 0, still gets its shape's level.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autotune_configs.errors import InputError, TunerError
from roofline.calibration.network import Ensemble
from roofline.config_array import ConfigArray, Floats, Mask
from roofline.model import Estimate, Model, released_physics
from roofline.physics import Inputs, Physics, share_of

# Both are in log time.
_HALF_TRUST_SPREAD = 0.08  # networks whose outputs have this standard deviation are guessing
_LARGEST_CORRECTION = 3.0


@dataclass(frozen=True)
class Calibration:
    """A correction to one version of one family's physics, fitted on measured times."""

    description: str
    family: str
    physics_version: int
    arch: str
    ops: list[str]  # that it was fitted on; it serves their whole family
    level: Ensemble  # reads the inputs that all of a shape's configs share
    detail: Ensemble  # reads every input

    def physics_in(self, model: Model) -> Physics[Any]:
        """The version of the model's physics that this corrects. Raises InputError if the model has none."""
        if self.family != model.FAMILY:
            raise InputError(f"it was fitted on {', '.join(self.ops)}, and cannot correct the {model.FAMILY} model")
        return released_physics(model, self.physics_version)

    def correct(self, configs: ConfigArray, estimate: Estimate, which: Mask, declared: Inputs) -> tuple[Floats, Floats]:
        """For the configs in `which`, return the factor on their time and the trust in it, from 0 to 1."""
        absent_terms = {name: np.zeros(1) for name in declared.optional}
        named = absent_terms | named_inputs(configs, estimate)

        shape_row = input_rows(named, self.level.inputs, 1)
        level = self.level.outputs(shape_row).mean() * self.level.inside(shape_row)

        config_rows = input_rows(named, self.detail.inputs, len(configs))[which]
        details = self.detail.outputs(config_rows)
        disagreement = np.square(details.var(0) / _HALF_TRUST_SPREAD**2)
        trust = self.detail.inside(config_rows) / (1 + disagreement)

        log_factors = np.clip(level + trust * details.mean(0), -_LARGEST_CORRECTION, _LARGEST_CORRECTION)
        return np.exp(log_factors), trust


def named_inputs(configs: ConfigArray, estimate: Estimate) -> dict[str, Floats]:
    """All that a calibration could read: the knobs in log2, each term's share of the time, and the model's features."""
    log_knobs = np.log2(np.maximum(configs.columns, 0.5))  # a knob of 0 lies one step below 1
    knobs = dict(zip(configs.kind.__struct_fields__, log_knobs, strict=True))
    shares = {share_of(name): term / estimate.time_us for name, term in estimate.terms_us.items()}
    return knobs | shares | estimate.features()


def input_rows(named: Mapping[str, Floats], names: Sequence[str], rows: int) -> Floats:
    """A matrix with a column for each of `names`. An input that is a single number is repeated in every row."""
    require_inputs(named, names)
    columns = np.empty((len(names), rows))
    for column, name in zip(columns, names, strict=True):
        column[:] = named[name]
    return columns.T


def require_inputs(given: Collection[str], names: Sequence[str]) -> None:
    """Raise if the model's estimate lacks one of `names`, which is a fault of the model and not of the user."""
    for name in names:
        if name not in given:
            raise TunerError(f"the model's estimate has no input {name!r}, which a calibration reads")
