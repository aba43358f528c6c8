"""Finding the constants that a GPU runs by."""

from roofline.gpus import Gpu
from tuner.families.gemm.model.constants import Arch, GemmPhysics
from tuner.families.gemm.model.versions import PHYSICS


def arch_of(gpu: Gpu, physics: GemmPhysics | None = None) -> Arch:
    """The GPU's constants in `physics`, or without it in the current version."""
    archs = (physics or PHYSICS[-1]).constants
    return archs[gpu.arch if gpu.arch in archs else _nearest_relative(gpu)]


def _nearest_relative(gpu: Gpu) -> str:
    """The arch that stands in for one without constants: sm_86, sm_89 and sm_120 use sm_80's matrix instruction."""
    if gpu.is_amd:
        return "gfx942" if gpu.wave_size == 64 else "gfx1100"
    return "sm_100" if gpu.arch.startswith(("sm_10", "sm_11")) else "sm_80"
