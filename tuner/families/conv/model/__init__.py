"""The model of Inductor's convolution templates. All but the 1D depthwise one are GEMMs that gather their operands."""

from roofline.matrix_work import roof
from tuner.families.conv.geometry import CONV_OPS
from tuner.families.conv.model.limits import hard_limits, wasteful
from tuner.families.conv.model.physics import PHYSICS
from tuner.families.conv.model.search_space import space
from tuner.families.conv.model.timing import estimate, keep_within
from tuner.families.conv.model.work import check_problem, counts, floor_us

FAMILY = "conv"
OPS = CONV_OPS

__all__ = [
    "FAMILY",
    "OPS",
    "PHYSICS",
    "check_problem",
    "counts",
    "estimate",
    "floor_us",
    "hard_limits",
    "keep_within",
    "roof",
    "space",
    "wasteful",
]
