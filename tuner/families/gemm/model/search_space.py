"""The space: Inductor's exhaustive one, widened to the values that AMD's tuned kernels use."""

import functools
import itertools

import numpy as np

from autotune_configs.targets import next_power_of_two
from roofline.config_array import ConfigArray, Ints
from roofline.gpus import Gpu
from tuner.families.gemm.model.archs import arch_of
from tuner.families.gemm.rules import GemmRules, gemm_traits
from tuner.families.gemm.types import GemmConfig, GemmProblem

_BLOCKS = (16, 32, 64, 128, 256)
_WARPS = (2, 4, 8)
_ROCM_GROUPS = (1, 2, 4, 8, 16)


def space(problem: GemmProblem, gpu: Gpu) -> ConfigArray:
    sizes = (min(next_power_of_two(size), _BLOCKS[-1]) for size in (problem.m, problem.n, problem.k))
    configs = ConfigArray(GemmConfig, _clamped_space(gpu, problem.dtype, *sizes))
    if not gpu.is_amd:
        return configs
    # Every group that holds all the rows of tiles gives the same order, so the smallest stands for them.
    return configs.take(configs.group_m // 2 * configs.block_m < problem.m)


@functools.lru_cache(maxsize=16)
def _clamped_space(gpu: Gpu, dtype: str, m: int, n: int, k: int) -> Ints:
    """`matrix_instr_nonkdim` 0 is left out on CDNA: it compiles to the same code as one of 16 and 32."""
    traits = gemm_traits(dtype, m, n, k)
    instructions = itertools.product((16, 32), (1, 2)) if arch_of(gpu).instruction == "mfma" else [(0, 1)]
    asked = (
        GemmConfig(down, across, depth, 1, warps, matrix_instr_nonkdim=side, kpack=kpack)
        for (side, kpack), down, across, depth, warps in itertools.product(
            instructions, _BLOCKS, _BLOCKS, _BLOCKS, _WARPS
        )
    )
    fitted = {GemmConfig(**GemmRules().clamp(gpu.arch, "mm", config.knobs(), traits)) for config in asked}
    unclamped = (
        {"num_stages": (1, 2), "group_m": _ROCM_GROUPS, "waves_per_eu": (0, 2)}
        if gpu.is_amd
        else {"num_stages": (1, 2, 3, 4, 5)}
    )
    settings = np.array(list(itertools.product(*unclamped.values()))).T
    columns = np.repeat(ConfigArray.of(GemmConfig, sorted(fitted)).columns, settings.shape[1], axis=1)
    columns[[GemmConfig.__struct_fields__.index(knob) for knob in unclamped]] = np.tile(settings, len(fitted))
    columns.flags.writeable = False
    return columns
