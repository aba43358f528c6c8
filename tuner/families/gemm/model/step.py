"""Cycles for which one K step of one block occupies each part of a CU."""

from dataclasses import dataclass

import numpy as np

from roofline.config_array import Floats
from tuner.families.gemm.model.resources import Resources, accumulators, narrow_mfma_registers
from tuner.families.gemm.model.tiling import LINE_BYTES, Operand, Tiling

_DIRECT_REGISTERS = 256


@dataclass(frozen=True)
class Step:
    """The cycles of each part of a CU, with a value for each config."""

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
    """Cycles of the matrix units. Padding and repeated work count in full."""
    gpu = tiling.gpu
    dtype = "tf32" if tiling.scales_operands else tiling.problem.dtype
    flops_per_cycle = gpu.peak_tflops(dtype) * 1e6 / gpu.peak_clock_mhz / gpu.cus
    cycles = 2 * accumulators(tiling) * tiling.threads * tiling.block_k / flops_per_cycle
    if not tiling.on_matrix_units:
        return cycles / tiling.arch.fma_rate
    if tiling.arch.instruction in ("wgmma", "tcgen05"):
        return np.where(tiling.warp_group, cycles, cycles / tiling.arch.legacy_mma_rate)
    return cycles


def shared_cycles(tiling: Tiling) -> Floats:
    """Cycles of shared memory. Each operand is written once, and read by every warp that needs it."""
    reads = _rows_read(tiling) * tiling.warps * tiling.block_k * tiling.problem.element_bytes
    return reads / tiling.arch.shared_bytes_per_cycle + write_cycles(tiling)


def write_cycles(tiling: Tiling) -> Floats:
    a, b = (operand.tile_bytes * _write_cost(tiling, operand) for operand in tiling.operands)
    return (a + b) / tiling.arch.shared_bytes_per_cycle


def _write_cost(tiling: Tiling, operand: Operand) -> Floats:
    arch = tiling.arch
    return np.where(operand.direct, arch.direct_write_cost, arch.staged_write_cost) + arch.turn_cost * operand.turned


def _rows_read(tiling: Tiling) -> Floats:
    """The rows of A and B that one warp reads, weighted by their cost.

    A warp group shares B among 64 rows. Without matrix units, each thread reads for itself.
    """
    a, b = tiling.operands
    if not tiling.on_matrix_units:
        cost = tiling.arch.fma_read_cost + tiling.arch.fma_conflict_cost * b.k_major
        return tiling.gpu.wave_size * np.sqrt(accumulators(tiling)) * cost
    by_warps = tiling.warp_m * _read_cost(tiling, a) + tiling.warp_n * _read_cost(tiling, b)
    if tiling.packs_k:  # kpack 2 doubles the width of a read
        return by_warps * (1 + tiling.arch.narrow_read_cost * (tiling.configs.kpack == 1))
    return np.where(tiling.warp_group, tiling.arch.group_read_cost * tiling.warp_m * (1 + tiling.warp_n / 64), by_warps)


def _read_cost(tiling: Tiling, operand: Operand) -> float:
    """The cost of reading a byte. Matrix instructions want K contiguous, and only some archs transpose for free."""
    has_transposing_reads = tiling.arch.async_copy or tiling.gpu.arch == "gfx950"  # with any Triton
    transposes_free = has_transposing_reads and tiling.problem.element_bytes == 2
    return 1.0 if operand.k_major or transposes_free else 1 + tiling.arch.transpose_cost


def load_cycles(tiling: Tiling) -> Floats:
    """Cycles of the load path. A load takes as long for part of a cache line as for all of it."""
    wrapped = sum(operand.tile_bytes - operand.distinct_bytes for operand in tiling.operands)
    lines = tiling.a.lines + tiling.b.lines
    return (lines * LINE_BYTES + tiling.arch.wrapped_cost * wrapped) / tiling.arch.load_bytes_per_cycle


def issue_cycles(tiling: Tiling) -> Floats:
    """Cycles spent issuing instructions. Unaligned operands take more loads, and an uneven K takes masks."""
    arch = tiling.arch
    loads = sum(_load_issues(tiling, operand) for operand in tiling.operands)
    masked = 1 + arch.mask_cost * (tiling.steps * tiling.block_k != tiling.problem.k)
    issues = arch.loop_issues * tiling.warps + masked * loads / tiling.gpu.wave_size
    return issues * arch.issue_cycles / arch.simds


def _load_issues(tiling: Tiling, operand: Operand) -> Floats:
    """The instructions of all the threads that load one operand's tile."""
    for_each_load = np.where(operand.direct, tiling.arch.direct_load_issues, tiling.arch.staged_load_issues)
    return for_each_load * operand.tile_bytes / operand.vector_bytes


def spill_cycles(tiling: Tiling, held: Resources) -> Floats:
    """Cycles of moving spilled values to memory and back. On CDNA, registers past 256 are reached by copying."""
    arch = tiling.arch
    copies = np.maximum(held.registers - _DIRECT_REGISTERS, 0) * tiling.warps / arch.simds
    once = np.minimum(held.spills, narrow_mfma_registers(tiling))  # these wait outside the K loop
    in_each_step = held.spills - once + once / tiling.steps
    return arch.spill_cost * in_each_step * 4 * tiling.threads / arch.load_bytes_per_cycle + arch.copy_cycles * copies
