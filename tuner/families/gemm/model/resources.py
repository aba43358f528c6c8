"""What a block holds on its CU, and so how many blocks a CU holds."""

from dataclasses import dataclass

import numpy as np

from roofline.config_array import Floats, Mask
from roofline.model import Binary
from tuner.families.gemm.model.tiling import Operand, Tiling
from tuner.families.gemm.model.tma_memory import tma_shared_bytes

_FRAGMENT_BYTES = 64  # along K, that a warp holds at one time
_TENSOR_MEMORY_READ = 128  # values that a thread's epilogue holds at once, or half of them if that is more
_BARRIER_BYTES = 8
_LEAST_PADDED_BYTES = 4096


@dataclass(frozen=True)
class Resources:
    shared_bytes: Floats
    registers: Floats  # for each thread
    spills: Floats
    resident: Floats  # blocks on one CU


def resources(tiling: Tiling, binary: Binary | None = None) -> Resources:
    """Estimate what each config's block holds, or take it from the compiled `binary`."""
    if binary:
        facts = (binary.shared_bytes, binary.registers, binary.spills)
        shared, registers, spills = (np.full(len(tiling.configs), float(fact)) for fact in facts)
    else:
        shared, needed, budget = shared_bytes(tiling), registers_needed(tiling), register_budget(tiling)
        registers = np.minimum(needed + _read_ahead_registers(tiling), budget)
        spills = np.maximum(needed - budget, 0)
    return Resources(shared, registers, spills, resident_blocks(tiling, shared, registers))


def shared_bytes(tiling: Tiling) -> Floats:
    """A block's shared memory. The epilogue reuses the K loop's, and is known to need more only with rowwise scales."""
    loop = _loop_bytes(tiling)
    needed = np.maximum(loop, _rowwise_bytes(tiling)) if tiling.problem.scaling == "rowwise" else loop
    return np.where(tiling.uses_tma, tma_shared_bytes(tiling), needed) if tiling.uses_tma.any() else needed


def _rowwise_bytes(tiling: Tiling) -> Floats:
    """The fp32 tile changes its layout to meet the scales: all at once on AMD, and 16 rows to a warp on NVIDIA."""
    rows = tiling.block_m if tiling.gpu.is_amd else np.minimum(tiling.block_m, 16 * tiling.warps)
    return 4 * rows * tiling.block_n


def _loop_bytes(tiling: Tiling) -> Floats:
    a, b = (_buffered_bytes(tiling, operand) for operand in tiling.operands)
    if tiling.arch.instruction == "tcgen05":
        return a + b + tiling.warp_group * _BARRIER_BYTES * (1 + tiling.staged)
    if not tiling.gpu.is_amd:
        return a + b
    overlap = tiling.staged if tiling.arch.async_copy else tiling.a.pipelined | tiling.b.pipelined
    return np.where(overlap, a + b, np.maximum(a, b))


def _buffered_bytes(tiling: Tiling, operand: Operand) -> Floats:
    """A pipelined operand has a buffer for each stage in flight, and one more where it is read in place."""
    if tiling.gpu.is_amd and tiling.arch.async_copy:
        ring = np.where(tiling.staged, tiling.stages, 1) * operand.tile_bytes
        return ring + _padding_bytes(tiling, operand) * np.maximum(ring / 1024 - 1, 0)
    waiting = 1 + (tiling.warp_group & tiling.staged & (tiling.arch.instruction == "tcgen05"))
    return np.where(operand.pipelined, tiling.stages - 1 + tiling.warp_group, waiting) * operand.tile_bytes


def _padding_bytes(tiling: Tiling, operand: Operand) -> Floats:
    """gfx950 leaves a gap after each KiB of a directly loaded 8-bit or 16-bit tile, to avoid bank conflicts."""
    element_bytes, side = tiling.problem.element_bytes, tiling.instruction_side
    gap = 512 / side if operand.k_major else side * element_bytes
    return gap * (operand.pipelined & (element_bytes <= 2) & (operand.tile_bytes >= _LEAST_PADDED_BYTES))


def accumulators(tiling: Tiling) -> Floats:
    """32-bit values of the output tile for each thread."""
    if not tiling.on_matrix_units:
        return tiling.block_m * tiling.block_n / tiling.threads
    return tiling.warp_m * tiling.warp_n / tiling.gpu.wave_size


def accumulator_registers(tiling: Tiling) -> Floats:
    """The accumulators that sit in registers. Blackwell keeps them in tensor memory, and reads a part at a time."""
    values = accumulators(tiling)
    in_tensor_memory = tiling.warp_group & (tiling.arch.instruction == "tcgen05")
    return np.where(in_tensor_memory, np.minimum(values, np.maximum(values / 2, _TENSOR_MEMORY_READ)), values)


def registers_needed(tiling: Tiling) -> Floats:
    """A thread's registers: accumulators, operand fragments, addresses, and tiles on their way to shared memory."""
    arch = tiling.arch
    held = accumulator_registers(tiling)
    if not tiling.on_matrix_units:
        fragments = np.sqrt(held) * (arch.fma_fragments + arch.fma_depth * tiling.block_k)
    else:
        fragments = _fragment_registers(tiling, _FRAGMENT_BYTES)
    held = held * (1 + arch.partial_sums * _sums_twice(tiling)) + narrow_mfma_registers(tiling)
    addresses = sum(operand.tile_bytes / operand.vector_bytes for operand in tiling.operands)
    passing = sum(operand.tile_bytes / 4 * ~operand.direct for operand in tiling.operands)
    scaled = tiling.scales_operands * (tiling.a.tile_bytes + tiling.b.tile_bytes)  # a register for each 8-bit value
    of_the_block = arch.address_registers * addresses + passing + scaled
    needed = arch.base_registers + held + fragments + of_the_block / tiling.threads
    return needed - _takes_turns(tiling) * np.minimum(fragments, passing / tiling.threads)


def narrow_mfma_registers(tiling: Tiling) -> Floats:
    """What the 16x16 instruction needs beyond the 32x32 one. Its parts of the tile are smaller, so it has more."""
    return tiling.arch.narrow_mfma_registers * (tiling.instruction_side == 16) * accumulators(tiling)


def _takes_turns(tiling: Tiling) -> Mask:
    """With one stage, loading a tile and reading its fragments follow each other, and so use the same registers."""
    return (tiling.stages == 1) & tiling.arch.one_stage_shares_registers


def _sums_twice(tiling: Tiling) -> Mask | bool:
    """On NVIDIA, a step's 8-bit products are summed apart and then added: by warps always, and by Hopper's for fp8."""
    if tiling.gpu.is_amd or tiling.problem.element_bytes > 1 or tiling.scales_operands:
        return False
    return ~tiling.warp_group | (tiling.problem.dtype == "fp8" and tiling.arch.instruction == "wgmma")


def _fragment_registers(tiling: Tiling, depth_bytes: float) -> Floats:
    """Registers for up to `depth_bytes` along K. A warp group reads its operands in place, and holds none."""
    depth = np.minimum(tiling.block_k * tiling.problem.element_bytes, depth_bytes)
    return (tiling.warp_m + tiling.warp_n) * depth / 4 / tiling.gpu.wave_size * ~tiling.warp_group


def _read_ahead_registers(tiling: Tiling) -> Floats | float:
    """AMD's scheduler reads fragments early while it has registers to spare, and never spills for that."""
    if tiling.arch.instruction != "mfma":
        return 0
    return tiling.arch.read_ahead * (_fragment_registers(tiling, np.inf) - _fragment_registers(tiling, _FRAGMENT_BYTES))


def register_budget(tiling: Tiling) -> Floats:
    """The registers that a thread may have, with room for its block's warps and for `waves_per_eu` waves."""
    waves = np.maximum(np.ceil(tiling.warps / tiling.arch.simds), tiling.configs.waves_per_eu)
    return np.minimum(np.floor(_registers_per_lane(tiling) / waves), tiling.gpu.max_regs_per_thread)


def resident_blocks(tiling: Tiling, shared: Floats, registers: Floats) -> Floats:
    """How many blocks a CU holds at once."""
    gpu = tiling.gpu
    waves_per_simd = np.floor(_registers_per_lane(tiling) / (np.ceil(np.maximum(registers, 1) / 8) * 8))
    by_waves = np.minimum(waves_per_simd * tiling.arch.simds, gpu.max_waves_per_cu) / tiling.warps
    reserved = gpu.shared_bytes_per_cu - gpu.shared_bytes_per_block
    by_shared = gpu.shared_bytes_per_cu / np.maximum(shared + reserved, 1)
    most = np.where(tiling.persistent, 1, gpu.max_blocks_per_cu or gpu.max_waves_per_cu)  # it launches one for each CU
    return np.clip(np.floor(np.minimum(by_waves, by_shared)), 1, most)


def _registers_per_lane(tiling: Tiling) -> float:
    return tiling.gpu.regfile_kib_per_cu * 1024 / 4 / tiling.arch.simds / tiling.gpu.wave_size
