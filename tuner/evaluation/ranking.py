"""Score the model on its own: what it puts first, and what pruning by it loses."""

from dataclasses import replace

import numpy as np

from roofline.estimator import Estimator
from roofline.pruning import prune
from tuner.evaluation import Scores, TimedShape, ranking_scores, scores_table, speed
from tuner.evaluation.fixed_order import fixed_order
from tuner.evaluation.held_out_split import HeldOutSplit
from tuner.families import family_of
from tuner.families.base import Estimates
from tuner.formats import markdown

_SMALL_LOSS = 0.98


def rank(split: HeldOutSplit) -> str:
    """A table of ranking scores: our model with and without calibration, a fixed order, and the family's rivals."""
    cases = split.cases()
    shapes = [shape for shape, _ in cases]
    scores = {
        "Calibrated": ranking_scores((shape, model.times_us(shape.configs, shape.problem)) for shape, model in cases),
        "Physics alone": _scores(shapes, split.physics.times_us),
        "A fixed order": _fixed_order_scores(split),
    }
    for name, make_rival in family_of(shapes[0].problem.op).rivals.items():
        rival = make_rival(split.recording.gpu)
        if rival:
            scores[name] = _scores(shapes, rival)
    return scores_table(scores)


def pruning(split: HeldOutSplit) -> str:
    """A table of how much pruning drops, and how much speed goes with it."""
    calibrated = split.cases()
    uncalibrated = [(shape, split.physics) for shape, _ in calibrated]
    header = ("Estimate", "Dropped", "Least dropped", "Shapes losing under 2%", "Worst speed kept")
    rows = [_pruning_row("Calibrated", calibrated), _pruning_row("Physics alone", uncalibrated)]
    return markdown.table(header, rows, numeric=header[1:])


def _scores(shapes: list[TimedShape], estimates_us: Estimates) -> Scores:
    return ranking_scores((shape, estimates_us(shape.configs, shape.problem)) for shape in shapes)


def _fixed_order_scores(split: HeldOutSplit) -> Scores:
    """An order gives no times, so it has no error."""
    ranked = []
    for fold in split.folds:
        ranks = fixed_order(fold.train, split.recording.gpu)
        ranked += [(shape, ranks(shape)) for shape in fold.test]
    return replace(ranking_scores(ranked), median_error=np.nan, worst_tenth_error=np.nan)


def _pruning_row(name: str, cases: list[tuple[TimedShape, Estimator]]) -> list[str]:
    dropped, speeds = np.empty(len(cases)), np.empty(len(cases))
    for index, (shape, estimator) in enumerate(cases):
        kept = prune(shape.configs, shape.problem, estimator).kept
        dropped[index], speeds[index] = 1 - kept.mean(), speed(shape, kept)
    figures = (dropped.mean(), dropped.min(), (speeds >= _SMALL_LOSS).mean(), speeds.min())
    return [name, *(f"{figure:.1%}" for figure in figures)]
