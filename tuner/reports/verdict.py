"""Whether a run's config sets beat Inductor's own configs, and by how much."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean, geometric_mean
from typing import Literal

from tuner.formats.numbers import counted
from tuner.reports.wording import mean_count, printable
from tuner.selection import Outcome, ShapeComparison

LEVEL_WITHIN = 0.01  # a smaller difference is called level, even where the noise is less or unknown

ShapeVerdict = Literal["faster", "level", "slower"]


@dataclass(frozen=True)
class KeyFigure:
    """A number and the words that follow it. A figure that rests on times says whether they were measured."""

    value: str
    meaning: str


@dataclass(frozen=True)
class Verdict:
    headline: str
    figures: list[KeyFigure]


def shape_verdict(shape: ShapeComparison) -> ShapeVerdict | None:
    """How a shape's set did against the best of Inductor's own configs. None if either has no time."""
    if not shape.time_us or not shape.stock_us:
        return None
    gain_us = shape.stock_us - shape.time_us
    if abs(gain_us) <= max(shape.noise_us, LEVEL_WITHIN * shape.stock_us):
        return "level"
    return "faster" if gain_us > 0 else "slower"


def verdict_of(outcome: Outcome) -> Verdict:
    figures = [*_speedup_figures(outcome), *_held_out_figures(outcome), *_candidate_figures(outcome)]
    return Verdict(_headline(outcome), figures)


def mean_stock_candidates(outcome: Outcome) -> float:
    """How many configs Inductor's own list has for a shape, on average."""
    return fmean(shape.stock_candidates for shape in outcome.comparison.shapes)


def _headline(outcome: Outcome) -> str:
    if not outcome.selection.sets:
        return "No shape has a working config that a set may offer, so Inductor keeps its own configs."
    shapes = outcome.comparison.shapes
    tally = Counter(shape_verdict(shape) for shape in shapes)
    compared = len(shapes) - tally[None]
    if not compared:
        return "No shape has a time for both its set and Inductor's own configs, so they cannot be compared."

    evidence = outcome.run.evidence
    if tally["faster"]:
        opening = f"{evidence.capitalize()} to be faster than Inductor's own configs on {tally['faster']:,}"
        headline = f"{opening} of {counted(compared, 'shape')}, level on {tally['level']:,}"
    else:
        opening = f"No {evidence} gain over Inductor's own configs: level on {tally['level']:,}"
        headline = f"{opening} of {counted(compared, 'shape')}"
    headline += f", slower on {tally['slower']:,}."
    if tally[None]:
        headline += f" The figures leave out {counted(tally[None], 'shape')} with no times to compare."
    return headline


def _speedup_figures(outcome: Outcome) -> list[KeyFigure]:
    evidence, comparison = outcome.run.evidence, outcome.comparison
    compared = [shape for shape in comparison.shapes if shape.speedup]
    if not compared or not outcome.selection.sets:
        return []
    worst = min(compared, key=lambda shape: shape.speedup or 0)
    speedups = [
        (comparison.geomean_speedup, "over the best of Inductor's own configs, geometric mean"),
        (comparison.weighted_speedup, "of the total time, with shapes weighted by their calls"),
        (worst.speedup, f"on the worst shape, {printable(worst.problem)}"),
    ]
    over_library = [shape.library_us / shape.time_us for shape in compared if shape.library_us and shape.time_us]
    if over_library:
        speedups.append((geometric_mean(over_library), "over the vendor library, geometric mean"))
    return [KeyFigure(f"{speedup:.3f}x", f"{evidence} speedup {scope}") for speedup, scope in speedups]


def _held_out_figures(outcome: Outcome) -> list[KeyFigure]:
    speed = outcome.selection.held_out_speed
    if not speed:
        return []
    meaning = f"of the best {outcome.run.evidence} speed, on shapes held out when choosing the sets"
    return [KeyFigure(f"{speed:.1%}", meaning)]


def _candidate_figures(outcome: Outcome) -> list[KeyFigure]:
    if not outcome.selection.sets:
        return []
    candidates = mean_count(fmean(shape.candidates for shape in outcome.comparison.shapes))
    stock_candidates = mean_count(mean_stock_candidates(outcome))
    noun = "config" if candidates == "1" else "configs"
    # Only a measured set may take the place of Inductor's list.
    relation = "against" if outcome.run.evidence == "measured" else "added to"
    return [KeyFigure(candidates, f"candidate {noun} for each shape, {relation} Inductor's own {stock_candidates}")]
