"""The model on its own: what it puts first, and what pruning by it loses."""

from dataclasses import replace

import numpy as np

from roofline.pruning import prune
from tuner.evaluation import ranking_scores, scores_table, speed
from tuner.evaluation.held_out_split import HeldOutSplit
from tuner.evaluation.rivals import fixed_order, nvidia_heuristics
from tuner.formats import markdown

_SMALL_LOSS = 0.98


def rank(split: HeldOutSplit) -> str:
    cases = split.cases()
    orders = [(fold.test, fixed_order(fold.train, split.recording.gpu)) for fold in split.folds]
    fixed = ranking_scores((shape, order(shape)) for shapes, order in orders for shape in shapes)
    scores = {
        "Calibrated": ranking_scores((s, model.times_us(s.configs, s.problem)) for s, model in cases),
        "Physics alone": ranking_scores((s, split.physics.times_us(s.configs, s.problem)) for s, _ in cases),
        "A fixed order": replace(fixed, median_error=np.nan, worst_tenth_error=np.nan),
    }
    if nvidia := nvidia_heuristics(split.recording.gpu):
        scores["nvMatmulHeuristics"] = ranking_scores((shape, nvidia(shape)) for shape, _ in cases)
    return scores_table(scores)


def pruning(split: HeldOutSplit) -> str:
    cases = split.cases()
    rows = []
    for name, pairs in (("Calibrated", cases), ("Physics alone", [(shape, split.physics) for shape, _ in cases])):
        kept = [(shape, prune(shape.configs, shape.problem, model).kept) for shape, model in pairs]
        dropped = np.array([1 - mask.mean() for _, mask in kept])
        speeds = np.array([speed(shape, mask) for shape, mask in kept])
        figures = (dropped.mean(), dropped.min(), (speeds >= _SMALL_LOSS).mean(), speeds.min())
        rows.append([name, *(f"{figure:.1%}" for figure in figures)])
    header = ("Estimate", "Dropped", "Least dropped", "Shapes losing under 2%", "Worst speed kept")
    return markdown.table(header, rows, numeric=header[1:])
