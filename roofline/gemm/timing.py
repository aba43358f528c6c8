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
_WARP_START_CYCLES = 30.0
_STAGE_FILL = 0.5
_TAIL_SHARE = 0.9
_SYNC_LATENCY = 1.0


def keep_within(calibrated: bool) -> float:
    return 1.25 if calibrated else 1.5


def estimate(configs: ConfigArray, problem: GemmProblem, gpu: Gpu, binary: Binary | None = None) -> Estimate:
    tiling = Tiling(configs, problem, gpu)
    held = resources(tiling, binary)
    cu_us, cu_terms = _busiest_cu(tiling, held)
    device_terms = _device_terms(tiling, held)
    launch_us = np.full(len(configs), tiling.arch.launch_us)
    time_us = launch_us + overlapped([cu_us, *device_terms.values()])
    terms_us = {**cu_terms, **device_terms, "launch": launch_us}
    describe = partial(features, tiling, held, terms_us, time_us)
    return Estimate(time_us, terms_us, _whole(held.shared_bytes), _whole(tiling.blocks), describe)


def _whole(values: Floats) -> np.ndarray:
    return np.minimum(values, 2.0**62).astype(np.int64)


def overlapped(times: Iterable[Floats]) -> Floats:
    """A soft maximum: units work at once, but two that are both nearly full get in each other's way."""
    return np.sqrt(np.sqrt(sum(np.square(np.square(time)) for time in times)))


def unhidden(wait: Floats, other_work: Floats) -> Floats:
    """What is left of one block's wait while the CU's other blocks have work to fill it."""
    return wait * wait / (wait + other_work)


def blocks_on_busiest_cu(tiling: Tiling) -> Floats:
    """The last, partial wave of tiles takes nearly as long as a full one."""
    mean = np.maximum(tiling.blocks / tiling.gpu.cus, 1)
    return mean + _TAIL_SHARE * (np.ceil(mean) - mean)


def step_wait_cycles(tiling: Tiling, busy: Floats, feeding: Floats) -> Floats:
    """How long a lone block leaves its CU idle in a K step: at barriers, and for loads that it did not hide."""
    arch, (a, b) = tiling.arch, tiling.operands
    pipelined = a.pipelined & b.pipelined
    serial = np.where(pipelined & arch.async_copy, np.where(tiling.warp_group, _GROUP_SERIAL_SHARE, _SERIAL_SHARE), _SYNC_SERIAL_SHARE)
    idle_simds = busy * (np.maximum(arch.simds / tiling.warps, 1) - 1)
    wait = arch.barrier_cycles + idle_simds + serial * feeding
    in_flight = np.maximum(tiling.stages - 1, 1)
    latency = arch.load_latency_cycles
    late = overlapped([busy + wait, (latency + feeding) / in_flight]) - busy
    return np.where(pipelined, late, wait + _SYNC_LATENCY * latency)


def store_cycles(tiling: Tiling) -> Floats:
    """Writing one output tile, after reading its bias."""
    problem = tiling.problem
    vector_bytes = np.gcd(problem.n * output_element_bytes(problem), 16)
    tile_bytes = epilogue_bytes(problem) / tiling.blocks
    return tile_bytes * (1 + _NARROW_STORE_COST * (16 / vector_bytes - 1)) / _STORE_BYTES_PER_CYCLE


def _busiest_cu(tiling: Tiling, held: Resources) -> tuple[Floats, dict[str, Floats]]:
    units = {
        "matrix": step.matrix_cycles(tiling),
        "shared memory": step.shared_cycles(tiling),
        "loads": step.load_cycles(tiling),
        "instruction issue": step.issue_cycles(tiling),
    }
    spills = step.spill_cycles(tiling, held.spills)
    busy = overlapped(units.values()) + spills
    wait = step_wait_cycles(tiling, busy, units["shared memory"] + units["instruction issue"])
    ends = store_cycles(tiling) + _WARP_START_CYCLES * tiling.warps
    work = tiling.steps * busy + ends
    fill = _STAGE_FILL * (tiling.stages - 1) * units["loads"]
    idle = tiling.steps * wait + _BLOCK_START_CYCLES + fill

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


def _device_terms(tiling: Tiling, held: Resources) -> dict[str, Floats]:
    gpu, arch = tiling.gpu, tiling.arch
    steps = tiling.blocks * tiling.steps
    memory_bytes_per_us = 1e3 * gpu.achieved.get("stream_read", _STREAM_EFFICIENCY * gpu.mem_gb_s)
    window = traffic.device_window(tiling, np.minimum(tiling.blocks, held.resident * gpu.cus))
    loaded_bytes = steps * (step.fetched_bytes(tiling.a) + step.fetched_bytes(tiling.b))
    terms = {
        "L2": loaded_bytes / (arch.l2_bytes_per_cycle * gpu.cus * gpu.peak_clock_mhz),
        "memory": traffic.missed_bytes(tiling, window, gpu.last_level_cache_bytes) / memory_bytes_per_us,
    }
    if gpu.llc_mib:
        on_die = traffic.die_window(tiling, window)
        missed = traffic.missed_bytes(tiling, on_die, gpu.l2_mib_per_die * 2**20, gpu.dies)
        terms["last-level cache"] = missed / (arch.llc_speedup * memory_bytes_per_us)
    return terms
