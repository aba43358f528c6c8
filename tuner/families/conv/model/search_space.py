"""The space: the GEMMs' for the same tiles, without what a convolution's template lacks or cannot run."""

import functools
import itertools

from autotune_configs.targets import next_power_of_two
from roofline.config_array import ConfigArray, Ints
from roofline.gpus import Gpu
from tuner.families.conv.geometry import CONV_BWD_WEIGHT, CONV_DEPTHWISE, CONV_FORWARD
from tuner.families.conv.rules import MOST_WARPS_OVER_TAPS
from tuner.families.conv.types import ConvProblem, DepthwiseConfig
from tuner.families.gemm import model as gemm
from tuner.families.gemm.model.borrowing import as_tile_configs
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import GemmProblem

_LARGEST_BLOCK = 256
_DEPTHWISE_BLOCKS = ((1, 2, 4, 16), (32, 64, 128, 256, 512, 1024), (1, 2, 4, 8, 16, 32, 64))
_DEPTHWISE_WARPS = (1, 2, 4, 8)


def space(problem: ConvProblem, gpu: Gpu) -> ConfigArray:
    if problem.op == CONV_DEPTHWISE:
        return _depthwise_space(problem)
    product, traits = problem.as_gemm(), problem.traits()
    m, n, k = product.m, product.n, product.k
    in_pixels = problem.batch * problem.depth * problem.height * problem.width
    if problem.op == CONV_FORWARD:  # as its grid and its loop have them
        m, n, k = min(m, in_pixels), problem.out_channels, k // traits["taps"]
    elif problem.op == CONV_BWD_WEIGHT:
        k = min(k, in_pixels)
    sides = (min(next_power_of_two(size), _LARGEST_BLOCK) for size in (m, n, k))
    configs = ConfigArray(TileConfig, _tiles(gpu, problem.dtype, *sides))
    if problem.op == CONV_FORWARD and traits["taps"] > 1:
        return configs.take(configs.num_warps <= MOST_WARPS_OVER_TAPS)
    return configs


@functools.lru_cache(maxsize=64)
def _tiles(gpu: Gpu, dtype: str, m: int, n: int, k: int) -> Ints:
    columns = as_tile_configs(gemm.space(GemmProblem("mm", dtype, m, n, k), gpu)).columns
    columns.flags.writeable = False
    return columns


def _depthwise_space(problem: ConvProblem) -> ConfigArray:
    """It has one number of stages, since Triton pipelines no loop without a matrix product."""
    extents = problem.batch, min(problem.width, problem.geometry.out_size[0]), problem.in_channels
    choices = []
    for blocks, extent in zip(_DEPTHWISE_BLOCKS, extents, strict=True):
        choices.append(sorted({min(block, next_power_of_two(extent)) for block in blocks}))
    configs = itertools.starmap(DepthwiseConfig, itertools.product(*choices, [1], _DEPTHWISE_WARPS))
    return ConfigArray.of(DepthwiseConfig, configs)
