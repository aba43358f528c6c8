"""The busiest CU: the waves of blocks that it runs, their work, and the waits that nothing fills."""

import numpy as np

from roofline.config_array import Floats
from tuner.families.gemm.model.overlap import overlapped, unhidden
from tuner.families.gemm.model.resources import Resources
from tuner.families.gemm.model.step import Step
from tuner.families.gemm.model.tiling import Tiling
from tuner.families.gemm.model.work import epilogue_bytes, output_element_bytes

# Shares of feeding the matrix units that one wave cannot overlap with their work.
_DIRECT_SERIAL = 0.14
_GROUP_SERIAL = 0.04

_IDLE_SIMD_COST = 1.2
_CHAIN_CYCLES = 0.08  # for each element of K: an instruction waits for the one before it
_MISS_LATENCY = 0.24  # extra, when every load misses L2
_TRANSFER_SHARE = 0.54  # of a step's load cycles, which its last bytes arrive after its first
_PIPELINE_OVERLAP = 7.0

_WARP_START_CYCLES = 8.0
_STAGE_START_CYCLES = 2.2
_FILL_COST = 1.35
_NARROW_STORE_COST = 0.9
_VALUE_STORE_CYCLES = 3.4


def busiest_cu(tiling: Tiling, held: Resources, step: Step, miss_rate: Floats) -> tuple[Floats, dict[str, Floats]]:
    """Its time in microseconds at the peak clock, and the terms that make it up."""
    busy = overlapped((step.matrix, step.shared, step.loads, step.issue), tiling.arch.overlap) + step.spills
    ends = ends_cycles(tiling)
    idle = tiling.steps * step_wait_cycles(tiling, step, busy, miss_rate) + ends_wait_cycles(tiling, step)
    work = tiling.steps * busy + ends
    blocks = np.ceil(tiling.blocks / tiling.gpu.cus)
    blocks_us = blocks / tiling.gpu.peak_clock_mhz
    steps_us = blocks_us * tiling.steps
    terms = {
        "matrix": step.matrix * steps_us,
        "shared memory": step.shared * steps_us,
        "loads": step.loads * steps_us,
        "instruction issue": step.issue * steps_us,
        "spills": step.spills * steps_us,
        "epilogue": ends * blocks_us,
        "latency": stall_cycles(blocks, held.resident, work, idle) / tiling.gpu.peak_clock_mhz,
    }
    return work * blocks_us + terms["latency"], terms


def stall_cycles(blocks: Floats, resident: Floats, work: Floats, idle: Floats) -> Floats:
    """Blocks that share a CU fill each other's waits, and the last wave has fewer of them."""
    full_waves = np.floor(blocks / resident)
    rest = blocks - full_waves * resident
    return full_waves * unhidden(idle, (resident - 1) * work) + (rest > 0) * unhidden(
        idle, np.maximum(rest - 1, 0) * work
    )


def step_wait_cycles(tiling: Tiling, step: Step, busy: Floats, miss_rate: Floats) -> Floats:
    """How long a lone block leaves its CU idle in a K step. Each stage in flight hides part of a load's latency."""
    wait = serial_cycles(tiling, step, busy)
    latency = tiling.arch.load_latency_cycles * (1 + _MISS_LATENCY * miss_rate)
    round_trip = latency + step.shared + step.issue + _TRANSFER_SHARE * step.loads
    paced = overlapped((busy + wait, round_trip / np.maximum(tiling.stages - 1, 1)), _PIPELINE_OVERLAP)
    return np.where(tiling.a.pipelined & tiling.b.pipelined, paced - busy, wait + tiling.arch.exposed_latency * latency)


def serial_cycles(tiling: Tiling, step: Step, busy: Floats) -> Floats:
    """Barriers, SIMDs without a wave, and the work that a wave does in turn instead of at once."""
    arch = tiling.arch
    if tiling.gpu.is_amd:
        feeding = arch.staged_serial * np.maximum(step.matrix + step.shared + step.loads + step.issue - busy, 0)
    else:
        direct = np.where(tiling.warp_group, _GROUP_SERIAL, _DIRECT_SERIAL)
        feeding = np.where(tiling.a.direct & tiling.b.direct, direct, arch.staged_serial) * (step.shared + step.issue)
    waves = tiling.warps / arch.simds
    empty_simds = _IDLE_SIMD_COST * busy * np.maximum(1 / waves - 1, 0)
    in_turn = feeding / np.maximum(waves, 1) ** arch.wave_hiding
    return arch.barrier_cycles + _CHAIN_CYCLES * tiling.block_k + empty_simds + in_turn


def ends_cycles(tiling: Tiling) -> Floats:
    """A block's work outside the K loop: starting its warps, reading its bias, and writing its tile."""
    problem = tiling.problem
    vector_bytes = np.gcd(problem.n * output_element_bytes(problem), 16)
    stored_bytes = epilogue_bytes(problem) / tiling.blocks * (1 + _NARROW_STORE_COST * (16 / vector_bytes - 1))
    start = (_WARP_START_CYCLES + _STAGE_START_CYCLES * tiling.stages) * tiling.warps
    return start + stored_bytes / tiling.arch.store_bytes_per_cycle


def ends_wait_cycles(tiling: Tiling, step: Step) -> Floats:
    """A block's waits outside the K loop: filling the pipeline, and each thread storing its values in turn."""
    fill = _FILL_COST * (tiling.stages - 1) * step.loads
    return tiling.arch.start_cycles + fill + _VALUE_STORE_CYCLES * tiling.block_m * tiling.block_n / tiling.threads
