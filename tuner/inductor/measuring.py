"""Check and time configs on the worker's device."""

import functools
import statistics
import time
from collections import OrderedDict
from collections.abc import Sequence

import torch

from autotune_configs.configs import Config
from autotune_configs.errors import TunerError
from autotune_configs.problems import Problem
from tuner.inductor import setup
from tuner.inductor.binaries import CacheEntry, check_binary, compile_kernel, fill_cache, launcher
from tuner.inductor.checking import check_output
from tuner.inductor.clock import DeviceClock, Launch
from tuner.inductor.kernel import Operands
from tuner.inductor.tasks import kernel_for
from tuner.results import Measured, Timing

_LOSER = 1.5  # times the best so far: not worth more launches
_ROUND_US = 2000
_FEWEST_REPEATS, _MOST_REPEATS = 2, 20
_ROUNDS = 7
_LEAST_NOISE = 0.003  # of a time: rounds in one process agree better than runs do
_REFERENCE_EVERY_S = 2.0
_OPERAND_SHARE = 0.3  # of the device's memory

_operands: OrderedDict[Problem, Operands] = OrderedDict()
_reference_due = 0.0


def measure(
    problem: Problem, configs: Sequence[Config | None], best_us: float | None, shipped: Sequence[CacheEntry] = ()
) -> Measured:
    """One config is a trial, given up early against `best_us`. Several are timed in turns. None is the library."""
    for entry in shipped:
        fill_cache(entry)
    timings: dict[Config | None, Timing] = {}
    launches: dict[Config | None, Launch] = {}
    for config in configs:
        try:
            launches[config] = checked_launch(problem, config) if config else _library(problem)
        except torch.OutOfMemoryError:
            _operands.clear()
            timings[config] = Timing(error="out of GPU memory")
        except TunerError as error:
            timings[config] = Timing(error=str(error))
    if not setup.on_gpu():
        return Measured(timings | dict.fromkeys(launches, Timing()))
    timings |= time_in_turns(clock(), launches, _ROUNDS if len(configs) > 1 else 1, best_us)
    return Measured(timings, setup.role.label, _reference_if_due())


def time_in_turns(
    device: DeviceClock, launches: dict[Config | None, Launch], rounds: int, best_us: float | None
) -> dict[Config | None, Timing]:
    """Each round starts one place further on, so that drifting clocks favour no config."""
    first_us = {config: device.sample_us(launch, _FEWEST_REPEATS) for config, launch in launches.items()}
    bar_us = _LOSER * (best_us or min((time_us for config, time_us in first_us.items() if config), default=0))
    # With nothing to beat, or for the library, there is no losing.
    order = [config for config in launches if first_us[config] <= bar_us or bar_us <= 0 or config is None]
    samples: dict[Config | None, list[float]] = {config: [] for config in order}
    for turn in range(rounds):
        start = turn * len(order) // rounds
        for config in order[start:] + order[:start]:
            repeats = min(max(int(_ROUND_US / max(first_us[config], 1)), _FEWEST_REPEATS), _MOST_REPEATS)
            samples[config].append(device.sample_us(launches[config], repeats))
    return {config: _summary(samples.get(config) or [first_us[config]]) for config in launches}


@functools.cache
def clock() -> DeviceClock:
    return DeviceClock(setup.role.gpu, setup.device())


def _summary(samples_us: list[float]) -> Timing:
    """The noise is the spread between the rounds' quartiles."""
    time_us = statistics.median(samples_us)
    if len(samples_us) < 4:
        return Timing(round(time_us, 3))
    low, _, high = statistics.quantiles(samples_us, n=4, method="inclusive")
    return Timing(round(time_us, 3), round(max(high - low, _LEAST_NOISE * time_us), 3))


def checked_launch(problem: Problem, config: Config) -> Launch:
    rendered = kernel_for(problem).render(config)
    compiled = compile_kernel(rendered) if setup.on_gpu() else None
    if compiled:
        check_binary(compiled, config, setup.role.gpu)
    operands = _operands_for(problem)
    launch = functools.partial(launcher(rendered, compiled), operands.args)
    operands.reset()
    launch()
    for output, expected in zip(operands.outputs, operands.expected, strict=True):
        check_output(output, expected, operands.tolerance)
    return launch


def _library(problem: Problem) -> Launch:
    launch = _operands_for(problem).library
    if launch is None:
        raise TunerError("no library does this work")
    try:
        launch()
    except RuntimeError as error:
        raise TunerError(f"the library refuses it: {str(error).splitlines()[0][:120]}") from None
    return launch


def _operands_for(problem: Problem) -> Operands:
    """Kept between trials, since the search takes its shapes in turns."""
    if problem not in _operands:
        while _operands and _short_of_memory():
            _operands.popitem(last=False)
        torch.manual_seed(0)
        _operands[problem] = kernel_for(problem).operands(setup.device())
    _operands.move_to_end(problem)
    return _operands[problem]


def _short_of_memory() -> bool:
    if not setup.on_gpu():
        return len(_operands) > 8
    return bool(torch.cuda.memory_allocated() > _OPERAND_SHARE * torch.cuda.mem_get_info()[1])


def _reference_if_due() -> float | None:
    global _reference_due
    if time.monotonic() < _reference_due:
        return None
    _reference_due = time.monotonic() + _REFERENCE_EVERY_S
    return clock().reference_us()
