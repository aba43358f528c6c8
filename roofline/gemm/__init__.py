"""The model of Inductor's GEMM template, for mm, addmm, bmm, scaled_mm and int_mm."""

from roofline.gemm.candidates import space
from roofline.gemm.limits import hard_limits, has_headroom, wasteful
from roofline.gemm.timing import estimate, keep_within
from roofline.gemm.work import check_problem, counts, floor_us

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
