"""For a family whose kernel is a GEMM at heart: its configs as the GEMM physics takes them, and back."""

import numpy as np

from roofline.config_array import ConfigArray
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import GemmConfig


def as_gemm_configs(configs: ConfigArray, group_m: int = 1) -> ConfigArray:
    """The same tiles in the plain template."""
    blank = ConfigArray.of(GemmConfig, [GemmConfig(0, 0, 0, 0, 0, group_m)])
    columns = np.repeat(blank.columns, len(configs), axis=1)
    for name in TileConfig.__struct_fields__:
        columns[GemmConfig.__struct_fields__.index(name)] = getattr(configs, name)
    return ConfigArray(GemmConfig, columns)


def as_tile_configs(configs: ConfigArray) -> ConfigArray:
    """Those that differ only in a knob of the GEMMs' own become one. The order is kept."""
    columns = np.stack([getattr(configs, name) for name in TileConfig.__struct_fields__])
    _, first = np.unique(columns, axis=1, return_index=True)
    return ConfigArray(TileConfig, columns[:, np.sort(first)])
