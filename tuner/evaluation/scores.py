"""How well estimates rank and time the configs of shapes that were recorded."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from roofline.config_array import Floats, Ints, Mask
from tuner.evaluation.timed_shapes import TimedShape
from tuner.formats import markdown
from tuner.results import FAILED_SLOWDOWN

_GOOD = 1.5  # errors are taken over the configs within this factor of the best; the rest are never chosen


@dataclass(frozen=True)
class Scores:
    first: float  # the speed of the first choice
    first_three: float
    median_error: float
    worst_tenth_error: float


def speed(shape: TimedShape, chosen: Ints | Mask) -> float:
    """The fastest recorded time over the fastest of those chosen."""
    return max(float(shape.times_us.min() / shape.times_us[chosen].min(initial=np.inf)), 1 / FAILED_SLOWDOWN)


def geomean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


def ranking_scores(estimated: Iterable[tuple[TimedShape, Floats]]) -> Scores:
    """Score estimates against recorded times.

    Ties are broken at random, so that the order of a recording's rows helps nobody.
    """
    rng = np.random.default_rng(0)
    firsts, threes, errors = [], [], []
    for shape, estimates_us in estimated:
        order = np.lexsort((rng.random(len(estimates_us)), estimates_us))
        firsts.append(speed(shape, order[:1]))
        threes.append(speed(shape, order[:3]))
        good = (shape.times_us <= _GOOD * shape.times_us.min()) & np.isfinite(estimates_us)
        errors.append(abs(estimates_us[good] / shape.times_us[good] - 1))
    pooled = np.concatenate(errors)
    return Scores(geomean(firsts), geomean(threes), *(np.percentile(pooled, (50, 90)) if pooled.size else [np.nan] * 2))


def scores_table(scores: Mapping[str, Scores]) -> str:
    header = ("Estimate", "First choice", "First three", "Median error", "90th percentile")
    rows = [
        (name, *("" if np.isnan(value) else f"{value:.1%}" for value in vars(score).values()))
        for name, score in scores.items()
    ]
    return markdown.table(header, rows, numeric=header[1:])
