"""The plots of the HTML report, and the numbers behind them."""

import math
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from roofline.config_array import Floats
from tuner.reports.plots.canvas import as_svg, look_of
from tuner.reports.plots.roofline import roofline_axes
from tuner.reports.plots.run import candidates_axes, gain_axes, trials_axes
from tuner.reports.roofline_points import RooflinePoint, roofline_point
from tuner.reports.verdict import modes_compared
from tuner.reports.wording import IN_MODE, mean_count
from tuner.results import FAILED_SLOWDOWN, RunResult
from tuner.selection import Outcome


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    svg: str  # markup from matplotlib, which has escaped the text in it


def draw_charts(outcome: Outcome) -> list[Chart]:
    """The plots for which the run has data."""
    run, look = outcome.run, look_of(outcome.run.evidence)
    plots = []

    points = _roofline_points(outcome)
    if points:
        caption = "Each shape with the best config of its set. A mark's area shows its share of the time."
        plots.append(("Roofline", caption, roofline_axes(run.gpu, points, look)))

    for mode in modes_compared(outcome):
        speedups = [shape.gains[mode].speedup for shape in outcome.comparison.compared(mode)]
        caption = "What Inductor picks for each shape with the table, against what it picks without."
        plots.append((f"Gain {IN_MODE[mode]}", caption, gain_axes(speedups, look)))

    speeds = trial_speeds(run)
    if speeds.size:
        caption = "As a share of the best tried. If it still rises at the end, raise --trials."
        plots.append(("Speed against trials", caption, trials_axes(speeds, look)))

    if outcome.selection.curve:
        label = f"Inductor's own {mean_count(fmean(len(shape.stock) for shape in run.shapes))} configs"
        axes = candidates_axes(outcome.selection.curve, stock_speed(outcome), label, look)
        caption = "As a share of the best found. Each candidate costs every user a compile."
        plots.append(("Speed against candidates", caption, axes))

    return [Chart(title, caption, as_svg(axes)) for title, caption, axes in plots]


def trial_speeds(run: RunResult) -> Floats:
    """The speed of the best config so far, as a share of the best that was tried.

    There is a column for each trial, and a row for each shape on which some trial ran.
    """
    most_trials = max((len(shape.trials) for shape in run.shapes), default=0)
    times_us = np.full((len(run.shapes), most_trials), np.inf)
    for row, shape in zip(times_us, run.shapes, strict=True):
        row[: len(shape.trials)] = [timing.time_us or np.inf for timing in shape.trials.values()]
    ran = np.isfinite(times_us).any(axis=1)
    best_so_far_us = np.minimum.accumulate(times_us[ran], axis=1)
    return np.maximum(best_so_far_us[:, -1:] / best_so_far_us, 1 / FAILED_SLOWDOWN)


def stock_speed(outcome: Outcome) -> float | None:
    """The speed of Inductor's own configs as a share of the best found, weighted by calls as the sets' curve is."""
    log_speeds, calls = [], []
    for shape, compared in zip(outcome.run.shapes, outcome.comparison.shapes, strict=True):
        if compared.stock_us:
            best_us = min(timing.time_us for timing in shape.times.values() if timing.time_us)
            log_speeds.append(math.log(best_us / compared.stock_us))
            calls.append(shape.count)
    return math.exp(np.average(log_speeds, weights=calls)) if log_speeds else None


def _roofline_points(outcome: Outcome) -> list[RooflinePoint]:
    gpu, shapes = outcome.run.gpu, outcome.comparison.shapes
    return [roofline_point(shape.problem, gpu, shape.time_us, shape.count) for shape in shapes if shape.time_us]
