"""The time of a pointwise or reduction kernel. The constants are assumptions, adjusted on 24 kernels on an H200."""

import numpy as np

from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from roofline.model import Binary, Estimate
from tuner.families.loops.model.blocking import Blocking
from tuner.families.loops.model.work import counts
from tuner.families.loops.types import LoopProblem

_LAUNCH_US = 4.0
_STREAM_EFFICIENCY = 0.85
_LINE_BYTES = 128
_PART_LINE_COST = 0.25  # neighbouring blocks find much of the rest of a line in L2
_WIDEST_ACCESS_BYTES = 16
_CU_BYTES_PER_CYCLE = 64
_LATENCY_CYCLES = 360
_DISPATCH_CYCLES = 100  # of a CU, for each block that it starts
_ELEMENT_INSTRUCTIONS = 2  # for each element and access
_ACCESS_INSTRUCTIONS = 6
_BLOCK_INSTRUCTIONS = 20
_SHUFFLE_INSTRUCTIONS = 2.7
_EXCHANGE_INSTRUCTIONS = 4
_CYCLES_PER_INSTRUCTION = 3  # of one thread, whose instructions wait for each other
_TAIL_SHARE = 1.0  # of a block's life, for which the GPU is filling up or running empty


def keep_within(calibrated: bool) -> float:
    """Wide, since little has validated this model."""
    return 1.5 if calibrated else 3.0


def estimate(configs: ConfigArray, problem: LoopProblem, gpu: Gpu, binary: Binary | None = None) -> Estimate:
    blocking = Blocking(configs, problem, gpu)
    if binary:
        facts = (binary.shared_bytes, binary.registers, binary.spills)
        shared_bytes, registers, spills = (np.full(len(configs), float(fact)) for fact in facts)
    else:
        shared_bytes, wanted = blocking.shared_bytes(), blocking.registers_wanted()
        registers = np.minimum(wanted, blocking.register_budget())
        spills = wanted - registers
    resident = blocking.resident_blocks(registers, shared_bytes)
    on_busiest_cu = np.ceil(blocking.programs / gpu.cus)
    fetched_bytes = counts(problem).bytes * coalescing_cost(blocking)
    lifetime = lifetime_cycles(blocking)
    cycles = {
        "filling the CUs": on_busiest_cu * fetched_bytes / blocking.programs / _CU_BYTES_PER_CYCLE,
        "latency": np.ceil(on_busiest_cu / resident) * lifetime,
        "instruction issue": on_busiest_cu * issue_cycles(blocking),
        "dispatch": on_busiest_cu * _DISPATCH_CYCLES,
        "spills": on_busiest_cu * blocking.steps * spills * 8 * blocking.threads / _CU_BYTES_PER_CYCLE,
    }
    terms_us = {name: term / gpu.peak_clock_mhz for name, term in cycles.items()}
    terms_us["memory"] = fetched_bytes / (1e3 * gpu.achieved.get("stream_triad", _STREAM_EFFICIENCY * gpu.mem_gb_s))
    # A soft maximum: the parts work at once, but two that are both nearly full get in each other's way.
    busy_us = np.cbrt(sum(term**3 for term in terms_us.values()))
    terms_us["tail"] = _TAIL_SHARE * lifetime / gpu.peak_clock_mhz
    time_us = _LAUNCH_US + busy_us + terms_us["tail"]
    terms_us["launch"] = np.full(len(configs), _LAUNCH_US)

    def features() -> dict[str, Floats]:
        sizes = {f"{name}block": block for name, block in blocking.blocks.items()}
        sizes |= {"warps": blocking.warps, "per_thread": blocking.per_thread, "steps": blocking.steps}
        sizes |= {"waves": blocking.programs / gpu.cus, "resident": resident}
        shares = {name: term / time_us for name, term in terms_us.items()}
        return {name: np.log2(size) for name, size in sizes.items()} | shares

    grid_size = np.minimum(blocking.programs, 2.0**62).astype(np.int64)
    return Estimate(time_us, terms_us, shared_bytes.astype(np.int64), grid_size, features)


def run_bytes(blocking: Blocking, name: str) -> Floats:
    """Contiguous bytes of an access along `name`. Whole rows follow one another, so they run on."""
    block = blocking.blocks[name]
    return np.where(block >= blocking.sizes[name], blocking.elements, block) * blocking.problem.element_bytes


def coalescing_cost(blocking: Blocking) -> Floats:
    """Bytes moved for each byte wanted: a run shorter than a cache line pays for part of the rest."""
    costs = [
        count * (1 + _PART_LINE_COST * (np.maximum(_LINE_BYTES / run_bytes(blocking, name), 1) - 1))
        for name, count in blocking.along.items()
    ]
    return np.sum(costs, axis=0) / sum(blocking.along.values()) if costs else np.ones(len(blocking.configs))


def vector_width(blocking: Blocking, name: str) -> Floats:
    """Elements in one load or store of one thread. Triton widens them only along a size that it knows is aligned."""
    aligned = np.gcd(blocking.sizes[name], _WIDEST_ACCESS_BYTES // blocking.problem.element_bytes)
    return np.minimum(np.minimum(blocking.blocks[name], blocking.per_thread), aligned)


def issue_cycles(blocking: Blocking) -> Floats:
    """Cycles of one CU for one block. Idle threads count in full."""
    return thread_instructions(blocking) * blocking.threads / (64 if blocking.gpu.is_amd else 128)


def lifetime_cycles(blocking: Blocking) -> Floats:
    """From a block's start to its end: it waits for each step's loads, and each thread works through its share."""
    return blocking.steps * _LATENCY_CYCLES + thread_instructions(blocking) * _CYCLES_PER_INSTRUCTION


def thread_instructions(blocking: Blocking) -> Floats:
    """Masked elements count in full."""
    memory = sum(count / vector_width(blocking, name) for name, count in blocking.along.items())
    each_step = blocking.per_thread * (_ELEMENT_INSTRUCTIONS * blocking.accesses + _ACCESS_INSTRUCTIONS * memory)
    return _BLOCK_INSTRUCTIONS + blocking.steps * each_step + _combining_instructions(blocking)


def _combining_instructions(blocking: Blocking) -> Floats:
    """Each row that a thread holds is summed across the lanes that share it, and then across the warps."""
    blocks, threads = blocking.blocks, blocking.threads
    if "r" in blocking.along:
        sharing = np.clip(blocks["r"] / vector_width(blocking, "r"), 1, threads)
        warps = np.maximum(sharing / blocking.gpu.wave_size, 1)
    else:  # threads lie along x first
        sharing = np.clip(threads * vector_width(blocking, "x") / blocks["x"], 1, blocks["r"])
        warps = np.minimum(sharing, blocking.warps)
    rows = np.maximum(blocks["x"] * sharing / threads, 1)
    return rows * (np.log2(sharing) * _SHUFFLE_INSTRUCTIONS + (warps - 1) * _EXCHANGE_INSTRUCTIONS)
