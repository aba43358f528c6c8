"""The shared and tensor memory of the templates that load with TMA, as read from kernels that Triton 3.8 compiled."""

import numpy as np

from roofline.config_array import Floats, Mask
from tuner.families.gemm.model.tiling import Tiling
from tuner.families.gemm.model.work import output_element_bytes
from tuner.families.gemm.templates import least_blockwise_tile, specialises_warps

_BARRIER_BYTES = 8  # for each stage
_BYTES_FOR_EACH_THREAD = 16  # the least that the epilogue's change of layout takes


def tma_shared_bytes(tiling: Tiling) -> Floats:
    """A flattened loop loads the next tile's operands during the epilogue, so the two cannot share their memory."""
    loop, epilogue = _loop_bytes(tiling), _epilogue_bytes(tiling)
    return np.where(is_flattened(tiling), loop + epilogue, np.maximum(loop, epilogue)) + _BARRIER_BYTES * tiling.stages


def is_flattened(tiling: Tiling) -> Mask:
    """Whether the pipelined loop runs over the tiles: in scaled_mm's template and Blackwell's, or with one K step."""
    is_written_flat = tiling.problem.scaling in ("tensorwise", "rowwise") and tiling.configs.epilogue_subtile == 0
    return tiling.uses_tma & tiling.staged & (_is_specialised(tiling) | is_written_flat | (tiling.steps == 1))


def _is_specialised(tiling: Tiling) -> Mask:
    return (tiling.configs.epilogue_subtile > 0) & specialises_warps(tiling.warps, tiling.stages)


def _loop_bytes(tiling: Tiling) -> Floats:
    a, b = tiling.a.tile_bytes, tiling.b.tile_bytes
    if tiling.scales_operands:
        return _blockwise_loop_bytes(tiling)
    buffers = tiling.stages - 1 + (tiling.warp_group | _is_specialised(tiling))
    # Without stages, operands that go on to registers pass through one buffer in turn.
    loop = np.where(tiling.staged, buffers * (a + b), np.where(tiling.warp_group, a + b, np.maximum(a, b)))
    if tiling.arch.instruction == "tcgen05" and tiling.problem.element_bytes == 4:  # turned round in a copy
        loop = loop + tiling.warp_group * tiling.staged * (a * (not tiling.a.k_major) + b * (not tiling.b.k_major))
    return loop


def _blockwise_loop_bytes(tiling: Tiling) -> Floats:
    """Both tiles go to registers to be scaled. A warp group then needs B back in shared memory, as fp32."""
    a, b = tiling.a.tile_bytes, tiling.b.tile_bytes
    rows, columns, depth = least_blockwise_tile(tiling.problem.scaling)
    scales = (np.ceil(tiling.block_m / rows) + np.ceil(tiling.block_n / columns)) * np.ceil(tiling.block_k / depth)
    in_flight = (tiling.stages - 1) * (a + b + 4 * scales)
    scaled_b = tiling.warp_group * 4 * b
    return np.where(tiling.staged, in_flight + scaled_b, np.maximum(np.maximum(a, b), scaled_b))


def _epilogue_bytes(tiling: Tiling) -> Floats:
    """Some rows of the tile at a time pass through shared memory, to be stored in whole lines."""
    columns = tiling.block_n / np.maximum(tiling.configs.epilogue_subtile, 1)
    rows_of_all_warps = np.minimum(tiling.block_m, 16 * tiling.warps)
    if tiling.arch.instruction == "tcgen05":
        rows_of_groups = np.where((tiling.block_m > 128) & (tiling.warps > 4), 64, 32)
    else:
        rows_of_groups = np.where((tiling.block_m > 64) | (columns <= 64), rows_of_all_warps, 32)
    stored = np.where(tiling.warp_group, rows_of_groups, 8) * columns * output_element_bytes(tiling.problem)
    if tiling.problem.scaling == "rowwise":  # Blackwell's template applies them to the fp32 tile, as the plain one does
        stored = np.where(tiling.configs.epilogue_subtile > 0, 4 * rows_of_all_warps * columns, stored)
    is_tall_for_warps = ~tiling.warp_group & (tiling.block_m >= 128) & (columns >= 32)
    return np.maximum(stored, _BYTES_FOR_EACH_THREAD * tiling.threads * (1 + is_tall_for_warps))
