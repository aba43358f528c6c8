"""The model of Inductor's pointwise and reduction kernels. No sweep has validated it."""

from roofline.loops.candidates import space
from roofline.loops.limits import hard_limits, has_headroom, wasteful
from roofline.loops.timing import estimate, keep_within
from roofline.loops.work import check_problem, counts, floor_us

__all__ = [
    "check_problem",
    "counts",
    "estimate",
    "floor_us",
    "hard_limits",
    "has_headroom",
    "keep_within",
    "space",
    "wasteful",
]
