"""The shared memory in which the weight gradient's kernel transposes its tile of the input, on AMD."""

import numpy as np

from roofline.config_array import Floats, Ints
from tuner.families.conv.model.layouts import conversion_bytes, index_bits, register_bits
from tuner.families.conv.model.tiling import ConvTiling

_MFMA_VALUES = {"fp16": 4, "bf16": 4, "tf32": 2, "fp32": 1}  # that a lane holds along K for one instruction


def transposed_bytes(tiling: ConvTiling, ring_bytes: Floats) -> Floats:
    """`ring_bytes` is what the tile takes where it is pipelined through shared memory."""
    element_bytes, side = tiling.problem.element_bytes, tiling.instruction_side
    warps_m, warps_n = _warps(tiling)
    is_unshared = (warps_n == 1) & (warps_m * side <= tiling.block_m)
    is_vector_along_m = ~tiling.left_along_k & (tiling.a.vector_bytes > element_bytes)
    when_pipelined = np.where(is_unshared & ~is_vector_along_m, 0, ring_bytes)  # each warp then loads its own rows

    values = _values_along_k(tiling)
    of_k = index_bits(1, values) | index_bits(values * tiling.gpu.wave_size / side, tiling.block_k)
    as_operand = [index_bits(side * warps_m, tiling.block_m), of_k]
    converted = conversion_bytes(tiling.a.tile_bytes, element_bytes, _as_loaded(tiling), as_operand, tiling.gpu)
    return np.where(tiling.is_buffered(tiling.a), when_pipelined, converted)


def _as_loaded(tiling: ConvTiling) -> list[Ints]:
    """The register bits of M and of K."""
    sides, vector = [tiling.block_m, tiling.block_k], tiling.a.vector_bytes / tiling.problem.element_bytes
    m_first = register_bits(sides, vector, tiling.threads)
    k_first = register_bits(sides[::-1], vector, tiling.threads)[::-1]
    return list(np.where(tiling.left_along_k, k_first, m_first))


def _warps(tiling: ConvTiling) -> tuple[Floats, Floats]:
    """Along M and along N, as Triton's AMD backend deals them out. It favours N."""
    rows, columns = tiling.block_m // tiling.instruction_side, tiling.block_n // tiling.instruction_side
    along_m, along_n = np.ones((2, len(tiling.configs)))
    while (is_left := along_m * along_n < tiling.warps).any():
        goes_to_m = (rows // (2 * along_m) >= columns // along_n) & (along_m < rows)
        along_m, along_n = along_m * (1 + (is_left & goes_to_m)), along_n * (1 + (is_left & ~goes_to_m))
    is_swapped = along_n > columns
    return np.where(is_swapped, along_n, along_m), np.where(is_swapped, along_m, along_n)


def _values_along_k(tiling: ConvTiling) -> Floats:
    """How many neighbours along K a lane holds in a matrix instruction's operand."""
    gpu, dtype = tiling.gpu, tiling.problem.dtype
    if tiling.arch.instruction != "mfma":
        return np.full(len(tiling.configs), 8.0) if gpu.arch.startswith("gfx12") else tiling.block_k
    values = _MFMA_VALUES["fp32" if dtype == "tf32" and gpu.arch != "gfx942" else dtype]
    # gfx950 has no kpack, and 16-bit instructions of twice the depth.
    packing = tiling.configs.kpack if tiling.packs_k else 4 // tiling.problem.element_bytes
    return np.minimum(values * packing, tiling.block_k * tiling.instruction_side / gpu.wave_size)
