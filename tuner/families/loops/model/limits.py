"""Configs that cannot run, and configs not worth a compile. Each rule gives the reason that a user reads."""

import numpy as np

from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from roofline.launch import block_too_large, grid_too_large, too_many_threads
from roofline.model import Breach
from tuner.families.loops.model.blocking import Blocking
from tuner.families.loops.rules import largest_block, tiled_axes
from tuner.families.loops.types import LoopProblem

_MAX_MINOR_GRID = 65535
_MOST_PER_THREAD = 128


def hard_limits(configs: ConfigArray, problem: LoopProblem, gpu: Gpu) -> list[Breach]:
    blocking = Blocking(configs, problem, gpu)
    return [
        block_too_large(blocking.elements),
        *(_over_inductors_block(blocking, name) for name in "xyzr"),
        too_many_threads(blocking.threads, gpu),
        _wrong_dimensions(blocking),
        grid_too_large(blocking.counts["x"], blocking.threads, gpu),
        _minor_grid_too_large(blocking),
    ]


def wasteful(configs: ConfigArray, problem: LoopProblem, gpu: Gpu) -> list[Breach]:
    """The configs not worth a compile. Spills alone rule nothing out: a reduction with a few can be the fastest."""
    blocking = Blocking(configs, problem, gpu)
    each, threads, elements = blocking.per_thread, blocking.threads, blocking.elements
    return [
        Breach(
            (each > _MOST_PER_THREAD) & (threads < gpu.max_threads // 2),
            lambda i: f"{each[i]:,.0f} elements for each thread, which stalls the compiler",
        ),
        Breach(
            (threads > elements) & (blocking.warps > 1),
            lambda i: f"{threads[i]:,.0f} threads for a block of {elements[i]:,.0f} elements",
        ),
    ]


def _over_inductors_block(blocking: Blocking, name: str) -> Breach:
    """Inductor leaves out masks on the promise that no block is larger, so such a config can read out of bounds."""
    block, limit = getattr(blocking.configs, f"{name}block"), largest_block(blocking.gpu.arch, name)
    return Breach(
        block > limit, lambda i: f"{name}block {block[i]:,}, and Inductor allows {limit:,} on {blocking.gpu.vendor}"
    )


def _wrong_dimensions(blocking: Blocking) -> Breach:
    problem, configs = blocking.problem, blocking.configs
    broken = (problem.y > 1) & (configs.yblock == 0) | (problem.z > 1) & (configs.zblock == 0)
    broken |= (configs.rblock == 0) & (problem.op == "reduction") | (configs.rblock > 0) & (problem.op == "pointwise")
    broken |= (configs.yblock + configs.zblock > 0) & (problem.op != "pointwise")
    tiled = tiled_axes(problem.op, problem.traits())
    return Breach(broken, lambda _: f"this kernel takes {', '.join(f'{name}block' for name in tiled)}")


def _minor_grid_too_large(blocking: Blocking) -> Breach:
    """With two dimensions Inductor folds a long y into z; with three it cannot."""
    programs = np.maximum(blocking.counts["y"], blocking.counts["z"]) * (blocking.problem.z > 1)
    return Breach(
        programs > _MAX_MINOR_GRID,
        lambda i: f"{programs[i]:,.0f} programs along y or z, and the limit is {_MAX_MINOR_GRID:,}",
    )
