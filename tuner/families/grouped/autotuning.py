"""Where Inductor uses its grouped template, and its own list as it prunes it, for commands that have no torch."""

import itertools
import math

from autotune_configs.configs import Config
from autotune_configs.targets import version_of
from roofline.gpus import Gpu
from tuner.families.autotuning import Autotuning
from tuner.families.gemm.autotuning import GemmAutotuning
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.grouped.types import GroupedProblem

_LEAST_CAPABILITY = 90
_ON_ROCM_SINCE = (3, 8)  # the Triton of torch 2.14
_WIDE_INDICES_FAIL_SINCE = (3, 7)  # that of torch 2.13
_LISTED_VALUES = ((16, 32, 64, 128), (64, 128, 256), (64, 128, 256), (3, 4), (4, 8))  # the tile, stages and warps
_ENTRIES = [TileConfig(*knobs) for knobs in itertools.product(*_LISTED_VALUES)]
# Up to each number of rows in the mean group, the values of `block_m` that Inductor keeps.
_KEPT_BLOCK_M = {16: (16, 32), 32: (16, 32, 64), 64: (32, 64, 128), math.inf: (64, 128)}


class GroupedAutotuning(Autotuning):
    def why_unused(self, gpu: Gpu) -> str | None:
        if not gpu.is_amd and int(gpu.arch[3:]) < _LEAST_CAPABILITY:
            return f"Inductor's grouped template needs sm_90 or later, so on {gpu.arch} it always calls the library"
        if gpu.is_amd and _has_triton_before(_ON_ROCM_SINCE, gpu):
            return (
                "on ROCm, Inductor has a grouped template only from torch 2.14, whose Triton is 3.8. "
                f"With Triton {gpu.triton} it always calls the library"
            )
        return GemmAutotuning().why_unused(gpu)

    def why_bypassed(self, problem: GroupedProblem, gpu: Gpu) -> str | None:
        """The template then mixes 32-bit and 64-bit integers, which Triton refuses. That of torch 2.11 does not."""
        if problem.needs_wide_indices and not _has_triton_before(_WIDE_INDICES_FAIL_SINCE, gpu):
            return "Inductor's grouped template does not compile for a tensor of 2^31 elements or more"
        return None


class GroupedStock:
    """Inductor neither clamps its entries nor gives them AMD's knobs."""

    def entries(self, problem: GroupedProblem, gpu: Gpu) -> list[TileConfig]:
        return [] if GroupedAutotuning().why_unused(gpu) else _ENTRIES

    def as_listed(self, config: TileConfig, problem: GroupedProblem, gpu: Gpu) -> Config | None:
        rows = problem.m // problem.groups if problem.ragged == "m" else problem.m
        kept = next(blocks for most_rows, blocks in _KEPT_BLOCK_M.items() if rows <= most_rows)
        seems_to_fit = inductors_shared_bytes(config, problem) <= gpu.shared_bytes_per_block
        return config if config.block_m in kept and seems_to_fit else None


def inductors_shared_bytes(config: TileConfig, problem: GroupedProblem) -> int:
    """Inductor's own estimate. It counts a buffer for every stage, which on gfx942 is at least one too many."""
    return (config.block_m + config.block_n) * config.block_k * config.num_stages * problem.element_bytes


def _has_triton_before(version: tuple[int, int], gpu: Gpu) -> bool:
    """Where none is named, the newest is meant."""
    return (version_of(gpu.triton) or version) < version
