"""How Triton lays a config out: tiles over the grid, warps over a tile, and loads over threads."""

import functools
from dataclasses import dataclass

import numpy as np

from roofline.config_array import ConfigArray, Floats, Mask
from roofline.gpus import Gpu
from tuner.families.amd_knobs import ignores_kpack
from tuner.families.gemm.model.archs import arch_of
from tuner.families.gemm.model.constants import GemmPhysics
from tuner.families.gemm.model.versions import PHYSICS
from tuner.families.gemm.templates import BLOCK_SCALINGS
from tuner.families.gemm.types import GemmConfig, GemmProblem

LINE_BYTES = 128
_WIDEST_LOAD_BYTES = 16
_LEAST_TF32_M, _LEAST_TF32_N_AND_K = 16, 512


@dataclass(frozen=True)
class Operand:
    """One K step's tile of A or of B."""

    k_major: bool  # K is the contiguous dimension
    tile_bytes: Floats
    distinct_bytes: Floats  # rows past the edge of the matrix wrap round to rows already loaded
    lines: Floats  # of the cache that the loads touch
    run_bytes: Floats  # contiguous in memory
    vector_bytes: Floats  # for one load of one thread
    turned: Mask  # transposed on its way into shared memory
    pipelined: Mask
    direct: Mask  # from memory to shared memory, without passing through registers


class Tiling:
    """The layout of some configs on one problem, as columns with a value for each config."""

    def __init__(
        self, configs: ConfigArray, problem: GemmProblem, gpu: Gpu, physics: GemmPhysics | None = None
    ) -> None:
        self.is_split = configs.k_split > 0
        configs = _with_a_tile_for(self.is_split, configs)
        self.configs, self.problem, self.gpu = configs, problem, gpu
        self.persistent = (configs.persistent + configs.epilogue_subtile + configs.block_scaled) > 0
        # With block-wise scales, both tiles pass through registers, and are multiplied as tf32.
        self.scales_operands = problem.scaling in BLOCK_SCALINGS
        self.uses_tma = self.persistent & (not gpu.is_amd)
        self.physics = physics or PHYSICS[-1]  # a changed formula branches on its version
        self.arch = arch_of(gpu, self.physics)
        self.block_m, self.block_n, self.block_k = (
            block.astype(float) for block in (configs.block_m, configs.block_n, configs.block_k)
        )
        self.stages, self.warps = configs.num_stages.astype(float), configs.num_warps.astype(float)
        self.threads = self.warps * gpu.wave_size
        self.grid_m, self.grid_n = np.ceil(problem.m / self.block_m), np.ceil(problem.n / self.block_n)
        self.blocks = self.grid_m * self.grid_n * problem.batch
        self.steps = np.ceil(problem.k / self.block_k)
        # With one K step, a persistent kernel still pipelines its loop over the tiles.
        self.staged = (self.stages > 1) & ((self.steps > 1) | self.persistent)
        self.on_matrix_units = problem.dtype in gpu.matrix_tflops or self.arch.instruction == "mfma"
        self.packs_k = self.arch.instruction == "mfma" and not ignores_kpack(gpu.arch)
        # Inductor keeps a small product out of tf32. Only the TMA templates' formulas follow that.
        is_small = problem.m < _LEAST_TF32_M or min(problem.n, problem.k) < _LEAST_TF32_N_AND_K
        self.tma_in_fp32 = self.uses_tma & (problem.dtype == "fp32" or (problem.dtype == "tf32" and is_small))
        self.warp_group = self._uses_warp_groups() & ~self.tma_in_fp32
        self.a = self._operand(self.block_m, problem.m, k_major=problem.layout[0] == "n")
        self.b = self._operand(self.block_n, problem.n, k_major=problem.layout[1] == "t")
        self.operands = (self.a, self.b)
        self.instruction_side = self._instruction_side()
        self.warps_m = self._warps_along_m()
        self.warps_n = self.warps / self.warps_m
        # Warps beyond the number of instructions in a tile repeat each other's work.
        self.warp_m = np.maximum(self.block_m / self.warps_m, self.instruction_side)
        self.warp_n = np.maximum(self.block_n / self.warps_n, self.instruction_side if gpu.is_amd else 8)

    def _operand(self, block: Floats, size: int, k_major: bool) -> Operand:
        element_bytes, k = self.problem.element_bytes, self.problem.k
        tile_bytes = block * self.block_k * element_bytes
        distinct_bytes = np.minimum(block, size) * np.minimum(self.block_k, k) * element_bytes
        along_k = np.logical_or(k_major, size == 1)
        run, stride = np.where(along_k, self.block_k, block), np.where(along_k, k, size)
        aligned_bytes = np.gcd(stride * element_bytes, LINE_BYTES)
        run_bytes = np.where(run >= stride, distinct_bytes, run * element_bytes)
        lines = distinct_bytes / run_bytes * (1 + np.maximum(run_bytes - aligned_bytes, 0) / LINE_BYTES)
        # Hopper's warp groups read only 16-bit operands across K; others are turned round an element at a time.
        turned = self.warp_group & ~along_k & (self.arch.instruction == "wgmma" and element_bytes != 2)
        widest = np.where(turned, element_bytes, np.minimum(aligned_bytes, _WIDEST_LOAD_BYTES))
        vector_bytes = np.clip(tile_bytes / self.threads, element_bytes, widest)
        pipelined = self.staged & (vector_bytes >= self.arch.narrowest_pipelined_bytes)
        direct = pipelined & self.arch.async_copy
        if self.uses_tma.any():  # one thread starts the copy of a whole tile
            by_tma = self.uses_tma & ~turned
            vector_bytes = np.where(by_tma, tile_bytes, vector_bytes)
            pipelined, direct = np.where(self.uses_tma, self.staged, pipelined), direct | by_tma
        return Operand(k_major, tile_bytes, distinct_bytes, lines, run_bytes, vector_bytes, turned, pipelined, direct)

    def _uses_warp_groups(self) -> Mask:
        """The configs that get Hopper's or Blackwell's own instructions, which need four warps and 64 rows."""
        if self.arch.instruction not in ("wgmma", "tcgen05") or not self.on_matrix_units:
            return np.zeros(len(self.configs), bool)
        most_warps = 8 if self.arch.instruction == "tcgen05" else np.inf
        return (self.block_m >= 64) & (self.warps >= 4) & (self.warps <= most_warps)

    def _instruction_side(self) -> Floats:
        """The side of the matrix instruction's tile. Left to itself, Triton takes the 32x32 MFMA wherever it fits."""
        if self.arch.instruction != "mfma":
            return np.full(len(self.configs), 16.0)
        asked = self.configs.matrix_instr_nonkdim
        return np.where(asked > 0, asked, np.clip(np.minimum(self.block_m, self.block_n), 16, 32))

    def _warps_along_m(self) -> Floats:
        """How many warps lie along M. Each warp's part is nearly square, but warp groups are stacked along M first."""
        square = np.exp2(np.floor(np.log2(self.warps * self.block_m / self.block_n) / 2))
        return np.clip(np.where(self.warp_group, self.block_m / 16, square), 1, self.warps)


def _with_a_tile_for(is_split: Mask, configs: ConfigArray) -> ConfigArray:
    """A split has no tile. The smallest stands in, so that every formula has a value, which nothing then uses."""
    if not is_split.any():
        return configs
    smallest = ConfigArray.of(GemmConfig, [GemmConfig(16, 16, 32, 1, 1)])
    return ConfigArray(GemmConfig, np.where(is_split, smallest.columns, configs.columns))


def tiling_of(configs: ConfigArray, problem: GemmProblem, gpu: Gpu, physics: GemmPhysics | None = None) -> Tiling:
    """A `Tiling`, reused while pruning asks for the limits, estimates and waste of the same configs in turn."""
    return _recent_tilings(configs, problem, gpu, physics or PHYSICS[-1])


_recent_tilings = functools.lru_cache(maxsize=2)(Tiling)  # the current version's, and a calibration's
