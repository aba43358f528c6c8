"""Configs that cannot run, and configs not worth a compile. Each rule gives the reason that a user reads."""

import numpy as np
from msgspec.structs import replace

from roofline import launch
from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from roofline.model import Breach
from tuner.families.conv.geometry import CONV_DEPTHWISE, CONV_FORWARD
from tuner.families.conv.model.depthwise import DepthwiseTiling
from tuner.families.conv.model.resources import shared_bytes
from tuner.families.conv.model.tiling import ConvTiling, conv_tiling
from tuner.families.conv.rules import MOST_WARPS_OVER_TAPS
from tuner.families.conv.types import ConvProblem
from tuner.families.gemm import model as gemm
from tuner.families.gemm.model.resources import register_budget, registers_needed
from tuner.families.gemm.types import GemmProblem

_LONGEST_GRID_SIDE = 65_535  # along its second and third dimensions
_HOPELESS_REGISTERS = 2  # times the budget
_AMPLE_BYTES = 1 << 30


def hard_limits(configs: ConfigArray, problem: ConvProblem, gpu: Gpu) -> list[Breach]:
    if problem.op == CONV_DEPTHWISE:
        tiles = DepthwiseTiling(configs, problem, gpu)
        return [
            launch.block_too_large(tiles.elements),
            launch.too_many_threads(tiles.threads, gpu),
            _grid_side_too_long(np.maximum(*tiles.grid[1:])),
            launch.too_much_shared_memory(tiles.shared_bytes, gpu),
        ]
    tiling = conv_tiling(configs, problem, gpu)
    with_any_shared_memory = replace(gpu, shared_bytes_per_block=_AMPLE_BYTES, shared_bytes_per_cu=_AMPLE_BYTES)
    return [
        *gemm.hard_limits(tiling.configs, _one_step(tiling), with_any_shared_memory),
        launch.too_much_shared_memory(shared_bytes(tiling), gpu),
        _grid_side_too_long(tiling.grid_n),
        _miscompiled_warps(configs, problem),
    ]


def wasteful(configs: ConfigArray, problem: ConvProblem, gpu: Gpu) -> list[Breach]:
    if problem.op == CONV_DEPTHWISE:
        tiles = DepthwiseTiling(configs, problem, gpu)
        return [_spills_heavily(tiles.registers, tiles.register_budget)]
    tiling = conv_tiling(configs, problem, gpu)
    spilling = _spills_heavily(registers_needed(tiling), register_budget(tiling))
    return [*gemm.wasteful(tiling.configs, _one_step(tiling), gpu), spilling]


def _one_step(tiling: ConvTiling) -> GemmProblem:
    """A GEMM with aligned loads and nothing to pipeline. What is wrong with a tile there is wrong here too."""
    return replace(tiling.problem, m=16, n=16, k=16, layout="nt")


def _grid_side_too_long(side: Floats) -> Breach:
    return Breach(
        side > _LONGEST_GRID_SIDE,
        lambda i: f"a grid with a side of {side[i]:,.0f}, and the limit is {_LONGEST_GRID_SIDE:,}",
    )


def _miscompiled_warps(configs: ConfigArray, problem: ConvProblem) -> Breach:
    """It compiles, and Inductor's source says that it gives wrong numbers."""
    loops_over_taps = problem.op == CONV_FORWARD and problem.geometry.taps > 1
    return Breach(
        (configs.num_warps > MOST_WARPS_OVER_TAPS) & loops_over_taps,
        lambda _: f"a forward kernel larger than 1x1 can give wrong numbers with over {MOST_WARPS_OVER_TAPS} warps",
    )


def _spills_heavily(needed: Floats, budget: Floats) -> Breach:
    return Breach(
        needed > _HOPELESS_REGISTERS * budget,
        lambda i: f"about {needed[i]:,.0f} values for each thread, with {budget[i]:.0f} registers",
    )
