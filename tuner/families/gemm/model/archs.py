"""How each family of GPUs runs a GEMM.

The numbers are effective values for this model, not vendors' specifications. docs/model.md says which data set them.
"""

from dataclasses import dataclass, replace
from typing import Literal

from roofline.gpus import Gpu


@dataclass(frozen=True, kw_only=True)
class Arch:
    instruction: Literal["mma", "wgmma", "tcgen05", "mfma", "wmma"]
    async_copy: bool  # operands reach shared memory without passing through registers
    narrowest_pipelined_bytes: int = 4  # a narrower load waits for its data, whatever the stages
    simds: int = 4  # to a CU, each with its own matrix unit
    address_registers: float  # for each load of a thread in a K step

    shared_bytes_per_cycle: float = 128  # this and the next two are for one CU
    load_bytes_per_cycle: float
    store_bytes_per_cycle: float
    l2_bytes_per_cycle: float  # for each CU, when all of them load
    llc_speedup: float = 2.5  # of the cache behind L2, where there is one, over memory

    issue_cycles: float = 1  # for one instruction of one wave
    load_latency_cycles: float
    exposed_latency: float  # the wait of a step with no load in flight, in those latencies
    barrier_cycles: float
    start_cycles: float  # before a block's first load, and after its last store
    launch_us: float  # as a pair of events around one kernel sees it

    wrapped_cost: float  # of loading a row past the matrix's edge, against a real one
    transpose_cost: float  # extra, for reading an operand across K
    overlap: float  # how freely a CU's units work at once: 1 adds their times, and infinity takes the longest
    staged_serial: float  # share of moving an operand through registers that one wave cannot overlap
    wave_hiding: float  # how steeply more waves on a SIMD shrink that share
    throttle: float  # power drawn with the matrix units flat out at the peak clock, over the limit


_AMPERE = Arch(
    instruction="mma",
    async_copy=True,
    address_registers=2,
    load_bytes_per_cycle=128,
    store_bytes_per_cycle=48,
    l2_bytes_per_cycle=39,
    load_latency_cycles=470,
    exposed_latency=0.75,
    barrier_cycles=15,
    start_cycles=100,
    launch_us=7.4,
    wrapped_cost=0.2,
    transpose_cost=0.2,
    overlap=8,
    staged_serial=0.5,
    wave_hiding=0.27,
    throttle=0.3,
)
_HOPPER = replace(
    _AMPERE,
    instruction="wgmma",
    load_bytes_per_cycle=93,
    l2_bytes_per_cycle=64,
    load_latency_cycles=865,
    exposed_latency=1.25,
    barrier_cycles=68,
    launch_us=5.4,
    transpose_cost=0.5,
    staged_serial=0.2,
    throttle=1.15,
)
_CDNA3 = Arch(
    instruction="mfma",
    async_copy=False,
    address_registers=1,
    load_bytes_per_cycle=64,
    store_bytes_per_cycle=21.5,
    l2_bytes_per_cycle=49,
    issue_cycles=1.4,
    load_latency_cycles=350,
    exposed_latency=4,
    barrier_cycles=58,
    start_cycles=1740,
    launch_us=4,
    wrapped_cost=1,
    transpose_cost=0.5,
    overlap=5.25,
    staged_serial=1,
    wave_hiding=2.1,
    throttle=2,
)
_RDNA = replace(_CDNA3, instruction="wmma", narrowest_pipelined_bytes=1, simds=2, issue_cycles=1, throttle=0.7)

ARCHS = {
    "sm_80": _AMPERE,
    "sm_90": _HOPPER,
    "sm_100": replace(_HOPPER, instruction="tcgen05"),
    "gfx90a": replace(_CDNA3, l2_bytes_per_cycle=32, throttle=0.7),
    "gfx942": _CDNA3,
    "gfx950": replace(_CDNA3, async_copy=True, shared_bytes_per_cycle=256),
    "gfx1100": _RDNA,
}


def arch_of(gpu: Gpu) -> Arch:
    """An arch without an entry runs like its nearest relative: sm_86, sm_89 and sm_120 use Ampere's instruction."""
    if not gpu.is_amd:
        return ARCHS.get(gpu.arch, ARCHS["sm_100" if gpu.arch.startswith(("sm_10", "sm_11")) else "sm_80"])
    return ARCHS.get(gpu.arch, ARCHS["gfx942" if gpu.wave_size == 64 else "gfx1100"])
