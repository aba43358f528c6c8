"""Cycles for which one K step of one block occupies each part of a CU."""

import numpy as np

from roofline.config_array import Floats
from roofline.gemm.tiling import LINE_BYTES, Operand, Tiling

_PART_LINE_COST = 0.3
_L1_PART_LINE_COST = 0.3
_LEGACY_MMA_RATE = 0.62
_FMA_EFFICIENCY = 0.9
_FMA_SHARED_READS = 1.0
_FMA_CONFLICTS = 4.0
_SHARED_WRITE_COST = 1.0
_STAGED_WRITE_COST = 1.0
_TURN_COST = 10.0
_LOOP_INSTRUCTIONS = 20.0
_LOAD_INSTRUCTIONS = 4.0
_STAGED_LOAD_INSTRUCTIONS = 4.0
_MASK_COST = 0.3
_SPILL_COST = 1.0
_GROUP_READ_COST = 1.0
_WRAPPED_COST = 0.3


def flops_per_cycle(tiling: Tiling) -> float:
    """The peak of one CU."""
    gpu = tiling.gpu
    return gpu.peak_tflops(tiling.problem.dtype) * 1e6 / gpu.peak_clock_mhz / gpu.cus


def matrix_cycles(tiling: Tiling) -> Floats:
    """Padding and repeated work count in full."""
    cycles = 2 * tiling.warp_m * tiling.warp_n * tiling.warps * tiling.block_k / flops_per_cycle(tiling)
    if not tiling.on_matrix_units:
        return cycles / _FMA_EFFICIENCY
    if tiling.arch.instruction in ("wgmma", "tcgen05"):
        return np.where(tiling.warp_group, cycles, cycles / _LEGACY_MMA_RATE)
    return cycles


def shared_cycles(tiling: Tiling) -> Floats:
    """Each operand is written once, and read by every warp (or warp group) that needs it."""
    a, b = tiling.operands
    row_bytes = tiling.block_k * tiling.problem.element_bytes * tiling.warps
    if not tiling.on_matrix_units:
        per_thread = tiling.block_m * tiling.block_n / tiling.threads
        reads = (
            row_bytes * tiling.gpu.wave_size * np.sqrt(per_thread) * (_FMA_SHARED_READS + _FMA_CONFLICTS * b.k_major)
        )
    else:
        in_groups = _GROUP_READ_COST * tiling.warp_m * (1 + tiling.warp_n / 64)
        by_warps = tiling.warp_m * _read_cost(tiling, a) + tiling.warp_n * _read_cost(tiling, b)
        reads = row_bytes * np.where(tiling.warp_group, in_groups, by_warps)
    writes = sum(
        o.tile_bytes
        * (
            np.where(o.pipelined & tiling.arch.async_copy, _SHARED_WRITE_COST, _STAGED_WRITE_COST)
            + _TURN_COST * o.turned
        )
        for o in tiling.operands
    )
    return (reads + writes) / tiling.arch.shared_bytes_per_cycle


def _read_cost(tiling: Tiling, operand: Operand) -> float:
    """Matrix instructions want K contiguous, and only some archs transpose 16-bit values as they read."""
    transposes_free = tiling.arch.async_copy and tiling.problem.element_bytes == 2
    return 1.0 if operand.k_major or transposes_free else 1 + tiling.arch.transpose_cost


def fetched_bytes(operand: Operand) -> Floats:
    """A run shorter than a cache line pays for part of the rest."""
    return operand.distinct_bytes + _PART_LINE_COST * (operand.lines * LINE_BYTES - operand.distinct_bytes)


def load_cycles(tiling: Tiling) -> Floats:
    loaded = sum(
        o.distinct_bytes
        + _L1_PART_LINE_COST * (o.lines * LINE_BYTES - o.distinct_bytes)
        + _WRAPPED_COST * (o.tile_bytes - o.distinct_bytes)
        for o in tiling.operands
    )
    return loaded / tiling.arch.load_bytes_per_cycle


def issue_cycles(tiling: Tiling) -> Floats:
    """Address arithmetic, loads and loop control: unaligned operands take one element to a load."""
    instructions = _LOOP_INSTRUCTIONS * tiling.warps
    masked = 1 + _MASK_COST * (tiling.steps * tiling.block_k != tiling.problem.k)
    for operand in tiling.operands:
        each = np.where(operand.pipelined & tiling.arch.async_copy, _LOAD_INSTRUCTIONS, _STAGED_LOAD_INSTRUCTIONS)
        instructions = instructions + masked * each * operand.tile_bytes / operand.vector_bytes / tiling.gpu.wave_size
    return instructions * tiling.arch.issue_cycles / tiling.arch.simds


def spill_cycles(tiling: Tiling, spills: Floats) -> Floats:
    """Spilled values go to memory and back in every step."""
    return _SPILL_COST * spills * 4 * tiling.threads / tiling.arch.load_bytes_per_cycle
