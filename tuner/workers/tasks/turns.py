"""How often, and in what order, a worker times its launches.

One sample never settles a time. Another process or the driver can stall it tenfold, and HIP can read zero or less.
"""

import math
import statistics
from collections.abc import Callable

from autotune_configs.configs import Config
from tuner.results import PASSING_FAILURE, Timing

Launch = Callable[[], object]
Sample = Callable[[Launch, int], float]  # the time of a launch, from that many repeats

_LOSER = 1.5  # times the best so far: not worth many launches
_ROUND_US = 2000
_FEWEST_REPEATS, _MOST_REPEATS = 3, 20  # the median of three leaves out one stalled launch
_FINAL_ROUNDS, _TRIAL_ROUNDS = 7, 3
_LOOKS_AT_A_LOSER = 2  # in a trial
_TRIES_FOR_A_SAMPLE = 3
_LEAST_NOISE = 0.003  # of a time: rounds in one process agree better than runs do


def time_in_turns(
    sample_us: Sample, launches: dict[Config | None, Launch], best_us: float | None, final: bool = False
) -> dict[Config | None, Timing]:
    """Time launches: a lone one as a trial against `best_us`, and several, or with `final`, as a final round."""
    if final or len(launches) > 1:
        return _final_round(sample_us, launches)
    return {config: _trial(sample_us, launch, best_us) for config, launch in launches.items()}


def time_unlike_in_turns(sample_us: Sample, launches: list[Launch]) -> list[Timing]:
    """A final round of launches that do different work, so that none is a loser for taking longer."""
    samples_us: list[list[float]] = [[] for _ in launches]
    for _ in range(_FINAL_ROUNDS):
        for launch, taken in zip(launches, samples_us, strict=True):
            _add_sample(sample_us, launch, taken, None)
    return [_summary(taken) for taken in samples_us]


def _trial(sample_us: Sample, launch: Launch, best_us: float | None) -> Timing:
    samples_us: list[float] = []
    for _ in range(_TRIAL_ROUNDS):
        _add_sample(sample_us, launch, samples_us, best_us)
        if len(samples_us) >= _LOOKS_AT_A_LOSER and _is_losing(samples_us, best_us):
            break
    if len(samples_us) < _LOOKS_AT_A_LOSER:
        return _unreadable()
    return Timing(round(statistics.median_low(samples_us), 3))


def _final_round(sample_us: Sample, launches: dict[Config | None, Launch]) -> dict[Config | None, Timing]:
    """Sample every launch in every round; a loser's samples are only shorter.

    Each round starts further on in the list, so that drifting clocks favour no config.
    """
    order = list(launches)
    samples_us: dict[Config | None, list[float]] = {config: [] for config in order}
    for turn in range(_FINAL_ROUNDS):
        # The library is not among those to beat, and never loses: Triton's configs are also compared with each other.
        so_far_us = [statistics.median(taken) for config, taken in samples_us.items() if config and taken]
        best_us = min(so_far_us, default=None)
        start = turn * len(order) // _FINAL_ROUNDS
        for config in order[start:] + order[:start]:
            _add_sample(sample_us, launches[config], samples_us[config], best_us if config else None)
    return {config: _summary(taken) for config, taken in samples_us.items()}


def _add_sample(sample_us: Sample, launch: Launch, samples_us: list[float], best_us: float | None) -> None:
    """Take one more sample, unless the clock keeps reading zero or less."""
    repeats = _repeats(samples_us, best_us)
    for _ in range(_TRIES_FOR_A_SAMPLE):
        time_us = sample_us(launch, repeats)
        if time_us > 0:
            samples_us.append(time_us)
            return


def _repeats(samples_us: list[float], best_us: float | None) -> int:
    if not samples_us:
        return _FEWEST_REPEATS
    fitting_in_a_round = math.floor(_ROUND_US / min(samples_us))
    if _is_losing(samples_us, best_us):
        return _FEWEST_REPEATS if fitting_in_a_round else 1
    return min(max(fitting_in_a_round, _FEWEST_REPEATS), _MOST_REPEATS)


def _is_losing(samples_us: list[float], best_us: float | None) -> bool:
    """Whether even the fastest sample is far behind, so that no stall explains it."""
    return best_us is not None and min(samples_us) > _LOSER * best_us


def _summary(samples_us: list[float]) -> Timing:
    """One timing from the rounds' times. The noise is the spread between the rounds' quartiles."""
    if len(samples_us) <= _FINAL_ROUNDS // 2:
        return _unreadable()
    time_us = statistics.median(samples_us)
    low, _, high = statistics.quantiles(samples_us, n=4, method="inclusive")
    return Timing(round(time_us, 3), round(max(high - low, _LEAST_NOISE * time_us, 0.001), 3))


def _unreadable() -> Timing:
    return Timing(error=f"{PASSING_FAILURE}the GPU's clock kept reading zero or less")
