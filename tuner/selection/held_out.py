"""How sets do on shapes that selection did not see."""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from roofline.config_array import Ints, Mask
from tuner.selection.splitting import Leaf, ShapeGroup, grow
from tuner.selection.subsets import served

HARMFUL_SLOWDOWN = 1.1
FEWEST_SIZES_TO_GENERALISE = 200  # fewer cannot show that harm is rare

_MOST_HARMED = 0.04  # of the held-out shapes; on dense recordings, 1% to 2% are
_LEAST_SPEED, _LEAST_TRITON_SPEED = 0.997, 0.99
_FOLDS = 4
_FEWEST_SIZES = 2 * _FOLDS
_BUDGETS = (1, 2, 3, 4, 6, 8)

Judged = list[tuple[Leaf, Mask]]  # each leaf with the shapes that it is judged on


@dataclass(frozen=True)
class CurvePoint:
    """A speed is a share of the best time that the run found: a geometric mean weighted by calls."""

    candidates: int
    speed: float
    held_out_speed: float | None  # None when the run has too few shapes to hold any out


@dataclass(frozen=True)
class AgainstStock:
    """The held-out shapes with their sets, against Inductor's own configs. Every shape counts alike."""

    sizes: int  # distinct ones
    speed: float  # with the library a choice on both sides
    triton_speed: float  # without it, as where a fused epilogue makes Triton win
    harmed: float  # the share whose Triton kernel is over `HARMFUL_SLOWDOWN` times slower

    @property
    def generalises(self) -> bool:
        """Whether the sets may decide for shapes that are not near a tuned one."""
        enough = self.sizes >= FEWEST_SIZES_TO_GENERALISE
        fast_enough = self.speed >= _LEAST_SPEED and self.triton_speed >= _LEAST_TRITON_SPEED
        return enough and fast_enough and self.harmed <= _MOST_HARMED


def hold_out(groups: list[ShapeGroup], budget: int) -> Judged:
    """Select again without each fold of the shapes in turn. Empty when there are too few."""
    if _distinct_sizes(groups) < _FEWEST_SIZES:
        return []
    folds = [_folds(group) for group in groups]
    held_out = []
    for fold in range(_FOLDS):
        for leaf in grow(groups, [of_group != fold for of_group in folds], budget):
            held_out.append((leaf, leaf.members & ~leaf.training))
    return held_out


def curve(leaves: list[Leaf], held_out: Judged, budget: int) -> list[CurvePoint]:
    """The speed for several budgets. Every point keeps the leaves grown for `budget`, with more or fewer configs."""
    tuned = [(leaf, leaf.members) for leaf in leaves]
    budgets = sorted({*_BUDGETS, budget})
    return [CurvePoint(size, _speed(tuned, size), _speed(held_out, size) if held_out else None) for size in budgets]


def against_stock(groups: list[ShapeGroup], held_out: Judged) -> AgainstStock | None:
    if not held_out:
        return None
    by_leaf = []
    for leaf, rows in held_out:
        losses = leaf.group.losses
        of_set = served(losses.timed[rows], leaf.final_columns(leaf.budget))
        by_leaf.append([of_set, losses.of_stock[rows], losses.of_library[rows]])
    ours, stock, library = np.concatenate(by_leaf, axis=1)
    if not ours.size:
        return None
    return AgainstStock(
        sizes=_distinct_sizes(groups),
        speed=math.exp(np.mean(np.minimum(stock, library) - np.minimum(ours, library))),
        triton_speed=math.exp(np.mean(stock - ours)),
        harmed=float(np.mean(ours - stock > math.log(HARMFUL_SLOWDOWN))),
    )


def _distinct_sizes(groups: list[ShapeGroup]) -> int:
    return sum(len(set(group.questions.size_ids.tolist())) for group in groups)


def _folds(group: ShapeGroup) -> Ints:
    """Each shape's fold. Folds go by size, so that a shape is never judged by its twin in another layout."""
    distinct = np.unique(group.questions.sizes, axis=0).tolist()
    shuffled = np.argsort([zlib.crc32(str(sizes).encode()) for sizes in distinct], kind="stable")
    return (np.argsort(shuffled) % _FOLDS)[group.questions.size_ids]


def _speed(judged_on: Judged, budget: int) -> float:
    loss = weight = 0.0
    for leaf, rows in judged_on:
        losses = leaf.group.losses
        loss += float(losses.weights[rows] @ served(losses.timed[rows], leaf.final_columns(budget)))
        weight += losses.weights[rows].sum()
    return math.exp(-loss / weight) if weight else 1.0
