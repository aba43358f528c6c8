"""For a family whose kernel is a GEMM at heart: its configs as the GEMM physics takes them, and back."""

import numpy as np

from roofline.config_array import ConfigArray
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import GemmConfig

_GROUP_M = GemmConfig.__struct_fields__.index("group_m")


def as_gemm_configs(configs: ConfigArray, group_m: int = 1) -> ConfigArray:
    return ConfigArray(GemmConfig, np.insert(configs.columns, _GROUP_M, group_m, axis=0))


def as_tile_configs(configs: ConfigArray) -> ConfigArray:
    """Those that differ only in `group_m` become one. The order is kept."""
    columns = np.delete(configs.columns, _GROUP_M, axis=0)
    _, first = np.unique(columns, axis=1, return_index=True)
    return ConfigArray(TileConfig, columns[:, np.sort(first)])
