"""The numbers behind the report's figures."""

import math

import numpy as np

from roofline.config_array import Floats
from tuner.reports.roofline_points import RooflinePoint, roofline_point
from tuner.results import FAILED_SLOWDOWN, RunResult
from tuner.selection import Comparison


def roofline_points(run: RunResult, comparison: Comparison) -> list[RooflinePoint]:
    return [roofline_point(s.problem, run.gpu, s.time_us, s.count) for s in comparison.shapes if s.time_us]


def trial_speeds(run: RunResult) -> Floats:
    """For each shape and trial, the speed of the best config so far, as a share of the best that was tried."""
    times = np.full((len(run.shapes), max((len(shape.trials) for shape in run.shapes), default=0)), np.inf)
    for row, shape in zip(times, run.shapes, strict=True):
        row[: len(shape.trials)] = [timing.time_us or np.inf for timing in shape.trials.values()]
    so_far = np.minimum.accumulate(times[np.isfinite(times).any(axis=1)], axis=1)
    return np.maximum(so_far[:, -1:] / so_far, 1 / FAILED_SLOWDOWN)


def stock_speed(run: RunResult, comparison: Comparison) -> float | None:
    """On the same scale as the selection's curve: a share of the best time found, weighted by calls."""
    logs, weights = [], []
    for shape, compared in zip(run.shapes, comparison.shapes, strict=True):
        if compared.stock_us:
            logs.append(math.log(min(t.time_us for t in shape.times.values() if t.time_us) / compared.stock_us))
            weights.append(shape.count)
    return math.exp(np.average(logs, weights=weights)) if logs else None


def funnel_stages(run: RunResult, comparison: Comparison) -> list[tuple[str, float, str]]:
    stages = [
        ("space", [shape.funnel.space for shape in run.shapes], "every config considered"),
        ("legal", [shape.funnel.legal for shape in run.shapes], "within the GPU's hard limits"),
        ("kept", [shape.funnel.kept for shape in run.shapes], "near the best, by the model"),
        ("tried", [len(shape.trials) for shape in run.shapes], "by the search, kept ones first"),
        ("chosen", [shape.candidates for shape in comparison.shapes if shape.set_name], "for Inductor to try"),
    ]
    return [(name, sum(sizes) / max(len(sizes), 1), meaning) for name, sizes, meaning in stages]
