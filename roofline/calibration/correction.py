"""The correction."""

import numpy as np
from msgspec import Struct

from roofline.config_array import ConfigArray, Floats, Mask
from roofline.model import Estimate


class Calibration(Struct):
    description: str

    def correct(self, configs: ConfigArray, estimate: Estimate, which: Mask) -> tuple[Floats, Floats]:
        return np.ones(which.sum()), np.zeros(which.sum())
