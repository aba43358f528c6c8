"""How often, and in what order, a worker times its launches."""

import statistics
from collections.abc import Callable

from autotune_configs.configs import Config
from tuner.results import Timing

Launch = Callable[[], object]
Sample = Callable[[Launch, int], float]  # the time of a launch, from that many repeats

_LOSER = 1.5  # times the best so far: not worth more launches
_ROUND_US = 2000
_FEWEST_REPEATS, _MOST_REPEATS = 2, 20
_ROUNDS = 7
_LEAST_NOISE = 0.003  # of a time: rounds in one process agree better than runs do


def time_in_turns(
    sample_us: Sample, launches: dict[Config | None, Launch], best_us: float | None, final: bool = False
) -> dict[Config | None, Timing]:
    """Time several launches in rounds.

    Each round starts one place further on, so that drifting clocks favour no config.
    """
    rounds = _ROUNDS if final or len(launches) > 1 else 1
    first_us = {config: sample_us(launch, _FEWEST_REPEATS) for config, launch in launches.items()}
    bar_us = _LOSER * (best_us or min((time_us for config, time_us in first_us.items() if config), default=0))
    # With nothing to beat, or for the library, there is no losing.
    order = [config for config in launches if first_us[config] <= bar_us or bar_us <= 0 or config is None]
    samples: dict[Config | None, list[float]] = {config: [] for config in order}
    for turn in range(rounds):
        start = turn * len(order) // rounds
        for config in order[start:] + order[:start]:
            repeats = min(max(int(_ROUND_US / max(first_us[config], 1)), _FEWEST_REPEATS), _MOST_REPEATS)
            samples[config].append(sample_us(launches[config], repeats))
    return {config: _summary(samples.get(config) or [first_us[config]]) for config in launches}


def _summary(samples_us: list[float]) -> Timing:
    """One timing from the rounds' times. The noise is the spread between the rounds' quartiles."""
    time_us = statistics.median(samples_us)
    if len(samples_us) < 4:
        return Timing(round(time_us, 3))
    low, _, high = statistics.quantiles(samples_us, n=4, method="inclusive")
    return Timing(round(time_us, 3), round(max(high - low, _LEAST_NOISE * time_us), 3))
