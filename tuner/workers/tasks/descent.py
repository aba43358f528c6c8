"""Run Inductor's own coordinate descent on the worker's device, with our clock and our check of the numbers."""

import copy
import functools
import math
from collections.abc import Callable
from typing import Any, Protocol, cast

from autotune_configs.configs import Config
from autotune_configs.errors import TunerError
from autotune_configs.problems import Problem
from roofline.estimator import Estimator
from tuner.families import OPS, family_of
from tuner.inductor import setup
from tuner.inductor.codegen import Stop
from tuner.inductor.kernel import Kernel
from tuner.results import Timing
from tuner.workers.tasks.compiling import binary_of, kernel_for
from tuner.workers.tasks.measuring import measure


class DescendingKernel(Kernel, Protocol):
    """The kernel of a family whose `Autotuning` has `DESCENDS`."""

    def config_of(self, config: Any) -> Config:
        """Our config for a `triton.Config`: the reverse of `render`."""


def descend(problem: Problem, start: Config) -> Config:
    """Where Inductor's coordinate descent from `start` ends. Without a clock, that is `start`."""
    return counted_descent(problem, start)[0]


def counted_descent(problem: Problem, start: Config) -> tuple[Config, int]:
    """Where the descent ends, and how many configs it tried on the way, `start` among them."""
    if not setup.on_gpu():
        return start, 0
    return _counted(functools.partial(_time_us, problem), problem, start)


def predicted_descent(problem: Problem, start: Config) -> tuple[Config, int]:
    """The same by the model's times, for a rehearsal."""
    estimator = Estimator(OPS[problem.op].model, setup.role.gpu)
    return _counted(lambda config: estimator.time_us(config, problem), problem, start)


def _counted(time_us: Callable[[Config], float], problem: Problem, start: Config) -> tuple[Config, int]:
    tried: set[Config] = set()

    def noting(config: Config) -> float:
        tried.add(config)
        return time_us(config)

    end = descend_by(noting, problem, start)
    return end, len(tried)


def descend_by(time_us: Callable[[Config], float], problem: Problem, start: Config) -> Config:
    """Let the kernel's own `CoordescTuner` take its steps by these times."""
    kernel = cast(DescendingKernel, kernel_for(problem))
    rendered = kernel.render(start)
    # Inductor leaves templates alone, and counts a foreach kernel as one.
    if rendered.autotuner.heuristic_type.name == "TEMPLATE":
        return start
    tuner = copy.copy(rendered.autotuner.coordesc_tuner)
    tuner.cached_benchmark_results = {}  # the kernel outlives this descent
    # On ROCm the tuner steps to a `waves_per_eu` of 0, which is the same config, and must not win by noise.
    time_once_us = functools.cache(time_us)

    def benchmark(config: Any) -> float:
        try:
            return time_once_us(kernel.config_of(config))
        except Exception as error:  # the tuner would swallow it, and carry on with a GPU that may have faulted
            raise Stop(error) from None

    try:
        return kernel.config_of(tuner.autotune(benchmark, rendered.config, None))
    except Stop as stopped:
        raise stopped.args[0] from None


def _time_us(problem: Problem, config: Config) -> float:
    """Infinity for a config that Inductor would skip, or that fails by its own fault."""
    reason = _why_skipped(problem, config)
    timing = Timing(error=reason) if reason else measure(problem, [config], None).timings[config]
    if timing.is_passing_failure:  # to step around it would end somewhere that Inductor does not
        raise TunerError(timing.error)
    return timing.time_us or math.inf


def _why_skipped(problem: Problem, config: Config) -> str | None:
    family, gpu = family_of(problem.op), setup.role.gpu
    if not family.rules.fits(gpu.arch, problem.op, config.knobs(), problem.traits(), math.inf):
        return "it cannot launch"
    binary = binary_of(problem, config)
    if isinstance(binary, str):
        return binary
    most_spills = family.autotuning.most_spills(gpu)
    if most_spills is not None and binary.spills > most_spills:
        return "it spills too much"
    return None
