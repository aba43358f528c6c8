"""Whether a set or a pin still holds, by a spot check. Each rule gives the reason that a user reads."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, geometric_mean, median

from autotune_configs.configs import Config
from autotune_configs.offers import PLAIN
from autotune_configs.problems import Problem
from roofline.gpus import Gpu
from tuner.families import OPS, clamped
from tuner.recheck.subjects import PinSubject, SetSubject
from tuner.recording import RecordedShape
from tuner.results import RunResult, ShapeResult
from tuner.selection.contest import Choice, by_speed, fastest, plain_contest, timing_of
from tuner.selection.gains import ASSUMED_NOISE, gain_of
from tuner.selection.harm import surely_harms
from tuner.selection.library import library_wins

# How much of its standing a set may lose, beyond twice the noise. They are choices, and the first is selection's limit.
_MOST_LOST, _MOST_LOST_ON_A_SHAPE = 1.05, 1.12


def why_set_fails(subject: SetSubject, shapes: Mapping[Problem, ShapeResult], run: RunResult) -> str | None:
    if subject.entry.is_library:
        lost = [problem for problem in subject.workload if not library_wins(shapes[problem], run.gpu, won_before=True)]
        return f"on {lost[0]}, the library is no longer sure to win" if lost else None
    losses, noises = {}, []
    for problem in subject.workload:
        shape = shapes[problem]
        offered = [clamped(config, problem, run.gpu.arch) for config in subject.entry.configs]
        earlier = subject.earlier.get(problem)
        if cause := _why_worse_than_stock(subject, shape, offered, earlier, run):
            return f"on {problem}, {cause}"
        winner = fastest(shape, offered)
        if winner and earlier:
            losses[problem] = _ground_lost(shape, winner, offered, earlier)
            noises.append(_noise(shape, winner))
    if not losses:
        return None
    noise, mean = fmean(noises), geometric_mean(losses.values())
    if mean > _MOST_LOST + 2 * noise / math.sqrt(len(losses)):
        return f"it lost {mean - 1:.0%} against stock and the library"
    worst = max(losses, key=losses.__getitem__)
    if losses[worst] > _MOST_LOST_ON_A_SHAPE + 2 * noise:
        return f"on {worst}, it lost {losses[worst] - 1:.0%} against stock and the library"
    return None


def why_pin_fails(subject: PinSubject, shape: ShapeResult, gpu: Gpu) -> str | None:
    pin = subject.pin
    pinned = pin.config and clamped(pin.config, shape.problem, gpu.arch)
    time_us = timing_of(shape, pinned).time_us
    if not time_us:
        return f"it no longer works: {timing_of(shape, pinned).error or 'it has no time'}"
    limit = _MOST_LOST + 2 * _noise(shape, pinned)
    (best, *_) = by_speed(shape, [pinned, None, *shape.stock, *shape.baseline.configs])
    if time_us > limit * (timing_of(shape, best).time_us or 0):
        return f"{best or 'the library'} is faster now"
    plain_us = plain_time_us(shape, gpu)
    if plain_us and pin.plain_us and (time_us / plain_us) / (pin.time_us / pin.plain_us) > limit:
        return "it lost some of its lead over plain compile"
    return None


def plain_time_us(shape: ShapeResult, gpu: Gpu) -> float | None:
    """The time of what plain compile runs without the table."""
    if OPS[shape.problem.op].has_library:
        return timing_of(shape, None).time_us
    winners = plain_contest(shape, gpu, []).winners
    return timing_of(shape, winners[0]).time_us if winners else None


def _why_worse_than_stock(
    subject: SetSubject, shape: ShapeResult, offered: list[Config], earlier: RecordedShape | None, run: RunResult
) -> str | None:
    for config in offered:
        worked = earlier and earlier.times_us.get(config, math.inf) < math.inf
        if worked and (error := timing_of(shape, config).error):
            return f"{config} no longer works: {error}"
    if subject.entry.mode != PLAIN:
        return "it is worse than stock" if surely_harms(run, shape, offered) else None
    gain = gain_of(plain_contest(shape, run.gpu, offered), measured=True)
    return "it does not beat the default" if gain is None or gain.speedup < 1 else None


def _ground_lost(shape: ShapeResult, winner: Config, offered: Sequence[Config], earlier: RecordedShape) -> float:
    """How much more the set's time grew than stock's, or than the library's. A slower machine thus costs it nothing."""
    before_us = min(earlier.times_us.get(config, math.inf) for config in offered)
    theirs = [config for config in (*shape.stock, *shape.baseline.configs) if config not in offered]
    of_stock = list(filter(None, (_growth(shape, earlier, config) for config in theirs)))
    references = list(filter(None, [median(of_stock) if of_stock else None, _growth(shape, earlier, None)]))
    if not references or before_us == math.inf:
        return 1.0
    return (shape.times[winner].time_us or 0) / before_us / min(references)


def _growth(shape: ShapeResult, earlier: RecordedShape, choice: Choice) -> float | None:
    before = earlier.timings.get(choice)
    now_us = timing_of(shape, choice).time_us
    return now_us / before.time_us if now_us and before and before.time_us else None


def _noise(shape: ShapeResult, choice: Choice) -> float:
    timing = timing_of(shape, choice)
    return timing.noise_us / (timing.time_us or 1) or ASSUMED_NOISE
