"""Version 2 of the GEMM physics: sm_80 and sm_90 as `make physics` fits them. The formulas are version 1's.

The fits see three quarters of the recorded shapes. A number that is not here is version 1's, and is marked there.
"""

from dataclasses import replace

from roofline.physics import Physics
from tuner.families.gemm.model.constants import GemmPhysics
from tuner.families.gemm.model.versions import v1

AMPERE = replace(
    v1.AMPERE,
    # Fitted on a100_inductor_mm.csv.gz and a100_full_grid.csv.gz
    fma_rate=0.983,
    fma_read_cost=1.43,
    fma_conflict_cost=4.31,
    transpose_cost=0.17,
    direct_write_cost=0.419,
    load_bytes_per_cycle=94.2,
    wrapped_cost=0.239,
    loop_issues=41.6,
    direct_load_issues=29.7,
    staged_load_issues=11.9,
    mask_cost=0.294,
    overlap=5.51,
    pipeline_overlap=6.33,
    load_latency_cycles=515,
    miss_latency=0.569,
    exposed_latency=0.394,
    transfer_share=0.239,
    barrier_cycles=8.81,
    chain_cycles=0.0701,
    idle_simd_cost=0.953,
    direct_serial=0.0966,
    staged_serial=0.54,
    wave_hiding=0.37,
    start_cycles=111,
    warp_start_cycles=6.45,
    stage_start_cycles=1.56,
    fill_cost=0.924,
    store_bytes_per_cycle=26.3,
    narrow_store_cost=0.321,
    value_store_cycles=1.79,
    l2_bytes_per_cycle=41,
    part_line_cost=0.207,
    usable_cache=0.721,
    drift=0.0506,
    throttle=0.574,
    device_overlap=2.22,
    launch_us=7.23,
    spill_cost=2.44,
)

HOPPER = replace(
    AMPERE,
    instruction="wgmma",
    exposed_latency=1.25,  # assumed
    # Fitted on h100_inductor_mm.csv.gz
    transpose_cost=0.46,
    load_bytes_per_cycle=75.2,
    load_latency_cycles=646,
    barrier_cycles=14.7,
    l2_bytes_per_cycle=302,
    throttle=0.749,
    launch_us=5.26,
    legacy_mma_rate=0.335,
    group_read_cost=1.35,
    turn_cost=14.3,
    group_serial=0.00883,
)

# No times show that these fits suit sm_100 or sm_80's relatives, whose shipped sets follow from version 1.
_RELATIVES = dict.fromkeys(("sm_86", "sm_89", "sm_120"), v1.AMPERE)

ARCHS = v1.ARCHS | _RELATIVES | {"sm_80": AMPERE, "sm_90": HOPPER}

PHYSICS: GemmPhysics = Physics(2, ARCHS, v1.INPUTS)
