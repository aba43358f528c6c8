"""The model of Inductor's flex attention templates."""

from tuner.families.flex.model.limits import hard_limits, wasteful
from tuner.families.flex.model.search_space import space
from tuner.families.flex.model.timing import PHYSICS, estimate, keep_within
from tuner.families.flex.model.work import check_problem, counts, floor_us, roof
from tuner.families.flex.tiles import FLEX_OPS

FAMILY = "flex"
OPS = FLEX_OPS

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
