"""Compile configs for their resources alone, where nothing is run."""

from collections.abc import Hashable, Iterable, Sequence
from concurrent.futures import Future

from msgspec.structs import replace

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from tuner.families import OPS, family_of
from tuner.results import Timings
from tuner.workers.compilers import Compilers
from tuner.workers.futures import gathered, mapped
from tuner.workers.process import TaskFailed

_NEAR = 1.05  # times a shape's best


class StandIns:
    """Among problems that compile alike, the one on which to cross-compile for all."""

    def __init__(self) -> None:
        self._by_code: dict[Hashable, Problem] = {}

    def choose_among(self, problems: Sequence[Problem]) -> None:
        for problem in sorted(problems, key=lambda problem: family_of(problem.op).shapes.roominess(problem)):
            self._by_code[family_of(problem.op).shapes.code_key(problem)] = problem

    def __getitem__(self, problem: Problem) -> Problem:
        return self._by_code[family_of(problem.op).shapes.code_key(problem)]


def compile_fused(
    compilers: Compilers, problem: Problem, configs: Iterable[Config], timings: Timings
) -> Future[Timings]:
    """The timings, with `fused_spills` for those of the configs that work. It stays None where a compile fails."""
    working = [config for config in configs if config in timings and timings[config].time_us]
    unknown = [config for config in working if timings[config].fused_spills is None and OPS[problem.op].fuses_epilogue]
    compiling = {config: compilers.fused_spills(problem, config) for config in unknown}

    def fill_in(_: None) -> Timings:
        filled = dict(timings)
        for config, future in compiling.items():
            try:
                filled[config] = replace(timings[config], fused_spills=future.result())
            except TaskFailed:
                continue
        return filled

    return mapped(gathered(list(compiling.values())), fill_in)


def fastest(configs: Iterable[Config], timings: Timings, count: int) -> list[Config]:
    """The fastest few of those configs that have a time."""
    times_us = {config: us for config in configs if config in timings and (us := timings[config].time_us)}
    return sorted(times_us, key=times_us.__getitem__)[:count]


def near_the_best(timings: Timings) -> list[Config]:
    """The configs that are so near the fastest that they may enter a set."""
    times_us = {config: timing.time_us for config, timing in timings.items() if config and timing.time_us}
    limit_us = _NEAR * min(times_us.values(), default=0)
    return [config for config, time_us in times_us.items() if time_us <= limit_us]
