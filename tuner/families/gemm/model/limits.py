"""Configs that cannot run, and configs not worth a compile. Each rule gives the reason that a user reads."""

import numpy as np

from roofline import launch
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from roofline.model import Breach
from roofline.variety import ids_by
from tuner.families.amd_knobs import instruction_k
from tuner.families.gemm.model.resources import (
    accumulator_registers,
    register_budget,
    registers_needed,
    shared_bytes,
)
from tuner.families.gemm.model.template_limits import template_limits
from tuner.families.gemm.model.tiling import Tiling, tiling_of
from tuner.families.gemm.model.tma_memory import is_flattened
from tuner.families.gemm.types import GemmProblem

_TENSOR_MEMORY_VALUES = 128 * 512
_DEEPEST_TMA_TILE = 512
_MOST_UNROLLED = 4096
_HOPELESS_REGISTERS = 2  # times the budget


def hard_limits(configs: ConfigArray, problem: GemmProblem, gpu: Gpu) -> list[Breach]:
    tiling = tiling_of(configs, problem, gpu)
    rules = [_tile_too_small, _tile_too_large, _too_many_threads, _too_much_shared_memory, _grid_too_large]
    if tiling.arch.instruction == "mfma":
        rules += [_no_such_instruction, _instruction_exceeds_tile, _kpack_exceeds_block_k]
    if tiling.arch.instruction == "tcgen05":
        rules += [_too_much_tensor_memory, _too_deep_for_tma]
    return [*template_limits(configs, problem, gpu), *_sparing_splits([rule(tiling) for rule in rules], tiling)]


def wasteful(configs: ConfigArray, problem: GemmProblem, gpu: Gpu) -> list[Breach]:
    tiling = tiling_of(configs, problem, gpu)
    rules = (_accumulator_overflows, _spills_heavily, _kpack_is_ignored, _unrolls_too_far)
    return _sparing_splits([rule(tiling) for rule in rules], tiling)


def _sparing_splits(breaches: list[Breach], tiling: Tiling) -> list[Breach]:
    """A rule about tiles says nothing of decompose-K."""
    return [Breach(breach.broken & ~tiling.is_split, breach.reason) for breach in breaches]


def _tile_too_small(tiling: Tiling) -> Breach:
    least_k = 32 if tiling.problem.element_bytes == 1 and not tiling.gpu.is_amd else 16
    broken = (np.minimum(tiling.block_m, tiling.block_n) < 16) | (tiling.block_k < least_k)
    return Breach(broken, lambda _: f"a {tiling.problem.dtype} tile must be at least 16x16x{least_k}")


def _tile_too_large(tiling: Tiling) -> Breach:
    m, n, k = tiling.block_m, tiling.block_n, tiling.block_k
    return launch.block_too_large(np.maximum(m * n, np.maximum(m, n) * k))


def _too_many_threads(tiling: Tiling) -> Breach:
    return launch.too_many_threads(tiling.threads, tiling.gpu)


def _too_much_shared_memory(tiling: Tiling) -> Breach:
    return launch.too_much_shared_memory(shared_bytes(tiling), tiling.gpu)


def _too_much_tensor_memory(tiling: Tiling) -> Breach:
    """Blackwell accumulates in 128 lanes by 512 columns of tensor memory. A flattened loop keeps two tiles there."""
    values = tiling.block_m * tiling.block_n * (1 + is_flattened(tiling))
    if tiling.scales_operands:  # the scaled A lies there too
        values = np.maximum(tiling.block_m, 128) * (tiling.block_n + tiling.block_k)
    return Breach(
        tiling.warp_group & (values > _TENSOR_MEMORY_VALUES),
        lambda i: f"{values[i]:,.0f} accumulators, and tensor memory holds {_TENSOR_MEMORY_VALUES:,}",
    )


def _too_deep_for_tma(tiling: Tiling) -> Breach:
    broken = tiling.uses_tma & tiling.warp_group & tiling.a.k_major & (tiling.block_k > _DEEPEST_TMA_TILE)
    return Breach(broken, lambda _: f"Triton fails on a block_k over {_DEEPEST_TMA_TILE} with TMA and tensor memory")


def _grid_too_large(tiling: Tiling) -> Breach:
    return launch.grid_too_large(tiling.grid_m * tiling.grid_n, tiling.threads, tiling.gpu)


def _no_such_instruction(tiling: Tiling) -> Breach:
    side = tiling.instruction_side
    return Breach((side != 16) & (side != 32), lambda i: f"matrix_instr_nonkdim is {side[i]:.0f}; use 0, 16 or 32")


def _instruction_exceeds_tile(tiling: Tiling) -> Breach:
    """It compiles, and is known to give wrong numbers."""
    side, m, n = tiling.instruction_side, tiling.block_m, tiling.block_n
    return Breach(
        side > np.minimum(m, n),
        lambda i: f"the {side[i]:.0f}x{side[i]:.0f} instruction is larger than the {m[i]:.0f}x{n[i]:.0f} tile",
    )


def _kpack_exceeds_block_k(tiling: Tiling) -> Breach:
    """Some Triton versions give wrong numbers for this, without an error."""
    k_16, k_32 = (instruction_k(tiling.gpu.arch, tiling.problem.dtype, side) for side in (16, 32))
    kpack = tiling.configs.kpack if tiling.packs_k else np.ones_like(tiling.configs.kpack)
    least = kpack * np.where(tiling.instruction_side == 16, k_16, k_32)
    return Breach(
        tiling.block_k < least,
        lambda i: f"kpack {kpack[i]} needs block_k of at least {least[i]} with this instruction",
    )


def _kpack_is_ignored(tiling: Tiling) -> Breach:
    """Of configs that differ in nothing else, the one with the least kpack stands for all."""
    configs, twin = tiling.configs, np.zeros(len(tiling.configs), bool)
    if not tiling.packs_k and (configs.kpack > 1).any():
        others = [knob for knob in configs.kind.__struct_fields__ if knob != "kpack"]
        kernel = np.unique(ids_by(configs, others), return_inverse=True)[1]
        least = np.full(len(configs), np.inf)
        np.minimum.at(least, kernel, configs.kpack)
        twin = configs.kpack > least[kernel]
    return Breach(twin, lambda _: f"{tiling.gpu.arch} ignores kpack, so this is the same kernel as with kpack 1")


def _accumulator_overflows(tiling: Tiling) -> Breach:
    """Such a kernel takes up to a minute to compile, and spills thousands of values."""
    values, budget = accumulator_registers(tiling), register_budget(tiling)
    return Breach(
        values >= budget, lambda i: f"{values[i]:,.0f} accumulators for each thread, with {budget[i]:.0f} registers"
    )


def _unrolls_too_far(tiling: Tiling) -> Breach:
    """Without matrix units a K step is unrolled whole. With TMA, a large one takes minutes to compile."""
    products = tiling.block_m * tiling.block_n * tiling.block_k / tiling.threads
    return Breach(
        tiling.tma_in_fp32 & (products > _MOST_UNROLLED), lambda i: f"{products[i]:,.0f} fp32 products for each thread"
    )


def _spills_heavily(tiling: Tiling) -> Breach:
    """A few spills can still be the fastest. This is a kernel that keeps most of its values in memory."""
    needed, budget = registers_needed(tiling), register_budget(tiling)
    return Breach(
        (needed > _HOPELESS_REGISTERS * budget) & tiling.on_matrix_units,
        lambda i: f"about {needed[i]:,.0f} values for each thread, with {budget[i]:.0f} registers",
    )
