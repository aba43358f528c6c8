"""Inductor's autotuning, played out on a run's times."""

from collections.abc import Iterable, Mapping

from autotune_configs.configs import Config
from tuner.results import Timing


def fastest(times: Mapping[Config, Timing], configs: Iterable[Config]) -> Config | None:
    """The fastest of the configs that have a time."""
    timed = {config: time_us for config in configs if config in times and (time_us := times[config].time_us)}
    return min(timed, key=timed.__getitem__, default=None)
