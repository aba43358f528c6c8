"""Fitting a correction to the model from recorded times, and scoring it on shapes held out."""

from tuner.evaluation.folds import Fold, fitted, folds
from tuner.evaluation.scores import Scores, geomean, ranking_scores, scores_table, speed
from tuner.evaluation.timed_shapes import TimedShape, TimedShapes, load_timed_shapes

__all__ = [
    "Fold",
    "Scores",
    "TimedShape",
    "TimedShapes",
    "fitted",
    "folds",
    "geomean",
    "load_timed_shapes",
    "ranking_scores",
    "scores_table",
    "speed",
]
