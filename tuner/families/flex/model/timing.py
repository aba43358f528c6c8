"""A rough time for each config. No sweep of flex attention is public, so every constant here is assumed, not fitted."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from roofline.model import Binary, Estimate
from roofline.physics import Inputs, Physics
from tuner.families.flex.masks import density
from tuner.families.flex.model.resources import Loops, Resources, resident_programs, resources_of
from tuner.families.flex.model.work import counts, floor_us, roof
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_DECODE
from tuner.families.flex.types import FlexProblem

PHYSICS = (
    Physics(
        version=1,
        constants={
            "launch_us": 4.0,
            "vector_ops_per_score": 12.0,
            "shared_bytes_per_cycle": 128.0,
            "cache_bytes_per_cycle": 32.0,
            "load_cycles": 600.0,  # a pipelined step waits for this over its stages
            "step_cycles": 150.0,  # of barriers and the softmax's reductions
            "spill_cycles": 4.0,  # for each value that a warp spills
            "small_instruction_share": 0.6,  # of the peak, without warp groups on a GPU that has them
        },
        inputs=Inputs(
            knobs=("num_stages", "num_warps", "waves_per_eu", "matrix_instr_nonkdim", "kpack"),
            terms=("matrix", "softmax", "shared memory", "spills", "latency", "memory"),
            shape_features=("q_len", "kv_len", "qk_dim", "density"),
            config_features=("held", "step", "resident", "registers"),
        ),
    ),
)
_SIMDS = 4
_INSTRUCTION_ROWS = 16


def estimate(
    configs: ConfigArray, problem: FlexProblem, gpu: Gpu, binary: Binary | None = None, physics: Any = None
) -> Estimate:
    constants = (physics or PHYSICS[-1]).constants
    found = resources_of(configs, problem, gpu)
    if binary:
        ones = np.ones(len(configs), np.int64)
        registers = np.full(len(configs), binary.registers + binary.spills, np.float64)
        found = Resources(found.loops, found.threads, ones * binary.shared_bytes, registers, found.register_budget)
    programs_by_loop = [_programs(loop, number, problem, gpu) for number, loop in enumerate(found.loops)]
    programs = np.sum(programs_by_loop, axis=0)
    resident = np.minimum(resident_programs(found, gpu), np.ceil(programs / gpu.cus))
    busy_cus = programs / np.ceil(programs / gpu.cus)

    terms_us: dict[str, Floats] = {}
    for loop in found.loops:
        steps = _steps(loop, problem)
        for name, cycles in _step_cycles(loop, configs, found, resident, problem, gpu, constants).items():
            terms_us[name] = terms_us.get(name, 0) + steps * cycles / busy_cus / gpu.peak_clock_mhz
    terms_us["memory"] = np.full(len(configs), counts(problem).bytes / gpu.mem_gb_s / 1e3)
    on_chip_us = sum(time_us for name, time_us in terms_us.items() if name != "memory")
    # Memory traffic overlaps the rest, though never wholly.
    time_us = constants["launch_us"] + np.maximum(np.hypot(on_chip_us, terms_us["memory"]), floor_us(problem, gpu))

    def features() -> dict[str, Floats]:
        shape = {
            "q_len": problem.q_len,
            "kv_len": problem.kv_len,
            "qk_dim": problem.qk_dim,
            "density": density(problem),
        }
        first = found.loops[0]
        config = {"held": first.held, "step": first.step, "resident": resident, "registers": found.registers}
        return {name: np.log2(value) for name, value in (shape | config).items()}

    return Estimate(time_us, terms_us, found.shared_bytes, programs.astype(np.int64), features)


def keep_within(calibrated: bool) -> float:
    return 2.0 if calibrated else 4.0


def _programs(loop: Loops, number: int, problem: FlexProblem, gpu: Gpu) -> Floats:
    """Decode splits the keys among enough programs to give each CU two."""
    sequences = problem.batch * problem.kv_heads
    if problem.op == FLEX_DECODE:
        return _held_tiles(loop, problem) * max(gpu.reported_cus // sequences * 2, 1)
    if problem.op == FLEX_BACKWARD and number == 0:
        return sequences * np.ceil(problem.kv_len / loop.held)
    return _held_tiles(loop, problem)


def _held_tiles(loop: Loops, problem: FlexProblem) -> Floats:
    """In decode, the heads that share a KV head share their tiles."""
    heads = problem.kv_heads if problem.op == FLEX_DECODE else problem.q_heads
    return problem.batch * heads * np.ceil(problem.q_len * problem.q_heads // heads / loop.held)


def _steps(loop: Loops, problem: FlexProblem) -> Floats:
    """Of all the programs together. A tile that reaches past a sequence's end costs as much as any other."""
    return _held_tiles(loop, problem) * np.ceil(problem.kv_len / loop.step) * density(problem)


def _step_cycles(
    loop: Loops,
    configs: ConfigArray,
    found: Resources,
    resident: Floats,
    problem: FlexProblem,
    gpu: Gpu,
    constants: dict[str, float],
) -> dict[str, Floats]:
    """What one step of one program adds to its CU's time."""
    scores, warps = loop.held * loop.step, configs.num_warps
    cycles_per_tflop = 1e-6 * gpu.cus * gpu.peak_clock_mhz
    simds_in_use = np.minimum(warps * resident / _SIMDS, 1)
    has_warp_groups = gpu.arch == "sm_90" or gpu.arch.startswith("sm_10")
    share = np.where(has_warp_groups & ~loop.in_warp_groups, constants["small_instruction_share"], 1) * simds_in_use
    vector_tflops = (gpu.vector_tflops or roof(replace(problem, dtype="fp32"), gpu).peak_tflops) / 2

    # Every warp, or warp group, that has its own rows reads all of a step's tiles.
    rows_of_a_reader = np.where(loop.in_warp_groups, 64, _INSTRUCTION_ROWS)
    readers = np.minimum(np.where(loop.in_warp_groups, warps / 4, warps), loop.held / rows_of_a_reader)
    read_bytes = readers * loop.step * loop.products * problem.element_bytes
    # Warps without rows of their own divide the keys, and must then exchange their scores.
    exchanged_bytes = np.where(warps * _INSTRUCTION_ROWS > loop.held, 4 * scores * problem.element_bytes, 0)
    loaded_bytes = loop.step * (problem.qk_dim + problem.v_dim) * problem.element_bytes
    waiting = constants["step_cycles"] + constants["load_cycles"] / configs.num_stages**2
    return {
        "matrix": 2 * scores * loop.products * cycles_per_tflop / (roof(problem, gpu).peak_tflops * share),
        "softmax": scores * constants["vector_ops_per_score"] * cycles_per_tflop / (vector_tflops * simds_in_use),
        "shared memory": (read_bytes + exchanged_bytes) / constants["shared_bytes_per_cycle"] / 2,
        "spills": np.maximum(found.registers - found.register_budget, 0) * warps * constants["spill_cycles"],
        "latency": (waiting + loaded_bytes / constants["cache_bytes_per_cycle"] / configs.num_stages) / resident,
    }
