"""Configs that cannot run, and configs not worth a compile. Most rules are the GEMM model's."""

import numpy as np
from msgspec.structs import replace

from autotune_configs.targets import TENSOR_MEMORY_COLUMNS
from roofline import launch
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from roofline.model import Breach
from tuner.families.gemm import model as gemm
from tuner.families.grouped.autotuning import GroupedAutotuning
from tuner.families.grouped.model.tiling import GroupedTiling, grouped_tiling
from tuner.families.grouped.shared_memory import DEEP_FP8_INSTRUCTION
from tuner.families.grouped.types import GroupedProblem

_TENSOR_MEMORY_LANES = 128
_ENDLESS_BYTES = 1 << 39


def hard_limits(configs: ConfigArray, problem: GroupedProblem, gpu: Gpu) -> list[Breach]:
    """The GEMM template's rule of shared memory does not hold here, so it is given a GPU that it cannot fill."""
    tiling = grouped_tiling(configs, problem, gpu)
    with_endless_shared_memory = replace(gpu, shared_bytes_per_block=_ENDLESS_BYTES)
    of_a_gemm = gemm.hard_limits(tiling.configs, tiling.problem, with_endless_shared_memory)
    return [
        _template_fails(tiling, problem),
        *of_a_gemm,
        launch.too_much_shared_memory(tiling.shared_bytes, gpu),
        _no_tensor_memory_left(tiling, problem),
        _crashes_triton(tiling, problem),
    ]


def wasteful(configs: ConfigArray, problem: GroupedProblem, gpu: Gpu) -> list[Breach]:
    tiling = grouped_tiling(configs, problem, gpu)
    return gemm.wasteful(tiling.configs, tiling.problem, gpu)


def _template_fails(tiling: GroupedTiling, problem: GroupedProblem) -> Breach:
    reason = GroupedAutotuning().why_bypassed(problem, tiling.gpu) or ""
    return Breach(np.full(len(tiling.configs), bool(reason)), lambda _: reason)


def _no_tensor_memory_left(tiling: GroupedTiling, problem: GroupedProblem) -> Breach:
    """Where K is ragged, a group's last tile of A is masked. Blackwell then multiplies it from tensor memory."""
    puts_a_there = tiling.arch.instruction == "tcgen05" and problem.ragged == "k" and tiling.a.k_major
    is_full = tiling.block_m * tiling.block_n >= _TENSOR_MEMORY_LANES * TENSOR_MEMORY_COLUMNS
    return Breach(
        tiling.warp_group & is_full & puts_a_there,
        lambda _: "the accumulators fill tensor memory, where a group's last tile of A must go too",
    )


def _crashes_triton(tiling: GroupedTiling, problem: GroupedProblem) -> Breach:
    """It fails in the pass for the ping-pong schedule."""
    is_affected = tiling.gpu.arch == "gfx950" and problem.dtype == "fp8" and problem.ragged != "k"
    uses_deep_instruction = tiling.block_k * tiling.instruction_side >= DEEP_FP8_INSTRUCTION
    return Breach(
        uses_deep_instruction & (problem.k == 2 * tiling.block_k) & (tiling.stages == 4) & is_affected,
        lambda _: "Triton 3.8 cannot compile 4 stages of an fp8 loop of 2 steps for gfx950",
    )
