"""The busiest CU: the waves of blocks that it runs, their work, and the waits that nothing fills."""

import numpy as np

from roofline.config_array import Floats
from tuner.families.gemm.model.overlap import overlapped, unhidden
from tuner.families.gemm.model.resources import Resources
from tuner.families.gemm.model.step import Step, write_cycles
from tuner.families.gemm.model.tiling import Tiling
from tuner.families.gemm.model.work import epilogue_bytes, output_element_bytes


def busiest_cu(tiling: Tiling, held: Resources, step: Step, miss_rate: Floats) -> tuple[Floats, dict[str, Floats]]:
    """The time of the CU with the most blocks, in microseconds at the peak clock, and the terms that make it up."""
    busy = overlapped((step.matrix, step.shared, step.loads, step.issue), tiling.arch.overlap) + step.spills
    stores = store_cycles(tiling)
    hidden_stores = tiling.arch.hidden_store_share * stores
    blocks = np.ceil(tiling.blocks / tiling.gpu.cus)
    # A persistent block starts once for all its tiles. Blackwell's also keeps its pipeline full from one to the next.
    starts = np.where(tiling.persistent, 1 / blocks, 1)
    fills = np.where(tiling.configs.epilogue_subtile > 0, starts, 1)
    ends = starts * start_cycles(tiling) + stores - hidden_stores
    loop_wait = tiling.steps * step_wait_cycles(tiling, step, busy, miss_rate)
    idle = loop_wait + fills * ends_wait_cycles(tiling, step) + hidden_stores
    work = tiling.steps * busy + ends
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
    """The cycles for which a CU waits. Its resident blocks fill each other's waits, and the last wave has fewer."""
    full_waves = np.floor(blocks / resident)
    rest = blocks - full_waves * resident
    in_full_wave = unhidden(idle, (resident - 1) * work)
    in_last_wave = unhidden(idle, np.maximum(rest - 1, 0) * work)
    return full_waves * in_full_wave + (rest > 0) * in_last_wave


def step_wait_cycles(tiling: Tiling, step: Step, busy: Floats, miss_rate: Floats) -> Floats:
    """How long a lone block leaves its CU idle in a K step. Each stage in flight hides part of a load's latency."""
    arch = tiling.arch
    wait = serial_cycles(tiling, step, busy)
    latency = arch.load_latency_cycles * (1 + arch.miss_latency * miss_rate)
    round_trip = latency + step.shared + step.issue + arch.transfer_share * step.loads
    most_in_flight = np.inf if arch.async_copy else arch.staged_loads_in_flight
    in_flight = np.clip(tiling.stages - 1, 1, most_in_flight)
    paced = overlapped((busy + wait, round_trip / in_flight), arch.pipeline_overlap)
    exposed = arch.exposed_latency * latency + arch.exposed_transfer * (step.loads + write_cycles(tiling))
    return np.where(tiling.a.pipelined & tiling.b.pipelined, paced - busy, wait + exposed)


def serial_cycles(tiling: Tiling, step: Step, busy: Floats) -> Floats:
    """The cycles of a K step lost to barriers, SIMDs without a wave, and work that a wave does in turn."""
    arch = tiling.arch
    if tiling.gpu.is_amd:
        feeding = arch.staged_serial * np.maximum(step.matrix + step.shared + step.loads + step.issue - busy, 0)
    else:
        direct = np.where(tiling.warp_group, arch.group_serial, arch.direct_serial)
        feeding = np.where(tiling.a.direct & tiling.b.direct, direct, arch.staged_serial) * (step.shared + step.issue)
    waves = tiling.warps / arch.simds
    empty_simds = arch.idle_simd_cost * busy * np.maximum(1 / waves - 1, 0)
    in_turn = feeding / np.maximum(waves, 1) ** arch.wave_hiding
    return arch.barrier_cycles + arch.chain_cycles * tiling.block_k + empty_simds + in_turn


def start_cycles(tiling: Tiling) -> Floats:
    """A block's work before the K loop: starting its warps."""
    return (tiling.arch.warp_start_cycles + tiling.arch.stage_start_cycles * tiling.stages) * tiling.warps


def store_cycles(tiling: Tiling) -> Floats:
    """A block's work after the K loop: reading its bias, and writing its tile.

    On gfx950, the lanes of a 32x32 instruction swap their 16-bit values, and then store 16 bytes each in place of 8.
    """
    arch, problem = tiling.arch, tiling.problem
    vector_bytes = np.gcd(problem.n * output_element_bytes(problem), 16)
    stored_bytes = epilogue_bytes(problem) / tiling.blocks * (1 + arch.narrow_store_cost * (16 / vector_bytes - 1))
    is_wide = (tiling.instruction_side == 32) & (output_element_bytes(problem) == 2 and vector_bytes == 16)
    return stored_bytes / arch.store_bytes_per_cycle / np.where(is_wide, arch.wide_store_speedup, 1)


def ends_wait_cycles(tiling: Tiling, step: Step) -> Floats:
    """A block's waits outside the K loop: filling the pipeline, and each thread storing its values in turn."""
    arch = tiling.arch
    fill = arch.fill_cost * (tiling.stages - 1) * step.loads
    return arch.start_cycles + fill + arch.value_store_cycles * tiling.block_m * tiling.block_n / tiling.threads
