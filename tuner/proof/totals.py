"""From the graphs' trials to the program's figures, and to whatever speaks against the table."""

import math
import statistics
from collections.abc import Sequence

from tuner.proof.trial import SideResult, Trial
from tuner.proof_results import MAX_AUTOTUNED, PLAIN_COMPILE, WITH_TABLE, Way, WayFigures
from tuner.reports.verdict import LEVEL_WITHIN

_MOST_ERROR = 0.05  # of an output's norm; bf16 sums in another order stay well below it
_ROUNDING_SPREAD = 4  # the table may differ from plain compile by this many times what max-autotune does


def figures_of(sides: Sequence[SideResult]) -> WayFigures:
    """One way's totals over the graphs."""
    benchmarks = sum(side.compiled.benchmarks for side in sides)
    if not sides[0].rounds_us:
        return WayFigures(benchmarks)
    compile_s = sum(side.compiled.compile_s or 0 for side in sides)
    run_us = sum(statistics.median(side.rounds_us) for side in sides)
    noise_us = math.hypot(*(_spread(side.rounds_us) for side in sides))
    profiles = [side.triton_us for side in sides if side.triton_us]
    if len(profiles) < len(sides):
        return WayFigures(benchmarks, compile_s, run_us, noise_us)
    generated_us, templates_us = map(sum, zip(*profiles, strict=True))
    return WayFigures(benchmarks, compile_s, run_us, noise_us, generated_us, templates_us)


def slowdown(plain: WayFigures, ours: WayFigures) -> str | None:
    if not (plain.run_us and ours.run_us):
        return None
    if ours.run_us - plain.run_us <= max(plain.noise_us, ours.noise_us, LEVEL_WITHIN * plain.run_us):
        return None
    return f"The table makes the program slower: it takes {ours.run_us / plain.run_us:.3f}x plain compile's time."


def wrong_numbers(trial: Trial) -> str | None:
    """Max-autotune only rounds otherwise than plain compile, so it shows how far apart right results can be."""
    pairs = zip(_errors(trial, WITH_TABLE), _errors(trial, MAX_AUTOTUNED), strict=True)
    wrong = [ours for ours, rounding in pairs if ours > max(_MOST_ERROR, _ROUNDING_SPREAD * rounding)]
    if not wrong:
        return None
    return f"With the table, {_difference(trial, wrong)}."


def unsteady_numbers(trial: Trial) -> str | None:
    apart = [error for error in _errors(trial, MAX_AUTOTUNED) if error > _MOST_ERROR]
    if not apart:
        return None
    return f"Under max-autotune, {_difference(trial, apart)}. The check of the table allows for that, and so is weaker."


def _difference(trial: Trial, errors: Sequence[float]) -> str:
    graph, total = trial.graph, len(trial.sides[PLAIN_COMPILE].sketches)
    return (
        f"the numbers of the {graph.pass_} graph {graph.key} differ from plain compile's: "
        f"{len(errors)} of its {total} results, by up to {max(errors):.0%}"
    )


def _errors(trial: Trial, way: Way) -> list[float]:
    """Each result's distance from plain compile's, as a share of the larger one's norm."""
    errors = []
    for ours, plain in zip(trial.sides[way].sketches, trial.sides[PLAIN_COMPILE].sketches, strict=True):
        size = max(math.hypot(*ours), math.hypot(*plain))
        errors.append(math.dist(ours, plain) / size if size else 0.0)
    return errors


def _spread(times_us: Sequence[float]) -> float:
    low, _, high = statistics.quantiles(times_us, n=4, method="inclusive")
    return high - low
