"""The space: every power-of-two block that Inductor allows, on 1 to 16 warps."""

import itertools
import math

from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families.loops.rules import largest_block, tiled_axes
from tuner.families.loops.types import LoopConfig, LoopProblem

_WARPS = (1, 2, 4, 8, 16)
_FEWEST_ELEMENTS, _MOST_ELEMENTS = 32, 32768


def space(problem: LoopProblem, gpu: Gpu) -> ConfigArray:
    traits = problem.traits()
    tiled = tiled_axes(problem.op, traits)
    row = traits["r"] if problem.op == "persistent_reduction" else 1
    ends = [min(traits[name], largest_block(gpu.arch, name)) for name in tiled]
    fewest = min(_FEWEST_ELEMENTS, math.prod(ends) * row)
    configs = [
        LoopConfig(
            **{f"{name}block": size for name, size in zip(tiled, blocks, strict=True)},
            num_warps=warps,
            waves_per_eu=waves,
        )
        for waves in ((0, 2) if gpu.is_amd else (0,))
        for blocks in itertools.product(*([1 << power for power in range(end.bit_length())] for end in ends))
        if fewest <= math.prod(blocks) * row <= max(_MOST_ELEMENTS, row)
        for warps in _WARPS
    ]
    return ConfigArray.of(LoopConfig, configs)
