"""Inductor's matrix templates as they would be if AMD's knobs reached the compiler. Only workers import this."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from roofline.estimator import unbroken
from roofline.gpus import Gpu
from tuner.families import OPS, clamped
from tuner.families.amd_knobs import amd_knob_patches


@contextlib.contextmanager
def amd_knobs_forwarded() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for owner, name, value in amd_knob_patches():
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield


def added_by_forwarding(
    named: Sequence[Config], stock: Iterable[Config], problem: Problem, gpu: Gpu
) -> tuple[Config, ...]:
    """Those of `named`, Inductor's list with the AMD knobs that it prints, which can run and are not in `stock`."""

    def as_compiler_reads(config: Config) -> Config:
        """Equal for configs that differ only in a knob that the compiler ignores, or would have chosen itself."""
        return clamped(config.with_compiler_defaults(), problem, gpu.arch)

    op, in_stock = OPS[problem.op], set(map(as_compiler_reads, stock))
    legal = unbroken(op.model.hard_limits(ConfigArray.of(op.config_type, named), problem, gpu), len(named))
    added = [config for config in itertools.compress(named, legal) if as_compiler_reads(config) not in in_stock]
    return tuple(dict.fromkeys(clamped(config, problem, gpu.arch) for config in added))
