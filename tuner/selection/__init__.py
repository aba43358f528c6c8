"""From a run's times to config sets of a few configs each, and into the config tree."""

from tuner.selection.comparison import Basis, Comparison, Outcome, ShapeComparison, compare, winners_of
from tuner.selection.merging import merge
from tuner.selection.select_sets import CurvePoint, Selection, select
from tuner.selection.unjudged import keep_unjudged_stock

__all__ = [
    "Basis",
    "Comparison",
    "CurvePoint",
    "Outcome",
    "Selection",
    "ShapeComparison",
    "compare",
    "keep_unjudged_stock",
    "merge",
    "select",
    "winners_of",
]
