"""Cycles for which one K step of one block occupies each part of a CU."""

from dataclasses import dataclass

import numpy as np

from roofline.config_array import Floats
from tuner.families.gemm.model.resources import Resources, accumulators
from tuner.families.gemm.model.tiling import LINE_BYTES, Operand, Tiling

_LEGACY_MMA_RATE = 0.6  # of the peak, for a tile that cannot use warp groups on an arch that has them
_FMA_RATE = 0.95

# Costs in shared memory, for each byte, against a plain read.
_GROUP_READ_COST = 0.5
_FMA_READ_COST = 1.5
_FMA_CONFLICT_COST = 3.9
_NARROW_READ_COST = 0.1
_DIRECT_WRITE_COST = 0.47
_TURN_COST = 14.0

_LOOP_ISSUES = 58.0  # for each warp
_DIRECT_LOAD_ISSUES = 22.0
_STAGED_LOAD_ISSUES = 2.0
_MASK_COST = 0.35

_SPILL_COST = 3.8
_DIRECT_REGISTERS = 256
_COPY_CYCLES = 4.0


@dataclass(frozen=True)
class Step:
    matrix: Floats
    shared: Floats
    loads: Floats
    issue: Floats
    spills: Floats

    @classmethod
    def of(cls, tiling: Tiling, held: Resources) -> "Step":
        units = matrix_cycles(tiling), shared_cycles(tiling), load_cycles(tiling), issue_cycles(tiling)
        return cls(*units, spill_cycles(tiling, held))


def matrix_cycles(tiling: Tiling) -> Floats:
    """Padding and repeated work count in full."""
    gpu = tiling.gpu
    flops_per_cycle = gpu.peak_tflops(tiling.problem.dtype) * 1e6 / gpu.peak_clock_mhz / gpu.cus
    cycles = 2 * accumulators(tiling) * tiling.threads * tiling.block_k / flops_per_cycle
    if not tiling.on_matrix_units:
        return cycles / _FMA_RATE
    if tiling.arch.instruction in ("wgmma", "tcgen05"):
        return np.where(tiling.warp_group, cycles, cycles / _LEGACY_MMA_RATE)
    return cycles


def shared_cycles(tiling: Tiling) -> Floats:
    """Each operand is written once, and read by every warp that needs it."""
    writes = sum(
        o.tile_bytes * (np.where(o.direct, _DIRECT_WRITE_COST, 1) + _TURN_COST * o.turned) for o in tiling.operands
    )
    reads = _rows_read(tiling) * tiling.warps * tiling.block_k * tiling.problem.element_bytes
    return (reads + writes) / tiling.arch.shared_bytes_per_cycle


def _rows_read(tiling: Tiling) -> Floats:
    """By one warp. A warp group shares B among 64 rows; without matrix units, each thread reads for itself."""
    a, b = tiling.operands
    if not tiling.on_matrix_units:
        cost = _FMA_READ_COST + _FMA_CONFLICT_COST * b.k_major
        return tiling.gpu.wave_size * np.sqrt(accumulators(tiling)) * cost
    by_warps = tiling.warp_m * _read_cost(tiling, a) + tiling.warp_n * _read_cost(tiling, b)
    if tiling.packs_k:  # kpack 2 doubles the width of a read
        return by_warps * (1 + _NARROW_READ_COST * (tiling.configs.kpack == 1))
    return np.where(tiling.warp_group, _GROUP_READ_COST * tiling.warp_m * (1 + tiling.warp_n / 64), by_warps)


def _read_cost(tiling: Tiling, operand: Operand) -> float:
    """Matrix instructions want K contiguous, and only some archs transpose 16-bit values as they read."""
    transposes_free = tiling.arch.async_copy and tiling.problem.element_bytes == 2
    return 1.0 if operand.k_major or transposes_free else 1 + tiling.arch.transpose_cost


def load_cycles(tiling: Tiling) -> Floats:
    """A load takes as long for part of a cache line as for all of it."""
    wrapped = sum(operand.tile_bytes - operand.distinct_bytes for operand in tiling.operands)
    lines = tiling.a.lines + tiling.b.lines
    return (lines * LINE_BYTES + tiling.arch.wrapped_cost * wrapped) / tiling.arch.load_bytes_per_cycle


def issue_cycles(tiling: Tiling) -> Floats:
    """Address arithmetic, loads and loop control. Unaligned operands take more loads, and an uneven K takes masks."""
    loads = sum(
        np.where(operand.direct, _DIRECT_LOAD_ISSUES, _STAGED_LOAD_ISSUES) * operand.tile_bytes / operand.vector_bytes
        for operand in tiling.operands
    )
    masked = 1 + _MASK_COST * (tiling.steps * tiling.block_k != tiling.problem.k)
    issues = _LOOP_ISSUES * tiling.warps + masked * loads / tiling.gpu.wave_size
    return issues * tiling.arch.issue_cycles / tiling.arch.simds


def spill_cycles(tiling: Tiling, held: Resources) -> Floats:
    """Spilled values go to memory and back in every step. On CDNA, registers past 256 are reached by copying."""
    copies = np.maximum(held.registers - _DIRECT_REGISTERS, 0) * tiling.warps / tiling.arch.simds
    return _SPILL_COST * held.spills * 4 * tiling.threads / tiling.arch.load_bytes_per_cycle + _COPY_CYCLES * copies
