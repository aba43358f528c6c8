"""Speed against candidates, on the tuned shapes and on shapes that selection did not see."""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from roofline.config_array import Ints, Mask
from tuner.selection.splitting import Leaf, ShapeGroup, grow
from tuner.selection.subsets import served

_FOLDS = 4
_FEWEST_SIZES = 2 * _FOLDS
_BUDGETS = (1, 2, 3, 4, 6, 8)


@dataclass(frozen=True)
class CurvePoint:
    """A speed is a share of the best time that the run found: a geometric mean weighted by calls."""

    candidates: int
    speed: float
    held_out_speed: float | None  # None when the run has too few shapes to hold any out


def curve(groups: list[ShapeGroup], leaves: list[Leaf], budget: int) -> list[CurvePoint]:
    """The speed for several budgets. Every point keeps the leaves grown for `budget`, with more or fewer configs."""
    held_out = []
    if sum(len(set(group.questions.size_ids.tolist())) for group in groups) >= _FEWEST_SIZES:
        folds = [_folds(group) for group in groups]
        for fold in range(_FOLDS):
            for leaf in grow(groups, [of_group != fold for of_group in folds], budget):
                held_out.append((leaf, leaf.members & ~leaf.training))
    tuned = [(leaf, leaf.members) for leaf in leaves]
    budgets = sorted({*_BUDGETS, budget})
    return [CurvePoint(size, _speed(tuned, size), _speed(held_out, size) if held_out else None) for size in budgets]


def _folds(group: ShapeGroup) -> Ints:
    """Each shape's fold. Folds go by size, so that a shape is never judged by its twin in another layout."""
    distinct = np.unique(group.questions.sizes, axis=0).tolist()
    shuffled = np.argsort([zlib.crc32(str(sizes).encode()) for sizes in distinct], kind="stable")
    return (np.argsort(shuffled) % _FOLDS)[group.questions.size_ids]


def _speed(judged_on: list[tuple[Leaf, Mask]], budget: int) -> float:
    loss = weight = 0.0
    for leaf, rows in judged_on:
        losses = leaf.group.losses
        loss += float(losses.weights[rows] @ served(losses.timed[rows], leaf.final_columns(budget)))
        weight += losses.weights[rows].sum()
    return math.exp(-loss / weight) if weight else 1.0
