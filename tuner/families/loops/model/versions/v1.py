"""Version 1 of the physics of loops. Released calibrations correct exactly these numbers, so none may change."""

from roofline.physics import Inputs, Physics
from tuner.families.loops.model.constants import Constants, LoopPhysics

CONSTANTS = Constants(
    # Assumed
    launch_us=4.0,
    stream_efficiency=0.85,
    part_line_cost=0.25,
    cu_bytes_per_cycle=64,
    access_instructions=6,
    base_registers=16,
    live_tensors=6,
    live_share=0.5,
    # Adjusted on 24 of the 42 kernels in recordings/h200_mm_and_loops.csv.gz. `make physics` lands on other values
    latency_cycles=360,
    dispatch_cycles=100,
    tail_share=1.0,
    block_instructions=20,
    element_instructions=2,
    shuffle_instructions=2.7,
    exchange_instructions=4,
    cycles_per_instruction=3,
)

_TERMS = ("filling the CUs", "latency", "instruction issue", "dispatch", "spills", "memory", "tail", "launch")

INPUTS = Inputs(
    knobs=("xblock", "yblock", "zblock", "rblock", "num_warps", "num_stages", "waves_per_eu"),
    terms=_TERMS,
    # The features also replace the four block knobs, by the blocks that the kernel really has.
    config_features=("warps", "per_thread", "steps", "waves", "resident", *_TERMS),
)

PHYSICS: LoopPhysics = Physics(1, CONSTANTS, INPUTS)
