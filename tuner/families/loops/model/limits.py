"""Configs that cannot run, and configs not worth a compile. Each rule gives the reason that a user reads."""

import numpy as np

from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from roofline.launch import block_too_large, grid_too_large, too_many_threads
from roofline.model import Breach
from tuner.families.loops.model.blocking import Blocking, block_axes
from tuner.families.loops.rules import largest_block
from tuner.families.loops.types import LoopProblem

_MAX_MINOR_GRID = 65535
_MOST_PER_THREAD = 128


def hard_limits(configs: ConfigArray, problem: LoopProblem, gpu: Gpu) -> list[Breach]:
    blocking = Blocking(configs, problem, gpu)
    return [
        block_too_large(blocking.elements),
        *(_over_inductors_block(blocking, name) for name in problem.tiled_sizes()),
        too_many_threads(blocking.threads, gpu),
        _wrong_dimensions(blocking),
        grid_too_large(blocking.counts["x"], blocking.threads, gpu),
        _minor_grid_too_large(blocking),
        *_against_the_kernels_own_rules(blocking),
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
    is_tiled_reduction = problem.pin_only and problem.y > 1
    broken |= (configs.yblock + configs.zblock > 0) & (problem.op != "pointwise" and not is_tiled_reduction)
    broken |= (configs.r1block > 0) != ("r1" in block_axes(problem))
    tiled = block_axes(problem)
    return Breach(broken, lambda _: f"this kernel takes {', '.join(f'{name}block' for name in tiled)}")


def _minor_grid_too_large(blocking: Blocking) -> Breach:
    """With two dimensions Inductor folds a long y into z; with three it cannot."""
    programs = np.maximum(blocking.counts["y"], blocking.counts["z"]) * (blocking.problem.z > 1)
    return Breach(
        programs > _MAX_MINOR_GRID,
        lambda i: f"{programs[i]:,.0f} programs along y or z, and the limit is {_MAX_MINOR_GRID:,}",
    )


def _against_the_kernels_own_rules(blocking: Blocking) -> list[Breach]:
    problem, configs = blocking.problem, blocking.configs
    # Inductor lets a block be too small for its threads only where it spans all of x.
    too_few = (blocking.elements < problem.least_per_thread * blocking.threads) & (configs.xblock < problem.x)
    return [
        Breach(
            problem.rsplit % configs.xblock != 0, lambda _: f"xblock must divide the split of {problem.rsplit} rows"
        ),
        Breach(
            (configs.loop_stages > 1) & (not problem.rsplit), lambda _: "only a mix-order reduction has loop_stages"
        ),
        Breach(
            (configs.xblock > 1) & bool(problem.fixed_xblock),
            lambda _: "this kernel sets its own block along x, so xblock must be 1",
        ),
        Breach(configs.xblock < problem.least_xblock, lambda _: f"xblock must be at least {problem.least_xblock}"),
        Breach(
            (configs.rblock < problem.least_rblock) & (problem.op == "reduction"),
            lambda _: f"rblock must be at least {problem.least_rblock}",
        ),
        Breach(too_few, lambda _: f"this kernel needs {problem.least_per_thread} elements for each thread"),
    ]
