"""The model of Inductor's grouped matmul template: the GEMM model, with one program on each CU."""

from roofline.matrix_work import roof
from tuner.families.grouped.model.limits import hard_limits, wasteful
from tuner.families.grouped.model.search_space import space
from tuner.families.grouped.model.timing import estimate, keep_within
from tuner.families.grouped.model.versions import PHYSICS
from tuner.families.grouped.model.work import check_problem, counts, floor_us
from tuner.families.grouped.rules import GROUPED_MM

FAMILY = "grouped"
OPS = (GROUPED_MM,)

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
