"""What a calibration may depend on. Sizes are in log2, so that a step of 1 is a doubling."""

import numpy as np

from roofline.config_array import Floats
from roofline.gemm.resources import Resources
from roofline.gemm.tiling import Tiling


def features(tiling: Tiling, held: Resources, terms_us: dict[str, Floats], time_us: Floats) -> dict[str, Floats]:
    return {"steps": np.log2(tiling.steps), **{name: term / time_us for name, term in terms_us.items()}}
