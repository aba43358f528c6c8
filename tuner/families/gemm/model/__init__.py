"""The model of Inductor's GEMM templates, for mm, addmm, bmm, baddbmm, scaled_mm and int_mm."""

from roofline.matrix_work import roof
from tuner.families.gemm.model.limits import hard_limits, wasteful
from tuner.families.gemm.model.template_spaces import space
from tuner.families.gemm.model.timing import estimate, keep_within
from tuner.families.gemm.model.versions import PHYSICS
from tuner.families.gemm.model.work import check_problem, counts, floor_us
from tuner.families.gemm.rules import GEMM_OPS

FAMILY = "gemm"
OPS = GEMM_OPS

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
