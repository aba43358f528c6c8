"""What each config needs of a CU: registers and shared memory, and so how many programs it holds at once."""

from dataclasses import dataclass

import numpy as np

from autotune_configs.targets import next_power_of_two
from roofline.config_array import ConfigArray, Floats, Ints, Mask
from roofline.gpus import Gpu
from tuner.families.flex.shared_memory import flex_shared_bytes, uses_warp_groups
from tuner.families.flex.tiles import FLEX_BACKWARD, FlexLoop, flex_loops
from tuner.families.flex.types import FlexProblem

_OTHER_REGISTERS = 48  # assumed, for addresses, masks and the softmax's statistics


@dataclass(frozen=True)
class Loops:
    """One of the kernel's loops, for every config."""

    held: Ints
    step: Ints
    in_warp_groups: Mask
    products: int  # the summed depth of a step's matrix products
    accumulated: int  # the columns of the results that a held row has


@dataclass(frozen=True)
class Resources:
    loops: list[Loops]
    threads: Ints
    shared_bytes: Ints
    registers: Floats  # that each thread would need in order to spill nothing
    register_budget: Ints


def resources_of(configs: ConfigArray, problem: FlexProblem, gpu: Gpu) -> Resources:
    traits, all_knobs = problem.traits(), [config.knobs() for config in configs]
    qk_dim, v_dim = next_power_of_two(problem.qk_dim), next_power_of_two(problem.v_dim)
    if problem.op == FLEX_BACKWARD:
        work = [(2 * (qk_dim + v_dim), qk_dim + v_dim), (2 * qk_dim + v_dim, qk_dim)]
    else:
        work = [(qk_dim + v_dim, v_dim)]
    by_config = [flex_loops(problem.op, knobs, traits) for knobs in all_knobs]
    loops = []
    for number, (products, accumulated) in enumerate(work):
        own: list[FlexLoop] = [of_config[number] for of_config in by_config]
        grouped = [uses_warp_groups(gpu.arch, knobs, traits, loop) for knobs, loop in zip(all_knobs, own, strict=True)]
        held, step = np.array(own, np.int64).reshape(-1, 2).T
        loops.append(Loops(held, step, np.array(grouped, bool), products, accumulated))
    threads = configs.num_warps * gpu.wave_size
    shared_bytes = np.array([flex_shared_bytes(gpu.arch, problem.op, knobs, traits) for knobs in all_knobs], np.int64)
    by_loop = [
        _live_values(loop, problem, gpu) / threads + _step_registers(loop, threads, problem, gpu) for loop in loops
    ]
    registers = np.max(by_loop, axis=0) + _OTHER_REGISTERS
    return Resources(loops, threads, shared_bytes, registers, _register_budget(configs, threads, gpu))


def resident_programs(found: Resources, gpu: Gpu) -> Floats:
    by_registers = gpu.regfile_kib_per_cu * 256 // (np.minimum(found.registers, found.register_budget) * found.threads)
    by_shared_memory = gpu.shared_bytes_per_cu // np.maximum(found.shared_bytes, 1)
    by_threads = gpu.max_waves_per_cu * gpu.wave_size // found.threads
    return np.maximum(np.minimum(by_registers, np.minimum(by_shared_memory, by_threads)), 1)


def _live_values(loop: Loops, problem: FlexProblem, gpu: Gpu) -> Floats:
    """The 32-bit values that a program keeps in registers. Blackwell keeps its accumulators in tensor memory."""
    is_backward = problem.op == FLEX_BACKWARD
    in_tensor_memory = loop.in_warp_groups & gpu.arch.startswith("sm_10")
    accumulators = np.where(in_tensor_memory, 0, loop.held * loop.accumulated)
    scores = loop.held * loop.step * (2.5 if is_backward else 1.5)
    held_columns = next_power_of_two(problem.qk_dim) + (next_power_of_two(problem.v_dim) if is_backward else 0)
    held_operands = np.where(loop.in_warp_groups, 0, loop.held * held_columns * problem.element_bytes / 4)
    return accumulators + scores + held_operands


def _step_registers(loop: Loops, threads: Ints, problem: FlexProblem, gpu: Gpu) -> Floats:
    """On CDNA a step's tiles pass through registers to LDS, and every wave reads them back whole for each product."""
    if not gpu.arch.startswith("gfx9"):
        return np.zeros(len(threads))
    loaded_columns = next_power_of_two(problem.qk_dim) + next_power_of_two(problem.v_dim)
    return loop.step * (loaded_columns / threads + loop.products / gpu.wave_size) * problem.element_bytes / 4


def _register_budget(configs: ConfigArray, threads: Ints, gpu: Gpu) -> Ints:
    """`waves_per_eu` makes the compiler leave room for that many waves on each of a CU's four SIMDs."""
    sharing = np.maximum(threads, 4 * gpu.wave_size * configs.waves_per_eu)
    return np.minimum(gpu.regfile_kib_per_cu * 256 // sharing, gpu.max_regs_per_thread)
