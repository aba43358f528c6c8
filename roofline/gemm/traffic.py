"""Bytes that miss each cache, from the rectangle of tiles that run together."""

from dataclasses import dataclass

import numpy as np

from roofline.config_array import Floats
from roofline.gemm.tiling import Tiling
from roofline.gemm.work import epilogue_bytes

_USABLE_CACHE = 0.5
_DRIFT = 0.05


@dataclass(frozen=True)
class Window:
    """Rows and columns of tiles whose operands a cache holds at one time."""

    rows: Floats
    columns: Floats


def device_window(tiling: Tiling, running: Floats) -> Window:
    """The template walks down `group_m` rows before it moves to the next column."""
    group = _group_rows(tiling)
    rows = np.minimum(np.maximum(np.minimum(group, running), running / tiling.grid_n), tiling.grid_m)
    return Window(rows, np.clip(running / group, 1, tiling.grid_n))


def die_window(tiling: Tiling, device: Window) -> Window:
    """Blocks are dealt to the dies in turn, so with 8 dies and `group_m` 8 each die sees one row of a group."""
    dies, group = tiling.gpu.dies, _group_rows(tiling)
    row_split = np.gcd(group.astype(np.int64), dies)
    column_split = dies // row_split
    # The next group gives a die the same columns again only if the deal comes out even.
    repeats = np.gcd(tiling.grid_n.astype(np.int64), column_split)
    share = np.minimum(np.maximum(device.rows / group, 1) / column_split, 1 / repeats)
    return Window(np.maximum(device.rows / row_split, 1), np.maximum(device.columns * share, 1))


def missed_bytes(tiling: Tiling, window: Window, cache_bytes: float, copies: int = 1) -> Floats:
    """Each window loads its own panels, unless an earlier window left them in one of the cache's `copies`."""
    problem = tiling.problem
    row_bytes = problem.k * problem.element_bytes * 1.0
    a_bytes, b_bytes = problem.m * row_bytes, problem.n * row_bytes
    a_held, b_held = a_bytes * window.rows / tiling.grid_m, b_bytes * window.columns / tiling.grid_n
    a_loads, b_loads = tiling.grid_n / window.columns, tiling.grid_m / window.rows
    a_first, b_first = np.minimum(a_loads, copies), np.minimum(b_loads, copies)
    window_miss = _miss_rate(a_held + b_held, cache_bytes)
    # Blocks drift apart along K, and then no longer share what the others load.
    drift = _DRIFT * window_miss
    a_loads = a_first + (a_loads - a_first) * window_miss + (tiling.grid_n - a_loads) * drift
    b_loads = (
        b_first + (b_loads - b_first) * _miss_rate(a_held + b_bytes, cache_bytes) + (tiling.grid_m - b_loads) * drift
    )
    return problem.batch * (a_bytes * a_loads + b_bytes * b_loads) + epilogue_bytes(problem)


def _group_rows(tiling: Tiling) -> Floats:
    return np.minimum(tiling.configs.group_m, tiling.grid_m)


def _miss_rate(reuse_distance_bytes: Floats, cache_bytes: float) -> Floats:
    pressure = np.square(reuse_distance_bytes / (_USABLE_CACHE * cache_bytes))
    return pressure / (1 + pressure)
