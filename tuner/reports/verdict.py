"""Whether a user's kernels run faster, or compile sooner, with a run's sets than without."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from autotune_configs.offers import MAX_AUTOTUNE, MODES, PLAIN, Mode
from tuner.families import OPS, family_of
from tuner.formats.numbers import counted
from tuner.reports.wording import IN_MODE, mean_count, printable
from tuner.selection import Basis, Outcome, ShapeComparison
from tuner.selection.contest import fastest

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


def shape_verdict(shape: ShapeComparison, basis: Basis) -> ShapeVerdict | None:
    """How a shape does with the table. None if it cannot be compared."""
    gain = shape.gains.get(basis)
    if gain is None:
        return None
    saved_us = gain.stock_us - gain.time_us
    if abs(saved_us) <= max(gain.noise_us, LEVEL_WITHIN * gain.stock_us):
        return "level"
    return "faster" if saved_us > 0 else "slower"


def modes_compared(outcome: Outcome) -> list[Mode]:
    """The modes that have a gain. Plain compile comes first, as every user has it."""
    return [mode for mode in MODES if outcome.comparison.compared(mode)]


def verdict_of(outcome: Outcome) -> Verdict:
    if not outcome.selection.sets:
        return Verdict(_why_no_set(outcome), [])
    modes = modes_compared(outcome)
    figures = [figure for mode in modes for figure in _gain_figures(outcome, mode)]
    figures += [*_knob_figures(outcome), *_switch_figures(outcome), *_triton_figures(outcome)]
    figures += [*_yardstick_figures(outcome), *_held_out_figures(outcome)]
    figures += [figure for mode in MODES for figure in _compile_figures(outcome, mode)]
    sentences = [_tally(outcome, mode) for mode in modes] or ["No gain is stated, since no shape can be compared."]
    return Verdict(" ".join([*sentences, *_about_plain_compile(outcome)]), figures)


def _why_no_set(outcome: Outcome) -> str:
    if any(shape.lacks_baseline for shape in outcome.comparison.shapes):
        return "No gain is stated and no set is proposed, since the times of Inductor's own configs are incomplete."
    if outcome.selection.left_alone:
        return "No set would serve its shapes as well as Inductor's own configs do, so they stay."
    return "No shape has a working config that a set may offer, so Inductor keeps its own configs."


def _tally(outcome: Outcome, mode: Mode) -> str:
    evidence, shapes = outcome.run.evidence, outcome.comparison.compared(mode)
    tally = Counter(shape_verdict(shape, mode) for shape in shapes)
    of_all = f"of {counted(len(shapes), 'shape')}"
    if tally["faster"]:
        result = f"{evidence} to be faster with the table on {tally['faster']:,} {of_all}, level on {tally['level']:,}"
    else:
        result = f"no {evidence} gain: level on {tally['level']:,} {of_all}"
    changed = f"the winner changes on {outcome.comparison.winners_changed(mode):,}"
    return f"{IN_MODE[mode].capitalize()}, {result}, slower on {tally['slower']:,}; {changed}."


def _about_plain_compile(outcome: Outcome) -> list[str]:
    """Why it has no gain, where it has none."""
    if outcome.comparison.compared(PLAIN):
        return []
    if OPS[outcome.run.op].has_library:
        return ["Plain compile calls the vendor library, with or without the table."]
    if outcome.run.evidence == "predicted":
        return ["Plain compile keeps its defaults, which only a measurement replaces."]
    return ["Plain compile keeps its defaults, which have no times here."]


def _gain_figures(outcome: Outcome, mode: Mode) -> list[KeyFigure]:
    comparison, gain = outcome.comparison, f"{outcome.run.evidence} gain"
    worst = min(comparison.compared(mode), key=lambda shape: shape.gains[mode].speedup)
    return [
        KeyFigure(
            f"{comparison.gain(mode):.3f}x", f"{gain} {IN_MODE[mode]}, geometric mean, {_baseline(outcome, mode)}"
        ),
        KeyFigure(f"{comparison.weighted_gain(mode):.3f}x", f"{gain} of its total time, with shapes weighted by calls"),
        KeyFigure(f"{worst.gains[mode].speedup:.3f}x", f"{gain} on its worst shape, {printable(worst.problem)}"),
    ]


def _baseline(outcome: Outcome, mode: Mode) -> str:
    """What a mode's gain is measured against."""
    run = outcome.run
    if mode == PLAIN:
        return "over Inductor's default"
    if OPS[run.op].has_library:
        if all(shape.library_us for shape in outcome.comparison.compared(mode)):
            return "with the vendor library a choice on both sides"
        return "at most: the vendor library, a choice on both sides, lacks times here"
    if not family_of(run.op).autotuning.DESCENDS:
        return "over Inductor's list"
    if all(shape.baseline.descended for shape in run.shapes):
        return "over Inductor's list and its coordinate descent"
    return "at most: over Inductor's list and default, as its coordinate descent lacks times here"


def _knob_figures(outcome: Outcome) -> list[KeyFigure]:
    gain = outcome.comparison.gain("knobs")
    if gain is None:
        return []
    meaning = "gain from the three AMD knobs alone: Inductor's own configs, with them reaching the compiler"
    return [KeyFigure(f"{gain:.3f}x", f"{outcome.run.evidence} {meaning}")]


def _switch_figures(outcome: Outcome) -> list[KeyFigure]:
    """What templates that the user's settings leave out would add, with a few of Inductor's configs for each."""
    comparison, figures = outcome.comparison, []
    for switch in family_of(outcome.run.op).switches:
        if gain := comparison.gain(switch):
            where = f"on the {counted(len(comparison.compared(switch)), 'shape')} that Inductor would try it for"
            meaning = f"{outcome.run.evidence} further gain from switching on {switch}, {where}"
            figures.append(KeyFigure(f"{gain:.3f}x", meaning))
    return figures


def _triton_figures(outcome: Outcome) -> list[KeyFigure]:
    """Triton against Triton, where that says something which the user's gain does not."""
    gain, users_gain = (outcome.comparison.gain(basis) for basis in ("triton", MAX_AUTOTUNE))
    if gain is None or round(gain, 3) == round(users_gain or 0, 3):
        return []
    meaning = "speedup of Triton against Triton, over max-autotune's list alone; a program gains less"
    return [KeyFigure(f"{gain:.3f}x", f"{outcome.run.evidence} {meaning}")]


def _yardstick_figures(outcome: Outcome) -> list[KeyFigure]:
    """The best config against a library call that the user could write instead."""
    speeds, name = [], None
    for shape in outcome.run.shapes:
        best = fastest(shape, shape.eligible)
        if best and shape.yardstick and shape.yardstick.time_us:
            speeds.append(shape.yardstick.time_us / (shape.times[best].time_us or math.inf))
            name = family_of(shape.problem.op).shapes.yardstick(shape.problem)
    if not name:
        return []
    where = f"on the {counted(len(speeds), 'shape')} where that does the same work"
    caveat = "it is no part of the gain, and uses the times that chose that config"
    meaning = f"{outcome.run.evidence} speed of the best config against {name}, {where}; {caveat}"
    return [KeyFigure(f"{statistics.geometric_mean(speeds):.3f}x", meaning)]


def _held_out_figures(outcome: Outcome) -> list[KeyFigure]:
    speed = outcome.selection.held_out_speed
    if not speed:
        return []
    meaning = f"of the best {outcome.run.evidence} speed, on shapes held out when choosing the sets"
    return [KeyFigure(f"{speed:.1%}", meaning)]


def _compile_figures(outcome: Outcome, mode: Mode) -> list[KeyFigure]:
    comparison = outcome.comparison
    candidates = comparison.candidates(mode)
    if candidates is None:
        return []
    with_table, change_s = mean_count(candidates.with_table), comparison.compile_change_s(mode)
    noun = "config" if with_table == "1" else "configs"
    counts = f"candidate {noun} for each shape {IN_MODE[mode]}, against {mean_count(candidates.without_table)}"
    if change_s:
        time = f"an estimated {mean_count(abs(change_s))} s {'more' if change_s > 0 else 'less'} compile time in all"
    else:
        time = "the same compile time"
    return [KeyFigure(with_table, f"{counts} without the table: {time}")]
