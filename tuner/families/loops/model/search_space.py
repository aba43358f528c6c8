"""The space: every power-of-two block that Inductor allows, on 1 to 16 warps, and a mix-order kernel's stages."""

import itertools
import math

from autotune_configs.targets import next_power_of_two
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families.loops.model.blocking import block_axes, whole_row
from tuner.families.loops.rules import largest_block
from tuner.families.loops.types import LoopConfig, LoopProblem

_WARPS = (1, 2, 4, 8, 16)
_MIX_ORDER_WARPS = (*_WARPS, 32)  # such a kernel holds several whole rows, and Inductor's own list goes as far
_MIX_ORDER_STAGES = (1, 2, 3, 4)
_FEWEST_ELEMENTS, _MOST_ELEMENTS = 32, 32768


def space(problem: LoopProblem, gpu: Gpu) -> ConfigArray:
    axes = block_axes(problem)
    choices = [_blocks(problem, gpu, axis) for axis in axes]
    row = whole_row(problem) if problem.op == "persistent_reduction" else 1
    fewest = min(_FEWEST_ELEMENTS, math.prod(map(max, choices)) * row)
    most = max(_MOST_ELEMENTS, math.prod(map(min, choices)) * row)
    configs = [
        LoopConfig(
            **{f"{axis}block": size for axis, size in zip(axes, blocks, strict=True)},
            num_warps=warps,
            waves_per_eu=waves,
            loop_stages=stages,
        )
        for waves in ((0, 2) if gpu.is_amd else (0,))
        for blocks in itertools.product(*choices)
        if fewest <= math.prod(blocks) * row <= most
        for warps in (_MIX_ORDER_WARPS if problem.rsplit else _WARPS)
        for stages in (_MIX_ORDER_STAGES if problem.rsplit else (1,))
    ]
    return ConfigArray.of(LoopConfig, configs)


def _blocks(problem: LoopProblem, gpu: Gpu, axis: str) -> list[int]:
    """The powers of two that the kernel takes along an axis."""
    if axis == "x" and problem.fixed_xblock:
        return [1]
    least = {"x": problem.least_xblock, "r": problem.least_rblock}.get(axis, 0)
    end = min(next_power_of_two(problem.tiled_sizes()[axis]), largest_block(gpu.arch, axis))
    sizes = [1 << power for power in range(max(end, least).bit_length()) if 1 << power >= least]
    if axis == "x":
        return [size for size in sizes if problem.rsplit % size == 0] or [1]
    return sizes
