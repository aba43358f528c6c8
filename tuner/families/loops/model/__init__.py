"""The model of Inductor's pointwise and reduction kernels. No sweep has validated it."""

from tuner.families.loops.model.limits import hard_limits, wasteful
from tuner.families.loops.model.search_space import space
from tuner.families.loops.model.timing import estimate, keep_within
from tuner.families.loops.model.versions import PHYSICS
from tuner.families.loops.model.work import check_problem, counts, floor_us, roof
from tuner.families.loops.rules import LOOP_OPS

FAMILY = "loops"
OPS = LOOP_OPS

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
