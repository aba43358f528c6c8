"""What the model of pointwise and reduction kernels knows beyond the vendor's figures. `versions/` has the values."""

from dataclasses import dataclass
from typing import TypeAlias

from roofline.physics import Physics


@dataclass(frozen=True, kw_only=True)
class Constants:
    """Effective values for this model, not specifications. Every GPU has the same.

    To try many values at once, `make physics` passes a column of them for a number, so formulas must broadcast.
    """

    launch_us: float
    stream_efficiency: float  # the share of the peak memory rate, where no achieved rate is published
    part_line_cost: float  # of the unused bytes of a cache line: neighbouring blocks find many of them in L2
    cu_bytes_per_cycle: float  # that one CU can load or store
    latency_cycles: float  # of one step's loads
    dispatch_cycles: float  # of a CU, for each block that it starts
    tail_share: float  # of a block's life, for which the GPU is filling up or running empty

    # Instructions of one thread
    block_instructions: float  # once for each block
    element_instructions: float  # for each element of each tensor
    access_instructions: float  # for each load or store
    shuffle_instructions: float  # for each halving of the lanes that share a row
    exchange_instructions: float  # for each further warp that shares it
    cycles_per_instruction: float  # a thread's instructions wait for each other

    # Registers of one thread
    base_registers: float
    live_tensors: float  # the most of a kernel's tensors that hold registers
    live_share: float  # of those tensors' values, in registers at one time


LoopPhysics: TypeAlias = Physics[Constants]
