"""Version 1 of the GEMM physics. Released calibrations correct exactly these numbers, so none may change.

"Fitted" means by least squares, on the recordings that docs/model.md lists. The script of that fit is not in the
repository, and `make physics` lands on other values.
"""

from dataclasses import replace

from roofline.physics import Inputs, Physics
from tuner.families.gemm.model.constants import Arch, GemmPhysics

AMPERE = Arch(
    # Facts of the hardware and of Triton
    instruction="mma",
    async_copy=True,
    narrowest_pipelined_bytes=4,
    simds=4,
    shared_bytes_per_cycle=128,
    # Assumed. The registers were checked against compiled kernels, by tools/perf/resources.py
    base_registers=22,
    address_registers=2,
    fma_fragments=2.6,
    fma_depth=0.275,
    partial_sums=0.85,
    read_ahead=0.5,
    narrow_read_cost=0.1,
    issue_cycles=1,
    copy_cycles=4,
    llc_speedup=2.5,
    stream_efficiency=0.85,
    shared_energy_flops=5,
    l2_energy_flops=25,
    miss_energy_flops=75,
    # Fitted on the MI300X, the only GPU with times that it matters for
    wide_mfma_cost=0.11,
    # Fitted on the A100 and H100
    fma_rate=0.95,
    legacy_mma_rate=0.6,
    group_read_cost=0.5,
    fma_read_cost=1.5,
    fma_conflict_cost=3.9,
    transpose_cost=0.2,
    direct_write_cost=0.47,
    turn_cost=14,
    load_bytes_per_cycle=128,
    wrapped_cost=0.2,
    loop_issues=58,
    direct_load_issues=22,
    staged_load_issues=2,
    mask_cost=0.35,
    spill_cost=3.8,
    overlap=8,
    pipeline_overlap=7,
    load_latency_cycles=470,
    miss_latency=0.24,
    exposed_latency=0.75,
    transfer_share=0.54,
    barrier_cycles=15,
    chain_cycles=0.08,
    idle_simd_cost=1.2,
    direct_serial=0.14,
    group_serial=0.04,
    staged_serial=0.5,
    wave_hiding=0.27,
    start_cycles=100,
    warp_start_cycles=8,
    stage_start_cycles=2.2,
    fill_cost=1.35,
    store_bytes_per_cycle=48,
    narrow_store_cost=0.9,
    value_store_cycles=3.4,
    l2_bytes_per_cycle=39,
    part_line_cost=0.31,
    usable_cache=0.84,
    drift=0.032,
    throttle=0.3,
    device_overlap=2,
    launch_us=7.4,
)
HOPPER = replace(
    AMPERE,
    # A fact
    instruction="wgmma",
    # Fitted on the H100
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
CDNA3 = replace(
    AMPERE,
    # Facts of the hardware
    instruction="mfma",
    async_copy=False,
    # Assumed, as is all that it takes over from AMPERE
    address_registers=1,
    load_bytes_per_cycle=64,
    exposed_latency=4,
    launch_us=4,
    wrapped_cost=1,
    transpose_cost=0.5,
    # Fitted on the MI300X
    store_bytes_per_cycle=21.5,
    l2_bytes_per_cycle=49,
    issue_cycles=1.4,
    load_latency_cycles=350,
    barrier_cycles=58,
    start_cycles=1740,
    overlap=5.25,
    staged_serial=1,
    wave_hiding=2.1,
    throttle=2,
)

# Where an arch differs from these three, the numbers are assumed.
ARCHS = {
    "sm_80": AMPERE,
    "sm_90": HOPPER,
    "sm_100": replace(HOPPER, instruction="tcgen05"),
    "gfx90a": replace(CDNA3, l2_bytes_per_cycle=32, throttle=0.7),
    "gfx942": CDNA3,
    "gfx950": replace(CDNA3, async_copy=True, shared_bytes_per_cycle=256),
    "gfx1100": replace(CDNA3, instruction="wmma", narrowest_pipelined_bytes=1, simds=2, issue_cycles=1, throttle=0.7),
}

INPUTS = Inputs(
    knobs=(
        "block_m",
        "block_n",
        "block_k",
        "num_stages",
        "num_warps",
        "group_m",
        "waves_per_eu",
        "matrix_instr_nonkdim",
        "kpack",
    ),
    terms=(
        "matrix",
        "shared memory",
        "loads",
        "instruction issue",
        "spills",
        "epilogue",
        "latency",
        "L2",
        "memory",
        "power",
        "launch",
    ),
    optional_terms=("last-level cache",),
    shape_features=(
        "m",
        "n",
        "k",
        "element bytes",
        "m alignment",
        "n alignment",
        "k alignment",
        "matrix units",
        "A along k",
        "B along k",
    ),
    config_features=(
        "steps",
        "tile rows",
        "tile columns",
        "waves",
        "blocks on a CU",
        "resident blocks",
        "accumulators",
        "A vector",
        "B vector",
        "pipelined",
        "two stages",
        "even k",
        "stages filled",
        "m filled",
        "n filled",
        "CUs filled",
        "last wave filled",
        "registers used",
        "shared memory used",
    ),
)

PHYSICS: GemmPhysics = Physics(1, ARCHS, INPUTS)
