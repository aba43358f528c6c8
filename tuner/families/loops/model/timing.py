"""The time of a pointwise or reduction kernel."""

import numpy as np

from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from roofline.model import Binary, Estimate
from tuner.families.loops.model.blocking import Blocking
from tuner.families.loops.model.constants import LoopPhysics
from tuner.families.loops.model.work import counts
from tuner.families.loops.types import LoopProblem

_LINE_BYTES = 128
_WIDEST_ACCESS_BYTES = 16


def keep_within(calibrated: bool) -> float:
    """Pruning's margin over the best estimate. It is wide, since little has validated this model."""
    return 1.5 if calibrated else 3.0


def estimate(
    configs: ConfigArray,
    problem: LoopProblem,
    gpu: Gpu,
    binary: Binary | None = None,
    physics: LoopPhysics | None = None,
) -> Estimate:
    """Estimate each config's time. The search depends on the terms' order, and calibrations on their names."""
    blocking = Blocking(configs, problem, gpu, physics)
    constants = blocking.constants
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
        "filling the CUs": on_busiest_cu * fetched_bytes / blocking.programs / constants.cu_bytes_per_cycle,
        "latency": np.ceil(on_busiest_cu / resident) * lifetime,
        "instruction issue": on_busiest_cu * issue_cycles(blocking),
        "dispatch": on_busiest_cu * constants.dispatch_cycles,
        "spills": on_busiest_cu * blocking.steps * spills * 8 * blocking.threads / constants.cu_bytes_per_cycle,
    }
    terms_us = {name: term / gpu.peak_clock_mhz for name, term in cycles.items()}
    memory_gb_s = gpu.achieved.get("stream_triad", constants.stream_efficiency * gpu.mem_gb_s)
    terms_us["memory"] = fetched_bytes / (1e3 * memory_gb_s)
    # A soft maximum: the parts work at once, but two that are both nearly full get in each other's way.
    busy_us = np.cbrt(sum(term**3 for term in terms_us.values()))
    terms_us["tail"] = constants.tail_share * lifetime / gpu.peak_clock_mhz
    time_us = constants.launch_us + busy_us + terms_us["tail"]
    terms_us["launch"] = constants.launch_us * np.ones(len(configs))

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
    if not blocking.along:
        return np.ones(len(blocking.configs))
    costs = []
    for name, accesses in blocking.along.items():
        unused = np.maximum(_LINE_BYTES / run_bytes(blocking, name), 1) - 1
        costs.append(accesses * (1 + blocking.constants.part_line_cost * unused))
    return np.sum(costs, axis=0) / sum(blocking.along.values())


def vector_width(blocking: Blocking, name: str) -> Floats:
    """Elements in one load or store of one thread. Triton widens them only along a size that it knows is aligned."""
    aligned = np.gcd(blocking.sizes[name], _WIDEST_ACCESS_BYTES // blocking.problem.element_bytes)
    return np.minimum(np.minimum(blocking.blocks[name], blocking.per_thread), aligned)


def issue_cycles(blocking: Blocking) -> Floats:
    """Cycles of one CU for one block. Idle threads count in full."""
    return thread_instructions(blocking) * blocking.threads / (64 if blocking.gpu.is_amd else 128)


def lifetime_cycles(blocking: Blocking) -> Floats:
    """The cycles from a block's start to its end: waits for each step's loads, and one thread's instructions."""
    constants = blocking.constants
    waits = np.ceil(blocking.steps / blocking.configs.loop_stages)  # a pipelined loop waits for several steps at once
    return waits * constants.latency_cycles + thread_instructions(blocking) * constants.cycles_per_instruction


def thread_instructions(blocking: Blocking) -> Floats:
    """The instructions of one thread of a block. Masked elements count in full."""
    constants = blocking.constants
    memory = sum(count / vector_width(blocking, name) for name, count in blocking.along.items())
    each_step = blocking.per_thread * (
        constants.element_instructions * blocking.accesses + constants.access_instructions * memory
    )
    combinings = blocking.steps if blocking.problem.rsplit else 1  # a mix-order kernel reduces new rows at each step
    return constants.block_instructions + blocking.steps * each_step + combinings * _combining_instructions(blocking)


def _combining_instructions(blocking: Blocking) -> Floats:
    """Instructions to sum each row that a thread holds across the lanes that share it, and then across the warps."""
    constants = blocking.constants
    blocks, threads = blocking.blocks, blocking.threads
    if "r" in blocking.along:
        sharing = np.clip(blocks["r"] / vector_width(blocking, "r"), 1, threads)
        warps = np.maximum(sharing / blocking.gpu.wave_size, 1)
    else:  # threads lie along x first
        sharing = np.clip(threads * vector_width(blocking, "x") / blocks["x"], 1, blocks["r"])
        warps = np.minimum(sharing, blocking.warps)
    rows = np.maximum(blocks["x"] * sharing / threads, 1)
    return rows * (np.log2(sharing) * constants.shuffle_instructions + (warps - 1) * constants.exchange_instructions)
