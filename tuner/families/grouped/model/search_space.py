"""The space: the GEMM template's, with tiles of up to the largest group."""

import functools

from msgspec.structs import replace

from autotune_configs.targets import next_power_of_two
from roofline.config_array import ConfigArray, Ints
from roofline.gpus import Gpu
from tuner.families.gemm import model as gemm
from tuner.families.gemm.model.borrowing import as_tile_configs
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import GemmProblem
from tuner.families.grouped.routing import group_sizes
from tuner.families.grouped.types import GroupedProblem

_LARGEST_SIDE, _LARGEST_DEPTH = 256, 512
_MOST_WAVES = 2  # a CU runs one program, so asking room for more waves only takes registers away


def space(problem: GroupedProblem, gpu: Gpu) -> ConfigArray:
    largest = replace(problem, **{problem.ragged: max(group_sizes(problem))}) if problem.ragged else problem
    m, n = (min(next_power_of_two(size), _LARGEST_SIDE) for size in (largest.m, largest.n))
    k = min(next_power_of_two(largest.k), _LARGEST_DEPTH)
    return ConfigArray(TileConfig, _columns(GemmProblem("mm", problem.dtype, m, n, k), gpu))


@functools.lru_cache(maxsize=16)
def _columns(tile: GemmProblem, gpu: Gpu) -> Ints:
    configs = gemm.space(tile, gpu)
    one_order = configs.group_m == configs.group_m.min()  # every tile is listed with that one
    columns = as_tile_configs(configs.take(one_order & (configs.waves_per_eu <= _MOST_WAVES))).columns
    columns.flags.writeable = False
    return columns
