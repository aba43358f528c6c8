"""A grouped matmul as the GEMM physics takes it: a batch of its mean group, with the true number of tiles."""

import functools
from dataclasses import replace

import numpy as np

from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from tuner.families.gemm.model.borrowing import as_gemm_configs
from tuner.families.gemm.model.tiling import Operand, Tiling
from tuner.families.gemm.types import GemmProblem
from tuner.families.grouped.model.versions import PHYSICS, GroupedPhysics
from tuner.families.grouped.routing import aligned_elements, group_sizes, ragged_is_contiguous
from tuner.families.grouped.shared_memory import grouped_shared_bytes
from tuner.families.grouped.types import GroupedProblem

_ALL_ROWS = 1 << 20  # as `group_m`: the template walks down a group's whole column of tiles before the next


class GroupedTiling(Tiling):
    """Its `problem` and `configs` are a GEMM's."""

    def __init__(self, configs: ConfigArray, problem: GroupedProblem, gpu: Gpu, physics: GroupedPhysics) -> None:
        super().__init__(as_gemm_configs(configs, _ALL_ROWS), _mean_group(problem), gpu, physics.constants)
        self._own_configs, self._own_problem = configs, problem
        sizes = _worked_sizes(problem)
        if problem.ragged == "m":
            self.grid_m = _mean_tiles(sizes, self.block_m)
        elif problem.ragged == "n":
            self.grid_n = _mean_tiles(sizes, self.block_n)
        elif problem.ragged == "k":
            self.steps = _mean_tiles(sizes, self.block_k)
        self.blocks = np.round(self.grid_m * self.grid_n * self.problem.batch)
        if gpu.is_amd:
            self.a, self.b = self.operands = self._loaded_on_amd(self.a, "m"), self._loaded_on_amd(self.b, "n")

    @functools.cached_property
    def shared_bytes(self) -> Floats:
        arch, traits = self.gpu.arch, self._own_problem.traits()
        return np.array([grouped_shared_bytes(arch, config.knobs(), traits) for config in self._own_configs], float)

    def _loaded_on_amd(self, operand: Operand, size: str) -> Operand:
        """A group may start anywhere in the contiguous dimension, so the compiler then loads single elements."""
        if self._own_problem.ragged != ("k" if operand.k_major else size):
            return operand
        element_bytes = self.problem.element_bytes
        pipelined = operand.pipelined & (element_bytes >= self.arch.narrowest_pipelined_bytes)
        vector_bytes = np.full(len(self.configs), float(element_bytes))
        return replace(operand, vector_bytes=vector_bytes, pipelined=pipelined, direct=operand.direct & pipelined)


def grouped_tiling(
    configs: ConfigArray, problem: GroupedProblem, gpu: Gpu, physics: GroupedPhysics | None = None
) -> GroupedTiling:
    """Reused while pruning asks for the limits, estimates and waste of the same configs in turn."""
    return _recent_tilings(configs, problem, gpu, physics or PHYSICS[-1])


_recent_tilings = functools.lru_cache(maxsize=2)(GroupedTiling)


def _mean_group(problem: GroupedProblem) -> GemmProblem:
    sizes, batch = {"m": problem.m, "n": problem.n, "k": problem.k}, problem.groups
    if problem.ragged:
        batch = len(_worked_sizes(problem))
        step = aligned_elements(problem) if ragged_is_contiguous(problem) else 1
        sizes[problem.ragged] = -(-sizes[problem.ragged] // (batch * step)) * step
    scaling = "rowwise" if problem.dtype == "fp8" else ""
    return GemmProblem("bmm", problem.dtype, sizes["m"], sizes["n"], sizes["k"], problem.layout, batch, scaling=scaling)


def _worked_sizes(problem: GroupedProblem) -> list[int]:
    """The template skips a group without rows or columns. One without depth still has zeros to write."""
    return [size for size in group_sizes(problem) if size or problem.ragged == "k"]


def _mean_tiles(sizes: list[int], blocks: Floats) -> Floats:
    """For each config, how many of its blocks cover a group, on average."""
    distinct, places = np.unique(blocks, return_inverse=True)
    return np.ceil(np.divide.outer(sizes, distinct)).mean(axis=0)[places]
