"""A convolution's configs as the GEMM physics takes them, with the grid, the K loop and the loads of its template."""

import functools
from dataclasses import replace

import numpy as np
from msgspec import structs

from roofline.config_array import ConfigArray, Floats, Mask
from roofline.gpus import Gpu
from tuner.families.conv.geometry import CONV_BWD_WEIGHT, CONV_FORWARD
from tuner.families.conv.model.access import Access, accesses
from tuner.families.conv.model.layouts import WIDEST_ACCESS_BYTES
from tuner.families.conv.model.physics import PHYSICS, ConvPhysics
from tuner.families.conv.types import ConvProblem
from tuner.families.gemm.model.borrowing import as_gemm_configs
from tuner.families.gemm.model.tiling import LINE_BYTES, Operand, Tiling

_ALL_ROWS = 1 << 24  # as a `group_m`: the templates walk down all of M before they move along N


class ConvTiling(Tiling):
    """Its `problem` is the GEMM of one tap. The other taps read the same bytes again, mostly from the caches."""

    def __init__(self, configs: ConfigArray, convolution: ConvProblem, gpu: Gpu, physics: ConvPhysics) -> None:
        whole, taps = convolution.as_gemm(), convolution.geometry.taps
        left, right = accesses(convolution)
        layout = ("n" if left.along_k else "t") + ("t" if right.along_k else "n")
        with_taps = "m" if convolution.op == CONV_BWD_WEIGHT else "k"
        one_tap = structs.replace(whole, layout=layout, **{with_taps: getattr(whole, with_taps) // taps})
        super().__init__(as_gemm_configs(configs, _ALL_ROWS), one_tap, gpu, physics.constants)

        self.op = convolution.op
        self.grid_m, self.steps = np.ceil(whole.m / self.block_m), np.ceil(whole.k / self.block_k)
        if convolution.op == CONV_FORWARD:
            # Each tap has its own steps. Every group is launched with the columns of all groups, and masks them.
            self.steps = taps * np.ceil(one_tap.k / self.block_k)
            self.grid_n = np.ceil(convolution.out_channels / self.block_n)
        self.blocks = self.grid_m * self.grid_n * convolution.groups
        self.staged = (self.stages > 1) & (self.steps > 1)
        depth = one_tap.k if convolution.op == CONV_FORWARD else whole.k
        self.a = self._gathered(self.a, left, self.block_m, whole.m, depth)
        self.b = self._gathered(self.b, right, self.block_n, whole.n, depth)
        self.operands = (self.a, self.b)
        self.left_along_k = left.along_k & self._keeps_runs(left)

    def is_buffered(self, operand: Operand) -> Mask:
        """Whether it has a ring of buffers. gfx950 gives one even to loads that are too narrow to copy directly."""
        return self.staged if self.gpu.is_amd and self.arch.async_copy else operand.pipelined

    def _keeps_runs(self, access: Access) -> Mask:
        return access.period % self.block_k == 0

    def _gathered(self, plain: Operand, access: Access, block: Floats, size: int, depth: int) -> Operand:
        element_bytes = self.problem.element_bytes
        distinct_bytes = np.minimum(block, size) * np.minimum(self.block_k, depth) * element_bytes
        spread = min(access.spacing, LINE_BYTES // element_bytes)
        run_bytes = np.minimum(*((self.block_k, depth) if access.along_k else (block, size))) * element_bytes
        lines = distinct_bytes / run_bytes * np.ceil(run_bytes * spread / LINE_BYTES)
        is_scalar = plain.turned | ~self._keeps_runs(access)
        widest = np.where(is_scalar, element_bytes, np.gcd(access.vector * element_bytes, WIDEST_ACCESS_BYTES))
        vector_bytes = np.clip(plain.tile_bytes / self.threads, element_bytes, widest)
        pipelined = self.staged & (vector_bytes >= self.arch.narrowest_pipelined_bytes)
        return replace(
            plain,
            distinct_bytes=distinct_bytes,
            lines=lines,
            vector_bytes=vector_bytes,
            pipelined=pipelined,
            direct=pipelined & self.arch.async_copy,
        )


def conv_tiling(configs: ConfigArray, problem: ConvProblem, gpu: Gpu, physics: ConvPhysics | None = None) -> ConvTiling:
    """A `ConvTiling`, reused while pruning asks for the limits, estimates and waste of the same configs in turn."""
    return _recent_tilings(configs, problem, gpu, physics or PHYSICS[-1])


_recent_tilings = functools.lru_cache(maxsize=2)(ConvTiling)
