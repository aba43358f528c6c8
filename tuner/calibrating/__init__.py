"""Fitting a correction to the model from recorded times, and scoring it on shapes held out."""

from tuner.calibrating.folds import Fold, fitted, folds
from tuner.calibrating.recordings import Recording, Shape, load_recording
from tuner.calibrating.scores import Scores, geomean, ranking_scores, scores_table, speed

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
