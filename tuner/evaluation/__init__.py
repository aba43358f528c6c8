"""Fitting a correction to the model from recorded times, and scoring it on shapes held out."""

from tuner.evaluation.folds import Fold, fitted, folds
from tuner.evaluation.scores import Scores, geomean, ranking_scores, scores_table, speed
from tuner.evaluation.timed_shapes import Recording, Shape, load_recording

__all__ = [
    "Fold",
    "Recording",
    "Scores",
    "Shape",
    "fitted",
    "folds",
    "geomean",
    "load_recording",
    "ranking_scores",
    "scores_table",
    "speed",
]
