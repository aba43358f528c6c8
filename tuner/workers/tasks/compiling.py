"""What the parent asks of a worker that only compiles."""

import functools
import hashlib
import inspect
import pkgutil

from autotune_configs.configs import Config
from autotune_configs.errors import InputError, TunerError
from autotune_configs.problems import Problem
from roofline.model import Binary
from tuner.families import OPS
from tuner.inductor import setup
from tuner.inductor.baseline import Baseline
from tuner.inductor.binaries import CacheEntry, check_binary, compile_kernel
from tuner.inductor.failures import passing_cause
from tuner.inductor.kernel import Kernel


@functools.lru_cache(maxsize=64)
def kernel_for(problem: Problem) -> Kernel:
    return pkgutil.resolve_name(OPS[problem.op].require_kernel())(problem)


def stock_configs(problem: Problem) -> list[Config]:
    return kernel_for(problem).stock_configs()


def baseline(problem: Problem) -> Baseline[Config]:
    return kernel_for(problem).baseline()


def kernel_hash(problem: Problem) -> str:
    """Hash the kernel's source, as rendered with Inductor's first config."""
    kernel = kernel_for(problem)
    sources = [inspect.getsource(kernel.render(config).autotuner.fn.fn) for config in kernel.stock_configs()[:1]]
    return hashlib.sha256("".join(sources).encode()).hexdigest()[:16]


def binary_of(problem: Problem, config: Config) -> Binary | str:
    """What a config compiles to, or why it is unusable."""
    return compile_ahead(problem, config, ship=False)[0]


def compile_ahead(problem: Problem, config: Config, ship: bool) -> tuple[Binary | str, CacheEntry | None]:
    """Compile a config before it is timed.

    The binary lands in Triton's cache. With `ship` it is returned too, for a GPU on another machine.
    """
    try:
        compiled = compile_kernel(kernel_for(problem).render(config))
        check_binary(compiled, config, setup.role.gpu)
    except InputError:
        raise
    except TunerError as error:
        if passing_cause(str(error)):
            raise  # for the pool to retry
        return str(error), None
    return compiled.binary(), compiled.cache_entry() if ship else None
