"""The 1D depthwise kernel: a pointwise multiply-add for each tap, bound by memory. Its constants are assumed."""

import math

import numpy as np

from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.families.conv.model.layouts import WIDEST_ACCESS_BYTES, conversion_bytes, register_bits
from tuner.families.conv.model.physics import ConvPhysics
from tuner.families.conv.model.work import counts
from tuner.families.conv.types import ConvProblem
from tuner.families.gemm.model.archs import arch_of
from tuner.families.gemm.model.tiling import LINE_BYTES

_REGISTERS_FOR_A_VALUE = 4  # its sum, its input, and a 64-bit address


class DepthwiseTiling:
    """The layout of some configs on one problem, as columns with a value for each config."""

    def __init__(self, configs: ConfigArray, problem: ConvProblem, gpu: Gpu) -> None:
        self.configs, self.problem, self.gpu = configs, problem, gpu
        self.tile = [block.astype(float) for block in (configs.block_n, configs.block_l, configs.block_c)]
        self.extents = problem.batch, problem.geometry.out_size[0], problem.in_channels
        self.grid = [np.ceil(extent / block) for extent, block in zip(self.extents, self.tile, strict=True)]
        self.blocks, self.elements = np.prod(self.grid, axis=0), np.prod(self.tile, axis=0)
        self.threads = configs.num_warps.astype(float) * gpu.wave_size
        self.values = np.maximum(self.elements / self.threads, 1)  # of each thread
        self.registers = _REGISTERS_FOR_A_VALUE * self.values
        self.register_budget = np.minimum(gpu.regfile_kib_per_cu * 256 / self.threads, gpu.max_regs_per_thread)

    @property
    def shared_bytes(self) -> Floats:
        """With a stride, the threads load along the channels, and the sums change their layout before the store."""
        element_bytes, (batch, length, channels) = self.problem.element_bytes, self.tile
        ones = np.ones(len(self.configs))
        of_channels, of_length, of_batch = register_bits([channels, length, batch], ones, self.threads)
        widest = math.gcd(self.extents[1], WIDEST_ACCESS_BYTES // element_bytes)
        vector = np.minimum(np.minimum(widest, length), self.values)
        as_loaded, as_stored = (
            [of_length, of_channels, of_batch],
            register_bits([length, channels, batch], vector, self.threads),
        )
        converted = conversion_bytes(self.elements * element_bytes, element_bytes, as_loaded, as_stored, self.gpu)
        return converted * (self.problem.stride_w > 1) * ((channels > 1) | (vector > 1))

    def terms_us(self, physics: ConvPhysics, binary: Binary | None) -> dict[str, Floats]:
        problem, gpu, arch = self.problem, self.gpu, arch_of(self.gpu, physics.constants)
        registers = (
            binary.registers if binary else np.minimum(self.registers + arch.base_registers, self.register_budget)
        )
        spills = binary.spills if binary else np.maximum(self.registers - self.register_budget, 0)
        by_registers = gpu.regfile_kib_per_cu * 256 / (registers * self.threads)
        resident = np.maximum(np.floor(np.minimum(by_registers, gpu.max_waves_per_cu / self.configs.num_warps)), 1)
        blocks_on_a_cu = np.ceil(self.blocks / gpu.cus)
        passes_us = blocks_on_a_cu * (problem.kernel_w + 1) / gpu.peak_clock_mhz  # one for each tap, and the store

        run = np.minimum(self.tile[1], self.extents[1])
        lines = self.elements / self.tile[1] * np.ceil(run * problem.stride_w * problem.element_bytes / LINE_BYTES)
        issues = self.configs.num_warps * (arch.loop_issues + arch.staged_load_issues * self.values)
        memory_us = counts(problem).bytes / (1e3 * arch.stream_efficiency * gpu.mem_gb_s)
        return {
            "loads": passes_us * lines * LINE_BYTES / arch.load_bytes_per_cycle,
            "instruction issue": passes_us * issues * arch.issue_cycles / arch.simds,
            "spills": passes_us * arch.spill_cost * 4 * spills * self.threads / arch.load_bytes_per_cycle,
            "latency": passes_us * arch.load_latency_cycles / np.minimum(resident, blocks_on_a_cu),
            "memory": np.full(len(self.configs), memory_us),
        }

    def features(self) -> dict[str, Floats]:
        """Those of the GEMM's features that mean something here."""
        batch, length, channels = self.extents
        sizes = {
            "m": batch * length,
            "n": channels,
            "element bytes": self.problem.element_bytes,
            "accumulators": self.values,
            "waves": np.clip(self.blocks / self.gpu.cus, 1 / 16, 16),
        }
        filled = math.prod(self.extents) / (self.blocks * self.elements)
        return {name: np.log2(size) for name, size in sizes.items()} | {"m filled": filled}
