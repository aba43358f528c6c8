"""Cycles for which one K step of one block occupies each part of a CU."""

import numpy as np

from roofline.config_array import Floats
from roofline.gemm.tiling import Operand, Tiling

_LINE_BYTES = 128
_PART_LINE_COST = 0.3
_LEGACY_MMA_RATE = 0.62
_MATRIX_EFFICIENCY = 0.95
_FMA_EFFICIENCY = 0.9
_FMA_SHARED_READS = 2.0
_SHARED_WRITE_COST = 1.0
_TRANSPOSE_COST = 2.0
_LOOP_INSTRUCTIONS = 20.0
_LOAD_INSTRUCTIONS = 4.0
_STAGED_LOAD_INSTRUCTIONS = 4.0
_MASK_COST = 0.3
_SPILL_COST = 1.0
_GROUP_READ_COST = 1.0


def flops_per_cycle(tiling: Tiling) -> float:
    """The peak of one CU."""
    gpu = tiling.gpu
    return gpu.peak_tflops(tiling.problem.dtype) * 1e6 / gpu.peak_clock_mhz / gpu.cus


def matrix_cycles(tiling: Tiling) -> Floats:
    """Padding and repeated work count in full."""
    flops = 2 * tiling.warp_m * tiling.warp_n * tiling.warps * tiling.block_k
    if not tiling.on_matrix_units:
        return flops / (flops_per_cycle(tiling) * _FMA_EFFICIENCY)
    cycles = flops / (flops_per_cycle(tiling) * _MATRIX_EFFICIENCY)
    if tiling.arch.instruction in ("wgmma", "tcgen05"):
        return np.where(tiling.warp_group, cycles, cycles / _LEGACY_MMA_RATE)
    return cycles


def shared_cycles(tiling: Tiling) -> Floats:
    """Each operand is written once, and read by every warp (or warp group) that needs it."""
    a, b = tiling.operands
    row_bytes = tiling.block_k * tiling.problem.element_bytes * tiling.warps
    read_a = tiling.warp_m * row_bytes * _read_cost(tiling, a)
    read_b = tiling.warp_n * row_bytes * _read_cost(tiling, b)
    in_groups = _GROUP_READ_COST * (read_a + read_b * tiling.warp_m / 64)
    reads = np.where(tiling.warp_group, in_groups, read_a + read_b)
    return (reads + _SHARED_WRITE_COST * (a.tile_bytes + b.tile_bytes)) / tiling.arch.shared_bytes_per_cycle


def _read_cost(tiling: Tiling, operand: Operand) -> float:
    """Matrix instructions want K contiguous, and only some archs transpose 16-bit values as they read."""
    if not tiling.on_matrix_units:
        return _FMA_SHARED_READS
    transposes_free = tiling.arch.async_copy and tiling.problem.element_bytes == 2
    return 1.0 if operand.k_major or transposes_free else _TRANSPOSE_COST


def fetched_bytes(operand: Operand) -> Floats:
    """A run shorter than a cache line pays for part of the rest."""
    return operand.distinct_bytes * (1 + _PART_LINE_COST * (np.maximum(_LINE_BYTES / operand.run_bytes, 1) - 1))


def load_cycles(tiling: Tiling) -> Floats:
    return (fetched_bytes(tiling.a) + fetched_bytes(tiling.b)) / tiling.arch.load_bytes_per_cycle


def issue_cycles(tiling: Tiling) -> Floats:
    """Address arithmetic, loads and loop control: unaligned operands take one element to a load."""
    instructions = _LOOP_INSTRUCTIONS * tiling.warps
    masked = 1 + _MASK_COST * (tiling.steps * tiling.block_k != tiling.problem.k)
    for operand in tiling.operands:
        each = _LOAD_INSTRUCTIONS + _STAGED_LOAD_INSTRUCTIONS * ~(operand.pipelined & tiling.arch.async_copy)
        instructions = instructions + masked * each * operand.tile_bytes / operand.vector_bytes / tiling.gpu.wave_size
    return instructions * tiling.arch.issue_cycles / tiling.arch.simds


def spill_cycles(tiling: Tiling, spills: Floats) -> Floats:
    """Spilled values go to memory and back in every step."""
    return _SPILL_COST * spills * 4 * tiling.threads / tiling.arch.load_bytes_per_cycle
