"""The model of Inductor's pointwise and reduction kernels. No sweep has validated it."""

from tuner.families.loops.model.limits import hard_limits, has_headroom, wasteful
from tuner.families.loops.model.search_space import space
from tuner.families.loops.model.timing import estimate, keep_within
from tuner.families.loops.model.work import check_problem, counts, floor_us, roof

__all__ = [
    "check_problem",
    "counts",
    "estimate",
    "floor_us",
    "hard_limits",
    "has_headroom",
    "keep_within",
    "roof",
    "space",
    "wasteful",
]
