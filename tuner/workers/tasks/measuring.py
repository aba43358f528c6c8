"""Check and time configs on the worker's device."""

import contextlib
import functools
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence

import torch

from autotune_configs.configs import Config
from autotune_configs.errors import TunerError
from autotune_configs.problems import Problem
from tuner.families import OPS
from tuner.inductor import setup
from tuner.inductor.binaries import CacheEntry, check_arguments, check_binary, compile_kernel, fill_cache, launcher
from tuner.inductor.clock import DeviceClock
from tuner.inductor.compare_outputs import check_output
from tuner.inductor.kernel import Operands
from tuner.results import PASSING_FAILURE, Timing
from tuner.workers.answers import Measured
from tuner.workers.tasks.compiling import kernel_for
from tuner.workers.tasks.turns import Launch, Sample, time_in_turns

_REFERENCE_EVERY_S = 2.0
_OPERAND_SHARE = 0.3  # of the device's memory

_operands: OrderedDict[Problem, Operands] = OrderedDict()
_reference_due = 0.0


def measure(
    problem: Problem,
    configs: Sequence[Config | None],
    best_us: float | None,
    shipped: Sequence[CacheEntry] = (),
    final: bool = False,
) -> Measured:
    """Check and time configs. None is the library.

    One config is a trial, given up early against `best_us`. Several, or one with `final`, take a final round's turns.
    """
    for entry in shipped:
        fill_cache(entry)
    timings: dict[Config | None, Timing] = {}
    launches: dict[Config | None, Launch] = {}
    for config in configs:
        try:
            with noting_lack_of_memory():
                launches[config] = launch_of(problem, config)
        except TunerError as error:
            timings[config] = Timing(error=str(error))
    if not can_time():
        return Measured(timings | dict.fromkeys(launches, Timing()))
    try:
        with noting_lack_of_memory():
            timed = time_in_turns(sampler_for(problem), launches, best_us, final)
            return Measured(timings | timed, setup.role.label, _reference_if_due())
    except TunerError as error:
        return Measured(timings | dict.fromkeys(launches, Timing(error=str(error))), setup.role.label)


def can_time() -> bool:
    """Whether this worker has a clock. Triton's interpreter has none."""
    return setup.on_gpu()


@functools.cache
def clock() -> DeviceClock:
    return DeviceClock(setup.role.gpu, setup.device())


def sampler_for(problem: Problem) -> Sample:
    """The clock that times everything on this problem."""
    return clock().sampler(OPS[problem.op].model.floor_us(problem, setup.role.gpu))


def launch_of(problem: Problem, config: Config | None) -> Launch:
    return checked_launch(problem, config) if config else _library(problem)


def checked_launch(problem: Problem, config: Config) -> Launch:
    rendered = kernel_for(problem).render(config)
    compiled = compile_kernel(rendered) if setup.on_gpu() else None
    if compiled:
        check_binary(compiled, config, setup.role.gpu)
    operands = _operands_for(problem)
    if rendered.whole:
        launch: Launch = rendered.whole(operands.args)
    else:
        if operands.check_types:
            check_arguments(rendered, operands.args)
        launch = functools.partial(launcher(rendered, compiled), operands.args)
    if operands.before_launch:
        launch = functools.partial(_in_turn, operands.before_launch, launch)
    operands.reset()
    launch()
    results = operands.results() if operands.results else operands.outputs
    for output, expected in zip(results, operands.expected, strict=True):
        check_output(output, expected, operands.tolerance)
    return launch


def _in_turn(first: Launch, second: Launch) -> None:
    first()
    second()


def _library(problem: Problem) -> Launch:
    launch = _operands_for(problem).library
    if launch is None:
        raise TunerError("no library does this work")
    try:
        launch()
    except RuntimeError as error:
        if _is_lack_of_memory(error):
            raise
        raise TunerError(f"the library refuses it: {str(error).splitlines()[0][:120]}") from None
    return launch


@contextlib.contextmanager
def noting_lack_of_memory() -> Iterator[None]:
    """Turn a lack of GPU memory into a passing failure. Operands and other processes fill it, and no config does."""
    try:
        yield
    except RuntimeError as error:
        if not _is_lack_of_memory(error):
            raise
        _operands.clear()
        raise TunerError(f"{PASSING_FAILURE}out of GPU memory") from None


def _is_lack_of_memory(error: RuntimeError) -> bool:
    """Only torch's allocator has an exception for it. The driver and the BLAS libraries say it in words."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error) or "ALLOC_FAILED" in str(error)


def _operands_for(problem: Problem) -> Operands:
    """A problem's operands. They are kept between trials, since the search takes its shapes in turns."""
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
