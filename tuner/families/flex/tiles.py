"""The three flex attention kernels, and how each one tiles its work.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

import math
from typing import NamedTuple

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.targets import next_power_of_two

FLEX_FORWARD, FLEX_BACKWARD, FLEX_DECODE = "flex_attention", "flex_attention_backward", "flex_decoding"
FLEX_OPS = (FLEX_FORWARD, FLEX_BACKWARD, FLEX_DECODE)
# In upper case, these are the templates' constants.
FLEX_BLOCKS = {
    FLEX_FORWARD: ("block_m", "block_n"),
    FLEX_BACKWARD: ("block_m1", "block_n1", "block_m2", "block_n2"),
    FLEX_DECODE: ("block_n",),
}
LEAST_FLEX_TILE = 16  # the smallest side of a `tl.dot`
LARGEST_FLEX_TILE = 128  # Inductor leaves out the bounds checks of a length that this divides
_NO_MASK_BLOCK = 1 << 20  # without a block mask, torch makes one of a single, huge block


class FlexLoop(NamedTuple):
    """One kind of program: it holds `held` rows, and walks along the other sequence `step` rows at a time."""

    held: int
    step: int


def flex_loops(op: str, knobs: Knobs, traits: Traits) -> list[FlexLoop]:
    """The backward has two kinds in one launch: first those for the gradients of K and V, then those for Q's."""
    if op == FLEX_BACKWARD:
        return [FlexLoop(knobs["block_n1"], knobs["block_m1"]), FlexLoop(knobs["block_m2"], knobs["block_n2"])]
    return [FlexLoop(knobs.get("block_m") or decode_rows(traits), knobs["block_n"])]


def decode_rows(traits: Traits) -> int:
    """Inductor gives a decode program every query of all the heads that share one KV head, however many they are."""
    return max(next_power_of_two(traits["q_len"] * traits["group"]), LEAST_FLEX_TILE)


def common_mask_block(q_block: int, kv_block: int) -> int:
    """What must be divided by a tile along either sequence."""
    sides = [LARGEST_FLEX_TILE if side >= _NO_MASK_BLOCK else side for side in (q_block, kv_block)]
    return math.gcd(*sides)


def why_tiles_are_wrong(op: str, knobs: Knobs, mask_block: int) -> str | None:
    for name in FLEX_BLOCKS[op]:
        if not LEAST_FLEX_TILE <= knobs[name] <= LARGEST_FLEX_TILE:
            return f"{name} is {knobs[name]}, and must be from {LEAST_FLEX_TILE} to {LARGEST_FLEX_TILE}"
        if mask_block % knobs[name]:
            return f"{name} is {knobs[name]}, which does not divide the mask's block of {mask_block}"
    if op == FLEX_BACKWARD:
        for step, held in (("block_m1", "block_n1"), ("block_n2", "block_m2")):
            if knobs[held] % knobs[step]:
                return f"{step} is {knobs[step]}, which does not divide {held}, {knobs[held]}"
    return None
