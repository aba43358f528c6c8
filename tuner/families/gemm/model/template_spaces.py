"""The spaces of the templates that compete with the plain one. Those with a tile start from the plain one's."""

import numpy as np

from autotune_configs.conditions import Knobs
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families.gemm.model import search_space
from tuner.families.gemm.templates import BLACKWELL, BLOCK_SCALINGS, BLOCKWISE, DECOMPOSE_K, k_splits, template_knobs
from tuner.families.gemm.types import GemmConfig, GemmProblem

_SUBTILES = (1, 2, 4)
_LEAST_SUBTILE_COLUMNS = 32
_LEAST_TMA_WARPS = 4  # a warp group


def space(problem: GemmProblem, gpu: Gpu) -> ConfigArray:
    """The plain template's, unless the problem's scales rule that out."""
    if problem.scaling in BLOCK_SCALINGS:
        return template_space(problem, gpu, BLOCKWISE)
    return search_space.space(problem, gpu)


def template_space(problem: GemmProblem, gpu: Gpu, template: str) -> ConfigArray:
    if template == DECOMPOSE_K:
        splits = k_splits(problem.traits())
        return ConfigArray.of(GemmConfig, (GemmConfig.from_knobs({"k_split": split}) for split in splits))
    tiles = search_space.space(problem, gpu)
    if not gpu.is_amd:
        tiles = tiles.take(tiles.num_warps >= min(_LEAST_TMA_WARPS, tiles.num_warps.max()))
    if template != BLACKWELL:
        return _with(tiles, template_knobs(template))
    parts = []
    for subtile in _SUBTILES:
        is_wide_enough = (tiles.block_n >= subtile * _LEAST_SUBTILE_COLUMNS) | (subtile == 1)
        parts.append(_with(tiles.take(is_wide_enough), template_knobs(template, subtile)).columns)
    return ConfigArray(GemmConfig, np.hstack(parts))


def _with(configs: ConfigArray, knobs: Knobs) -> ConfigArray:
    columns = configs.columns.copy()
    for name, value in knobs.items():
        columns[GemmConfig.__struct_fields__.index(name)] = value
    return ConfigArray(GemmConfig, columns)
