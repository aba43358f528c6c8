"""The selected sets against Inductor's stock list, shape by shape."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from tuner.results import RunResult, ShapeResult, Timing
from tuner.selection.losses import configs_for
from tuner.selection.select_sets import Selection


@dataclass(frozen=True)
class ShapeComparison:
    """A shape that no set covers has no `set_name`, and keeps stock's config and time."""

    problem: Problem
    count: float
    set_name: str | None
    config: Config | None
    time_us: float | None
    stock_config: Config | None
    stock_us: float | None
    library_us: float | None
    noise_us: float
    candidates: int
    stock_candidates: int

    @property
    def speedup(self) -> float | None:
        return self.stock_us / self.time_us if self.stock_us and self.time_us else None


@dataclass(frozen=True)
class Comparison:
    """Overall figures count the shapes that have both times, and are None when none has."""

    shapes: list[ShapeComparison]

    @property
    def geomean_speedup(self) -> float | None:
        logs = [math.log(shape.speedup) for shape in self.shapes if shape.speedup]
        return math.exp(sum(logs) / len(logs)) if logs else None

    @property
    def weighted_speedup(self) -> float | None:
        """Of the workload's total time, with each shape as often as it is called."""
        totals = [(s.count * s.stock_us, s.count * s.time_us) for s in self.shapes if s.stock_us and s.time_us]
        return sum(stock for stock, _ in totals) / sum(ours for _, ours in totals) if totals else None


@dataclass(frozen=True)
class Outcome:
    """One op's results."""

    run: RunResult
    selection: Selection
    comparison: Comparison


def compare(run: RunResult, selection: Selection) -> Comparison:
    return Comparison([_compare_shape(run, selection, shape) for shape in run.shapes])


def _compare_shape(run: RunResult, selection: Selection, shape: ShapeResult) -> ShapeComparison:
    covering = [entry for entry in selection.sets if entry.covers(shape.problem)]
    candidates = configs_for(covering, shape.problem, run.gpu) or shape.stock
    (config, ours), (stock_config, stock) = _fastest(shape, candidates), _fastest(shape, shape.stock)
    return ShapeComparison(
        problem=shape.problem,
        count=shape.count,
        set_name=covering[0].name if covering else None,
        config=config,
        time_us=ours.time_us,
        stock_config=stock_config,
        stock_us=stock.time_us,
        library_us=shape.library.time_us if shape.library else None,
        noise_us=max(ours.noise_us, stock.noise_us),
        candidates=len(candidates),
        stock_candidates=len(shape.stock),
    )


def _fastest(shape: ShapeResult, configs: Iterable[Config]) -> tuple[Config | None, Timing]:
    timed = [(config, shape.times[config]) for config in configs if config in shape.times]
    working = [(config, timing) for config, timing in timed if timing.time_us]
    return min(working, key=lambda pair: pair[1].time_us or 0) if working else (None, Timing())
