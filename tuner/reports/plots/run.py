"""What a tuning run gained, and how soon."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from roofline.config_array import Floats
from tuner.reports.plots.canvas import GREY, MANY_MARKS, Look, new_axes
from tuner.selection import CurvePoint

_WORSE = "#b91c1c"


def gain_axes(speedups: Sequence[float], look: Look) -> Axes:
    """A bar for each shape's gain or loss. Of very many shapes, evenly spaced ones stand for the rest."""
    axes = new_axes("shapes, from the largest gain to the largest loss", f"{look.evidence} gain")
    gains = np.sort(speedups)[::-1] - 1
    if len(gains) > MANY_MARKS:
        ranks = np.linspace(0, len(gains) - 1, MANY_MARKS).round().astype(int)
    else:
        ranks = np.arange(len(gains))
    edges = np.append(ranks, len(gains))
    for heights, colour in ((np.maximum(gains, 0), look.colour), (np.minimum(gains, 0), _WORSE)):
        face = "none" if look.hatch else colour
        axes.stairs(heights[ranks], edges, fill=True, facecolor=face, edgecolor=colour, lw=0.8, hatch=look.hatch)
    axes.axhline(0, color=GREY, linewidth=1)
    margin = max(0.08 * np.ptp(np.append(gains, 0)), 0.01)
    axes.set(xlim=(0, len(gains)), ylim=(min(gains[-1], 0) - margin, max(gains[0], 0) + margin))
    return _with_percentages(axes)


def trials_axes(speeds: Floats, look: Look) -> Axes:
    """The speed found after each trial. `speeds` has a row for each shape and a column for each trial."""
    axes = new_axes("trials for each shape", f"{look.evidence} speed")
    trials = np.arange(1, speeds.shape[1] + 1)
    mean = np.exp(np.log(speeds).mean(axis=0))
    axes.plot(trials, mean, look.line, color=look.colour, marker="o", ms=3, mfc=look.fill, label="geometric mean")
    if len(speeds) >= 10:
        axes.plot(
            trials, np.quantile(speeds, 0.1, axis=0), ":", color=look.colour, label="nine shapes in ten do better"
        )
    axes.legend(loc="lower right", frameon=False)
    return _up_to_the_best(axes)


def candidates_axes(curve: Sequence[CurvePoint], stock_speed: float | None, stock_label: str, look: Look) -> Axes:
    """The speed that sets of each size give, with a line for Inductor's own configs."""
    axes = new_axes("candidates in a config set", f"{look.evidence} speed")
    budgets = [point.candidates for point in curve]
    speeds = [point.speed for point in curve]
    axes.plot(budgets, speeds, look.line, color=look.colour, marker="o", mfc=look.fill, label="on the tuned shapes")
    if all(point.held_out_speed for point in curve):
        held_out = [point.held_out_speed or 0 for point in curve]
        axes.plot(budgets, held_out, ":", color=look.colour, marker="s", mfc=look.fill, label="on held-out shapes")
    if stock_speed:
        axes.axhline(stock_speed, color=GREY, linewidth=1, label=stock_label)
    axes.legend(loc="lower right", framealpha=0.85, edgecolor="none")
    return _up_to_the_best(axes)


def _up_to_the_best(axes: Axes) -> Axes:
    bottom = min(axes.get_ylim()[0], 0.99)
    axes.set_ylim(bottom, 1 + 0.05 * (1 - bottom))
    return _with_percentages(axes)


def _with_percentages(axes: Axes) -> Axes:
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return axes
