"""How each family of GPUs runs a GEMM.

The numbers are modelling assumptions, not vendors' specifications; docs/model.md says which data set them.
"""

from dataclasses import dataclass, replace
from typing import Literal

from roofline.gpus import Gpu


@dataclass(frozen=True)
class Arch:
    instruction: Literal["mma", "wgmma", "tcgen05", "mfma", "wmma"]
    async_copy: bool  # operands reach shared memory without passing through registers
    simds: int = 4  # to a CU, each with its own matrix unit
    shared_bytes_per_cycle: float = 128  # for one CU
    load_bytes_per_cycle: float = 64  # from L2 into one CU
    l2_bytes_per_cycle: float = 32  # for each CU, when all of them load
    llc_speedup: float = 1  # of the cache behind L2, over memory
    issue_cycles: float = 1  # for one instruction of one wave
    load_latency_cycles: float = 600
    barrier_cycles: float = 60
    transpose_cost: float = 0.5
    warp_hiding: float = 0.3
    launch_us: float = 4
    sustained: float = 0.8  # share of the peak matrix rate that power allows, where none is published


_AMPERE = Arch("mma", async_copy=True)
_HOPPER = replace(_AMPERE, instruction="wgmma")
_CDNA3 = Arch("mfma", async_copy=False, llc_speedup=2.5, issue_cycles=4, load_latency_cycles=900, sustained=0.52)
_RDNA = replace(_CDNA3, instruction="wmma", simds=2, issue_cycles=1, sustained=0.8)

ARCHS = {
    "sm_80": _AMPERE,
    "sm_90": _HOPPER,
    "sm_100": replace(_HOPPER, instruction="tcgen05"),
    "gfx90a": replace(_CDNA3, llc_speedup=1, sustained=0.8),
    "gfx942": _CDNA3,
    "gfx950": replace(_CDNA3, async_copy=True, shared_bytes_per_cycle=256),
    "gfx1100": _RDNA,
}


def arch_of(gpu: Gpu) -> Arch:
    """An arch without an entry runs like its nearest relative: sm_86, sm_89 and sm_120 use Ampere's instruction."""
    if not gpu.is_amd:
        return ARCHS.get(gpu.arch, ARCHS["sm_100" if gpu.arch.startswith(("sm_10", "sm_11")) else "sm_80"])
    return ARCHS.get(gpu.arch, ARCHS["gfx942" if gpu.wave_size == 64 else "gfx1100"])
