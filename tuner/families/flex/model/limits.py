"""Configs that cannot run, and configs not worth a compile. Each rule gives the reason that a user reads."""

import numpy as np

from roofline import launch
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from roofline.model import Breach
from tuner.families.flex.model.resources import Resources, resources_of
from tuner.families.flex.shared_memory import overflows_tensor_memory
from tuner.families.flex.tiles import why_tiles_are_wrong
from tuner.families.flex.types import FlexProblem

_HOPELESS_REGISTERS = 1.6  # times the budget. Inductor's defaults spill, and published winners too, so it is generous
_MOST_UNROLLED_PRODUCTS = 3000  # for each thread


def hard_limits(configs: ConfigArray, problem: FlexProblem, gpu: Gpu) -> list[Breach]:
    found = resources_of(configs, problem, gpu)
    return [
        _wrong_tiles(configs, problem),
        launch.too_many_threads(found.threads.astype(float), gpu),
        _no_such_instruction(configs, gpu),
        launch.too_much_shared_memory(found.shared_bytes, gpu),
        _too_much_tensor_memory(configs, problem, gpu),
    ]


def wasteful(configs: ConfigArray, problem: FlexProblem, gpu: Gpu) -> list[Breach]:
    found = resources_of(configs, problem, gpu)
    return [_spills_heavily(found), _unrolls_too_much(found, problem, gpu)]


def _wrong_tiles(configs: ConfigArray, problem: FlexProblem) -> Breach:
    reasons = [why_tiles_are_wrong(problem.op, config.knobs(), problem.mask_block) or "" for config in configs]
    return Breach(np.array(list(map(bool, reasons)), bool), reasons.__getitem__)


def _no_such_instruction(configs: ConfigArray, gpu: Gpu) -> Breach:
    side = configs.matrix_instr_nonkdim
    broken = ~np.isin(side, (0, 16, 32)) & gpu.arch.startswith("gfx9")
    return Breach(broken, lambda i: f"matrix_instr_nonkdim is {side[i]}, and must be 16 or 32")


def _too_much_tensor_memory(configs: ConfigArray, problem: FlexProblem, gpu: Gpu) -> Breach:
    traits = problem.traits()
    broken = [overflows_tensor_memory(gpu.arch, problem.op, config.knobs(), traits) for config in configs]
    return Breach(np.array(broken, bool), lambda _: "its accumulators need more than the 512 columns of tensor memory")


def _spills_heavily(found: Resources) -> Breach:
    """Such a kernel takes tens of seconds to compile."""
    needed, budget = found.registers, found.register_budget
    return Breach(
        needed > _HOPELESS_REGISTERS * budget,
        lambda i: f"about {needed[i]:,.0f} registers for each thread, which has {budget[i]}",
    )


def _unrolls_too_much(found: Resources, problem: FlexProblem, gpu: Gpu) -> Breach:
    """Without a matrix instruction for fp32, Triton writes out every multiplication of a step."""
    products = np.max([loop.held * loop.step * loop.products for loop in found.loops], axis=0) / found.threads
    is_unrolled = problem.dtype == "fp32" and not gpu.arch.startswith("gfx9")
    return Breach(
        (products > _MOST_UNROLLED_PRODUCTS) & is_unrolled,
        lambda i: f"{products[i]:,.0f} fp32 multiplications written out for each thread, which stalls the compiler",
    )
