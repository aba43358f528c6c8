"""How a config cuts a kernel into blocks, and what each block holds."""

import numpy as np

from autotune_configs.targets import next_power_of_two
from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from tuner.families.loops.model.constants import LoopPhysics
from tuner.families.loops.model.versions import PHYSICS
from tuner.families.loops.model.work import accesses_along
from tuner.families.loops.rules import tiled_axes
from tuner.families.loops.types import LoopProblem

_WARPS_OF_THE_DEFAULT = 4


def block_axes(problem: LoopProblem) -> list[str]:
    """The axes that the kernel's configs have a block for."""
    inner = ["r1"] if problem.op == "reduction" and problem.r1 > 1 else []
    return [*tiled_axes(problem.op, problem.traits()), *inner]


def whole_row(problem: LoopProblem) -> int:
    """The elements of a persistent reduction's block along its reduced dimensions."""
    return next_power_of_two(problem.r // problem.r1) * next_power_of_two(problem.r1)


class Blocking:
    """The blocks of some configs on one kernel, as columns with a value for each config."""

    def __init__(
        self, configs: ConfigArray, problem: LoopProblem, gpu: Gpu, physics: LoopPhysics | None = None
    ) -> None:
        self.configs, self.problem, self.gpu = configs, problem, gpu
        self.physics = physics or PHYSICS[-1]  # a changed formula branches on its version
        self.constants = self.physics.constants
        self.sizes = {"x": problem.x, "y": problem.y, "z": problem.z, "r": problem.r}
        self.blocks = {name: np.maximum(getattr(configs, f"{name}block"), 1.0) for name in self.sizes}
        if problem.op == "reduction":
            self.blocks["r"] = self.blocks["r"] * np.maximum(configs.r1block, 1)
        else:  # a persistent reduction holds its whole row
            self.blocks["r"] = np.full(len(configs), float(whole_row(problem)))
        if problem.fixed_xblock:
            self.blocks["x"] = np.full(len(configs), float(problem.fixed_xblock))
        self.counts = {name: np.ceil(size / self.blocks[name]) for name, size in self.sizes.items()}
        self.steps = self.counts["r"]
        if problem.rsplit:  # each program loops over its share of the rows
            self.counts["x"] = np.full(len(configs), np.ceil(problem.x / problem.rsplit))
            self.steps = np.ceil(problem.rsplit / self.blocks["x"])
        self.programs = self.counts["x"] * self.counts["y"] * self.counts["z"]
        if problem.r_in_grid:
            self.programs, self.steps = self.programs * self.steps, np.ones(len(configs))
        self.elements = self.blocks["x"] * self.blocks["y"] * self.blocks["z"] * self.blocks["r"]
        self.warps = np.where(configs.num_warps > 0, configs.num_warps, _WARPS_OF_THE_DEFAULT).astype(float)
        self.threads = self.warps * gpu.wave_size
        self.per_thread = np.maximum(self.elements / self.threads, 1)
        self.along = {name: count for name, count in accesses_along(problem).items() if count}
        self.accesses = max(problem.accesses, sum(self.along.values()))

    def registers_wanted(self) -> Floats:
        """A thread's registers. Values are widened to fp32, and few of a kernel's tensors are live at once."""
        live = min(self.accesses, self.constants.live_tensors) * self.constants.live_share
        prefetched = self._prefetched_bytes() / (4 * self.threads) if self.gpu.is_amd else 0
        return self.constants.base_registers + self.per_thread * (1 + live) + prefetched

    def register_budget(self) -> Floats:
        """The registers that a thread may have, with room for its block and for `waves_per_eu` waves."""
        threads = np.maximum(self.threads, self.configs.waves_per_eu * 4 * self.gpu.wave_size)
        return np.minimum(self.gpu.regfile_kib_per_cu * 256 / threads, self.gpu.max_regs_per_thread)

    def shared_bytes(self) -> Floats:
        """A block's shared memory: warps meet there to reduce, and a tile goes through it to change its layout."""
        if self.problem.op != "pointwise":
            to_reduce = np.minimum(self.blocks["x"] * self.warps, self.elements) * 4 * (self.warps > 1)
            return to_reduce + (0 if self.gpu.is_amd else self._prefetched_bytes())
        return np.minimum(self.elements * self.problem.element_bytes, 32 * 1024) * (len(self.along) > 1)

    def _prefetched_bytes(self) -> Floats:
        """Each further stage of a pipelined loop holds one step's loads: in registers on AMD, else in shared memory.

        One access is taken to be a store.
        """
        loads = max(self.problem.along_r - 1, 1)
        return (self.configs.loop_stages - 1) * loads * self.elements * self.problem.element_bytes

    def resident_blocks(self, registers: Floats, shared_bytes: Floats) -> Floats:
        """How many blocks a CU holds at once."""
        gpu = self.gpu
        by_registers = gpu.regfile_kib_per_cu * 256 / (np.maximum(registers, 1) * self.threads)
        by_shared = gpu.shared_bytes_per_cu / np.maximum(shared_bytes, 1)
        fitting = np.minimum(np.minimum(by_registers, by_shared), gpu.max_waves_per_cu / self.warps)
        return np.clip(np.floor(fitting), 1, gpu.max_blocks_per_cu or gpu.max_waves_per_cu)
