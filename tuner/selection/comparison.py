"""The selected sets against what Inductor does without them, shape by shape."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, MODES, PLAIN, Mode
from autotune_configs.problems import Problem
from tuner.families import family_of
from tuner.families.switches import Switch
from tuner.results import RunResult, ShapeResult
from tuner.selection.contest import (
    Choice,
    Contest,
    fastest,
    knobs_contest,
    library_contest,
    max_autotune_contest,
    plain_contest,
    switch_contest,
    timing_of,
    triton_contest,
)
from tuner.selection.gains import Gain, gain_of
from tuner.selection.harm import lacks_baseline
from tuner.selection.library import says_library
from tuner.selection.losses import configs_for
from tuner.selection.select_sets import Selection

_CACHED_COMPILE_S = 0.05  # a quicker compile only read Triton's cache

# A mode's gain is the user's. `triton` is the set against max-autotune's list alone. `knobs` is what that list
# would gain under max-autotune if AMD's knobs reached the compiler. A switch's is what it would add to the table's.
Basis = Mode | Literal["triton", "knobs"] | Switch


@dataclass(frozen=True)
class Candidates:
    """How many Triton configs Inductor compiles for a shape."""

    without_table: float
    with_table: float


@dataclass(frozen=True)
class ShapeComparison:
    """The configs and times are Triton's alone, as the final round gave them. `gains` is what a user gets.

    A shape that no set covers has no `set_name`, and keeps stock's config and time. One that a set leaves to the
    library keeps those too.
    """

    problem: Problem
    count: float
    set_name: str | None
    config: Config | None
    time_us: float | None
    stock_config: Config | None
    stock_us: float | None
    library_us: float | None
    noise_us: float
    set_size: int
    plain_config: Config | None  # what plain compile gets in place of its default
    gains: dict[Basis, Gain]  # without a basis on which the shape cannot be compared
    candidates: dict[Mode, Candidates]  # without a mode in which Inductor compiles none, or it is not known
    lacks_baseline: bool

    @property
    def speedup(self) -> float | None:
        return self.stock_us / self.time_us if self.stock_us and self.time_us and not self.lacks_baseline else None


@dataclass(frozen=True)
class Comparison:
    """Overall figures count the shapes that can be compared, and are None when none can."""

    shapes: list[ShapeComparison]
    compile_s: float  # of one candidate

    @property
    def geomean_speedup(self) -> float | None:
        """Over the best of max-autotune's Triton list, on the times that chose the sets. No user gains this much."""
        logs = [math.log(shape.speedup) for shape in self.shapes if shape.speedup]
        return math.exp(sum(logs) / len(logs)) if logs else None

    def compared(self, basis: Basis) -> list[ShapeComparison]:
        return [shape for shape in self.shapes if basis in shape.gains]

    def gain(self, basis: Basis) -> float | None:
        """The geometric mean of the shapes' speedups."""
        speedups = [shape.gains[basis].speedup for shape in self.compared(basis)]
        return statistics.geometric_mean(speedups) if speedups else None

    def weighted_gain(self, basis: Basis) -> float | None:
        """Of the total time, with each shape as often as it is called."""
        shapes = self.compared(basis)
        stock_us = sum(shape.count * shape.gains[basis].stock_us for shape in shapes)
        return stock_us / sum(shape.count * shape.gains[basis].time_us for shape in shapes) if shapes else None

    def winners_changed(self, basis: Basis) -> int:
        return sum(shape.gains[basis].ours != shape.gains[basis].stock for shape in self.compared(basis))

    def candidates(self, mode: Mode) -> Candidates | None:
        """For a shape, on average."""
        counts = [shape.candidates[mode] for shape in self.shapes if mode in shape.candidates]
        if not counts:
            return None
        without_table = statistics.fmean(count.without_table for count in counts)
        return Candidates(without_table, statistics.fmean(count.with_table for count in counts))

    def compile_change_s(self, mode: Mode) -> float:
        """An estimate of the processor time that the table adds to compiling all the shapes. Below 0 it saves."""
        counts = [shape.candidates[mode] for shape in self.shapes if mode in shape.candidates]
        return self.compile_s * sum(count.with_table - count.without_table for count in counts)


@dataclass(frozen=True)
class Outcome:
    """One op's results."""

    run: RunResult
    selection: Selection
    comparison: Comparison


def compare(run: RunResult, selection: Selection) -> Comparison:
    return Comparison([_compare_shape(run, selection, shape) for shape in run.shapes], _compile_s(run.shapes))


def winners_of(run: RunResult, selection: Selection, shape: ShapeResult) -> list[Choice]:
    """What must be timed afresh to score a shape: both winners of each contest that does not have the same one."""
    pairs = filter(None, (contest.winners for contest in _contests(run, selection, shape).values()))
    return list(dict.fromkeys(choice for pair in pairs if pair[0] != pair[1] for choice in pair))


def _contests(run: RunResult, selection: Selection, shape: ShapeResult) -> dict[Basis, Contest]:
    if lacks_baseline(shape):
        return {}
    offered, for_plain = (configs_for(selection.sets, shape.problem, run.gpu, mode) for mode in (MAX_AUTOTUNE, PLAIN))
    is_library = says_library(selection.sets, shape.problem)
    contests: dict[Basis, Contest] = {} if is_library else {"triton": triton_contest(shape, offered)}
    if run.evidence == "measured":  # a prediction changes nothing in plain compile
        contests[PLAIN] = plain_contest(shape, run.gpu, for_plain)
    if not family_of(run.op).autotuning.why_not_offered(shape.problem, run.gpu, shape.stock):
        if is_library:
            contests[MAX_AUTOTUNE] = library_contest(shape, run.gpu)
        else:
            contests[MAX_AUTOTUNE] = max_autotune_contest(shape, run.gpu, offered, _replaces(run))
        if run.gpu.is_amd and (knobs := knobs_contest(shape, run.gpu)):
            contests["knobs"] = knobs
        for switch in family_of(run.op).switches:
            if switched := switch_contest(contests[MAX_AUTOTUNE], switch):
                contests[switch] = switched
    return contests


def _replaces(run: RunResult) -> bool:
    return run.evidence == "measured" and not run.variant


def _compare_shape(run: RunResult, selection: Selection, shape: ShapeResult) -> ShapeComparison:
    traits = shape.problem.traits()
    covering = [entry for entry in selection.sets if entry.mode == MAX_AUTOTUNE and entry.covers_traits(traits)]
    for_library = [entry for entry in covering if entry.is_library]
    covering = for_library or covering
    offered = configs_for(covering, shape.problem, run.gpu)
    for_plain = configs_for(selection.sets, shape.problem, run.gpu, PLAIN)
    config, stock_config = fastest(shape, offered or shape.stock), fastest(shape, shape.stock)
    ours, stock = (shape.times[winner] if winner else None for winner in (config, stock_config))
    contests = _contests(run, selection, shape)
    gains = {basis: gain_of(contest, run.evidence == "measured") for basis, contest in contests.items()}
    return ShapeComparison(
        problem=shape.problem,
        count=shape.count,
        set_name=covering[0].name if covering else None,
        config=config,
        time_us=ours.time_us if ours else None,
        stock_config=stock_config,
        stock_us=stock.time_us if stock else None,
        library_us=timing_of(shape, None).time_us,
        noise_us=max((timing.noise_us for timing in (ours, stock) if timing), default=0),
        set_size=len(offered),
        plain_config=next(iter(for_plain), None),
        gains={basis: gain for basis, gain in gains.items() if gain},
        candidates=_candidates(run, shape, offered, for_plain, bool(for_library)),
        lacks_baseline=lacks_baseline(shape),
    )


def _candidates(
    run: RunResult, shape: ShapeResult, offered: list[Config], for_plain: list[Config], is_library: bool
) -> dict[Mode, Candidates]:
    stock = {*shape.stock, *shape.baseline.rivals}
    with_table = offered if is_library or (offered and _replaces(run)) else stock.union(offered)
    counts = {
        PLAIN: Candidates(len(shape.baseline.plain), len(for_plain or shape.baseline.plain)),
        MAX_AUTOTUNE: Candidates(len(stock), len(with_table)),
    }
    return {mode: counts[mode] for mode in MODES if counts[mode].with_table or counts[mode].without_table}


def _compile_s(shapes: Sequence[ShapeResult]) -> float:
    """The median of the run's real compiles."""
    timings = (timing for shape in shapes for timing in (*shape.trials.values(), *shape.times.values()))
    seconds = [timing.binary.compile_s for timing in timings if timing.binary]
    usual_s = [family_of(shape.problem.op).usual_compile_s for shape in shapes]
    return statistics.median([one for one in seconds if one > _CACHED_COMPILE_S] or usual_s or [0.0])
