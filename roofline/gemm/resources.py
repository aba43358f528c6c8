"""What a block holds on its CU, and so how many blocks a CU holds."""

from dataclasses import dataclass

import numpy as np

from roofline.config_array import Floats
from roofline.gemm.tiling import Tiling
from roofline.model import Binary


@dataclass(frozen=True)
class Resources:
    shared_bytes: Floats
    registers: Floats  # for each thread
    spills: Floats
    resident: Floats  # blocks on one CU


def resources(tiling: Tiling, binary: Binary | None = None) -> Resources:
    if binary:
        facts = (binary.shared_bytes, binary.registers, binary.spills)
        shared, registers, spills = (np.full(len(tiling.configs), float(fact)) for fact in facts)
    else:
        shared, wanted = shared_bytes(tiling), registers_wanted(tiling)
        registers = np.minimum(wanted, register_budget(tiling))
        spills = wanted - registers
    return Resources(shared, registers, spills, resident_blocks(tiling, shared, registers))


def shared_bytes(tiling: Tiling) -> Floats:
    """A pipelined operand has a buffer for each stage in flight, and one more where it is read in place."""
    a, b = tiling.operands
    in_place = tiling.warp_group | (tiling.gpu.is_amd and tiling.arch.async_copy)
    buffers = tiling.stages - 1 + in_place
    ring = buffers * (a.tile_bytes * a.pipelined + b.tile_bytes * b.pipelined)
    lone_a, lone_b = a.tile_bytes * ~a.pipelined, b.tile_bytes * ~b.pipelined
    return ring + (np.maximum(lone_a, lone_b) if tiling.gpu.is_amd else lone_a + lone_b)


def accumulators(tiling: Tiling) -> Floats:
    """32-bit values of the output tile for each thread."""
    return tiling.block_m * tiling.block_n / tiling.threads


def registers_wanted(tiling: Tiling) -> Floats:
    fragments = (tiling.warp_m + tiling.warp_n) * np.minimum(tiling.block_k, 32) * tiling.problem.element_bytes
    loads = sum(operand.tile_bytes / operand.vector_bytes for operand in tiling.operands) / tiling.threads
    staged = sum(o.tile_bytes * ~(o.pipelined & tiling.arch.async_copy) for o in tiling.operands) / tiling.threads / 4
    return 24 + accumulators(tiling) + fragments / 4 / tiling.gpu.wave_size * ~tiling.warp_group + 2 * loads + staged


def register_budget(tiling: Tiling) -> Floats:
    """A block's warps share the register file, as do the waves that `waves_per_eu` asks room for."""
    waves = np.maximum(np.ceil(tiling.warps / tiling.arch.simds), tiling.configs.waves_per_eu)
    return np.minimum(np.floor(_registers_per_lane(tiling) / waves), tiling.gpu.max_regs_per_thread)


def resident_blocks(tiling: Tiling, shared: Floats, registers: Floats) -> Floats:
    gpu = tiling.gpu
    waves_per_simd = np.floor(_registers_per_lane(tiling) / (np.ceil(np.maximum(registers, 1) / 8) * 8))
    by_waves = np.minimum(waves_per_simd * tiling.arch.simds, gpu.max_waves_per_cu) / tiling.warps
    reserved = gpu.shared_bytes_per_cu - gpu.shared_bytes_per_block
    by_shared = gpu.shared_bytes_per_cu / np.maximum(shared + reserved, 1)
    return np.clip(np.floor(np.minimum(by_waves, by_shared)), 1, gpu.max_blocks_per_cu or gpu.max_waves_per_cu)


def _registers_per_lane(tiling: Tiling) -> float:
    return tiling.gpu.regfile_kib_per_cu * 1024 / 4 / tiling.arch.simds / tiling.gpu.wave_size
