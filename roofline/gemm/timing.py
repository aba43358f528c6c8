"""The time of a GEMM: the busiest CU's work and waits, against what the whole device can feed."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from autotune_configs.problems import GemmProblem
from roofline.config_array import ConfigArray, Floats
from roofline.gemm import step, traffic
from roofline.gemm.features import features
from roofline.gemm.resources import Resources, resources
from roofline.gemm.tiling import Tiling
from roofline.gemm.work import epilogue_bytes, output_element_bytes
from roofline.gpus import Gpu
from roofline.model import Binary, Estimate

_STREAM_EFFICIENCY = 0.85
_SERIAL_SHARE = 0.3
_SYNC_SERIAL_SHARE = 0.5
_GROUP_SERIAL_SHARE = 0.2
_STORE_BYTES_PER_CYCLE = 32.0
_NARROW_STORE_COST = 0.3
_BLOCK_START_CYCLES = 1000.0
_BLOCK_WORK_CYCLES = 100.0
_WARP_START_CYCLES = 30.0
_STAGE_START_CYCLES = 10.0
_STAGE_FILL = 0.5
_TAIL_SHARE = 0.9
_SYNC_LATENCY = 1.0
_HALF_SYNC = 1.0
_MISS_LATENCY = 0.5
_TWO_STAGE = 0.3
_UNIT_P = 4.0
_DEVICE_P = 4.0
_LATE_P = 4.0
_HIDE = 1.0
_HIDE_P = 1.0
_IDLE_SIMD = 1.0
_WARP_HIDE = 0.3
_THREAD_STORE = 5.0
_SHARED_ENERGY = 0.2
_LOAD_ENERGY = 0.2
_WIDE_MFMA_ENERGY = 0.1
_CHAIN = 5.0


def keep_within(calibrated: bool) -> float:
    return 1.25 if calibrated else 1.5


def estimate(configs: ConfigArray, problem: GemmProblem, gpu: Gpu, binary: Binary | None = None) -> Estimate:
    tiling = Tiling(configs, problem, gpu)
    held = resources(tiling, binary)
    units = {
        "matrix": step.matrix_cycles(tiling),
        "shared memory": step.shared_cycles(tiling),
        "loads": step.load_cycles(tiling),
        "instruction issue": step.issue_cycles(tiling),
    }
    device_terms, miss = _device_terms(tiling, held, units)
    cu_us, cu_terms = _busiest_cu(tiling, held, units, miss)
    launch_us = np.full(len(configs), tiling.arch.launch_us)
    time_us = launch_us + overlapped([cu_us, *device_terms.values()], _DEVICE_P)
    terms_us = {**cu_terms, **device_terms, "launch": launch_us}
    describe = partial(features, tiling, held)
    return Estimate(time_us, terms_us, _whole(held.shared_bytes), _whole(tiling.blocks), describe)


def _whole(values: Floats) -> np.ndarray:
    return np.minimum(values, 2.0**62).astype(np.int64)


def overlapped(times: Iterable[Floats], p: float) -> Floats:
    """A soft maximum: units work at once, but two that are both nearly full get in each other's way."""
    return sum(time**p for time in times) ** (1 / p)


def unhidden(wait: Floats, other_work: Floats) -> Floats:
    """What is left of one block's wait while the CU's other blocks have work to fill it."""
    return wait / (1 + _HIDE * other_work / wait) ** _HIDE_P


def blocks_on_busiest_cu(tiling: Tiling) -> Floats:
    """The last, partial wave of tiles takes nearly as long as a full one."""
    mean = np.maximum(tiling.blocks / tiling.gpu.cus, 1)
    return mean + _TAIL_SHARE * (np.ceil(mean) - mean)


def step_wait_cycles(tiling: Tiling, busy: Floats, feeding: Floats, latency: Floats) -> Floats:
    """How long a lone block leaves its CU idle in a K step: at barriers, and for loads that it did not hide."""
    arch, (a, b) = tiling.arch, tiling.operands
    pipelined = a.pipelined & b.pipelined
    serial = np.where(
        pipelined & arch.async_copy, np.where(tiling.warp_group, _GROUP_SERIAL_SHARE, _SERIAL_SHARE), _SYNC_SERIAL_SHARE
    )
    waves = tiling.warps / arch.simds
    idle_simds = _IDLE_SIMD * busy * (np.maximum(1 / waves, 1) - 1)
    wait = (
        arch.barrier_cycles
        + idle_simds
        + serial * feeding / np.maximum(waves, 1) ** arch.warp_hiding
        + _CHAIN * tiling.block_k / 16
    )
    in_flight = np.maximum(tiling.stages - 1 - _TWO_STAGE * arch.async_copy, 0.05)
    late = overlapped([busy + wait, (latency + _HALF_SYNC * feeding) / in_flight], _LATE_P) - busy
    return np.where(pipelined, late, wait + _SYNC_LATENCY * latency)


def store_cycles(tiling: Tiling) -> Floats:
    """Writing one output tile, after reading its bias."""
    problem = tiling.problem
    vector_bytes = np.gcd(problem.n * output_element_bytes(problem), 16)
    tile_bytes = epilogue_bytes(problem) / tiling.blocks
    return tile_bytes * (1 + _NARROW_STORE_COST * (16 / vector_bytes - 1)) / _STORE_BYTES_PER_CYCLE


def _busiest_cu(
    tiling: Tiling, held: Resources, units: dict[str, Floats], miss: Floats
) -> tuple[Floats, dict[str, Floats]]:
    spills = step.spill_cycles(tiling, held.spills)
    busy = overlapped(units.values(), _UNIT_P) + spills
    latency = tiling.arch.load_latency_cycles * (1 + _MISS_LATENCY * miss)
    wait = step_wait_cycles(tiling, busy, units["shared memory"] + units["instruction issue"], latency)
    ends = (
        store_cycles(tiling)
        + (_WARP_START_CYCLES + _STAGE_START_CYCLES * tiling.stages) * tiling.warps
        + _BLOCK_WORK_CYCLES
    )
    work = tiling.steps * busy + ends
    fill = _STAGE_FILL * (tiling.stages - 1) * units["loads"]
    idle = (
        tiling.steps * wait
        + _BLOCK_START_CYCLES
        + fill
        + _THREAD_STORE * tiling.block_m * tiling.block_n / tiling.threads
    )

    blocks = blocks_on_busiest_cu(tiling)
    full_rounds = np.floor(blocks / held.resident)
    rest = blocks - full_rounds * held.resident
    stalls = full_rounds * unhidden(idle, (held.resident - 1) * work)
    stalls += np.minimum(rest, 1) * unhidden(idle, np.maximum(rest - 1, 0) * work)

    blocks_us = blocks / tiling.gpu.peak_clock_mhz
    steps_us = blocks_us * tiling.steps
    latency_us = stalls / tiling.gpu.peak_clock_mhz
    terms = {name: cycles * steps_us for name, cycles in {**units, "spills": spills}.items()}
    return work * blocks_us + latency_us, {**terms, "epilogue": ends * blocks_us, "latency": latency_us}


def _device_terms(tiling: Tiling, held: Resources, units: dict[str, Floats]) -> tuple[dict[str, Floats], Floats]:
    gpu, arch = tiling.gpu, tiling.arch
    steps = tiling.blocks * tiling.steps
    memory_bytes_per_us = 1e3 * gpu.achieved.get("stream_read", _STREAM_EFFICIENCY * gpu.mem_gb_s)
    window = traffic.device_window(tiling, np.minimum(tiling.blocks, held.resident * gpu.cus))
    loaded_bytes = steps * (step.fetched_bytes(tiling.a) + step.fetched_bytes(tiling.b))
    missed = traffic.missed_bytes(tiling, window, gpu.last_level_cache_bytes)
    energy = (
        units["matrix"] * (1 + _WIDE_MFMA_ENERGY * (tiling.instruction_side > 16))
        + _SHARED_ENERGY * units["shared memory"]
        + _LOAD_ENERGY * units["loads"]
    )
    terms = {
        "power": steps
        * energy
        / (arch.sustained * gpu.cus * gpu.peak_clock_mhz)
        * (1 if tiling.problem.dtype != "fp32" else 0.5),
        "L2": loaded_bytes / (arch.l2_bytes_per_cycle * gpu.cus * gpu.peak_clock_mhz),
        "memory": missed / memory_bytes_per_us,
    }
    if gpu.llc_mib:
        on_die = traffic.die_window(tiling, window)
        missed = traffic.missed_bytes(tiling, on_die, gpu.l2_mib_per_die * 2**20, gpu.dies)
        terms["last-level cache"] = missed / (arch.llc_speedup * memory_bytes_per_us)
    return terms, np.minimum(missed / loaded_bytes, 1)
