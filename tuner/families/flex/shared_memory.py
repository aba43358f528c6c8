"""The shared memory that Triton 3.8 gives a flex attention kernel, worked out from what it was seen to allocate.

`tools/flex/fit.py` checks this against the compiler. The generated table carries this file.
"""

from typing import NamedTuple

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.targets import DTYPE_BYTES, TENSOR_MEMORY_COLUMNS, next_power_of_two
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_DECODE, FlexLoop, flex_loops


class _FlexTiles(NamedTuple):
    """The bytes of one loop's tiles. A head size counts as the next power of two."""

    held_qk: int  # of the rows that a program holds: Q, or in the first loop of the backward, K
    held_v: int  # of those that only the backward holds: the output's gradient, or V
    step_qk: int  # of the rows that each step loads
    step_v: int
    scores: int  # which pass through shared memory where the two products divide them differently among the warps

    @property
    def step(self) -> int:
        return self.step_qk + self.step_v


def flex_shared_bytes(arch: str, op: str, knobs: Knobs, traits: Traits) -> int:
    """A program runs only one of the backward's two loops, so they share their memory."""
    needed = []
    for number, loop in enumerate(flex_loops(op, knobs, traits)):
        tiles = _flex_tiles(loop, traits)
        if arch.startswith("gfx"):
            needed.append(_amd_loop_bytes(arch, op, knobs, traits, loop, tiles, is_for_keys=number == 0))
        elif op == FLEX_BACKWARD:
            needed.append(_nvidia_backward_bytes(arch, knobs, traits, loop, tiles, is_for_keys=number == 0))
        else:
            needed.append(_nvidia_forward_bytes(arch, knobs, traits, loop, tiles))
    return max(needed)


def overflows_tensor_memory(arch: str, op: str, knobs: Knobs, traits: Traits) -> bool:
    """Blackwell keeps the gradients of K and V, and a step's scores and their gradients, in a memory of their own."""
    if op != FLEX_BACKWARD or not arch.startswith("sm_10"):
        return False
    loop = flex_loops(op, knobs, traits)[0]
    columns = sum(_rounded_dims(traits)) + 2.5 * loop.step
    return loop.held == 128 and uses_warp_groups(arch, knobs, traits, loop) and columns > TENSOR_MEMORY_COLUMNS


def uses_warp_groups(arch: str, knobs: Knobs, traits: Traits, loop: FlexLoop) -> bool:
    """Whether the products use Hopper's or Blackwell's large instructions, which read shared memory themselves."""
    has_them = arch == "sm_90" or arch.startswith("sm_10")
    return has_them and traits["dtype"] != "fp32" and loop.held >= 64 and knobs["num_warps"] >= 4


def _rounded_dims(traits: Traits) -> tuple[int, int]:
    return next_power_of_two(traits["qk_dim"]), next_power_of_two(traits["v_dim"])


def _flex_tiles(loop: FlexLoop, traits: Traits) -> _FlexTiles:
    qk_dim, v_dim = _rounded_dims(traits)
    elements = (loop.held * qk_dim, loop.held * v_dim, loop.step * qk_dim, loop.step * v_dim, loop.held * loop.step)
    return _FlexTiles(*(count * DTYPE_BYTES[traits["dtype"]] for count in elements))


def _nvidia_forward_bytes(arch: str, knobs: Knobs, traits: Traits, loop: FlexLoop, tiles: _FlexTiles) -> int:
    stages = knobs["num_stages"]
    if uses_warp_groups(arch, knobs, traits, loop):
        return tiles.held_qk + (stages * tiles.step if stages > 1 else max(tiles.step_qk, tiles.step_v))
    keeps_scores_in_registers = traits["dtype"] != "fp32" and loop.held >= max(loop.step, _rounded_dims(traits)[1])
    scores = 0 if keeps_scores_in_registers else tiles.scores
    return tiles.held_qk + ((stages - 1) * tiles.step or tiles.step_v) + scores


def _nvidia_backward_bytes(
    arch: str, knobs: Knobs, traits: Traits, loop: FlexLoop, tiles: _FlexTiles, is_for_keys: bool
) -> int:
    stages, dtype = knobs["num_stages"], traits["dtype"]
    held = tiles.held_qk + tiles.held_v
    held += 8 * loop.step * (stages - 1) if is_for_keys else 0  # each query's logsumexp and delta
    if dtype == "fp32":
        return held + max(stages - 1, 1) * tiles.step + (tiles.scores if stages > 1 or is_for_keys else 0)
    if not uses_warp_groups(arch, knobs, traits, loop):
        # The tile that is needed in two layouts is not pipelined, and is converted a few KiB at a time.
        is_wide = knobs["num_warps"] >= 8 or _rounded_dims(traits)[0] >= 256
        conversion = 8192 if dtype == "tf32" else 4096 if is_wide else 2048
        pipelined = 0 if dtype == "tf32" and is_for_keys else (stages - 1) * tiles.step_v
        return held + pipelined + tiles.step_qk + conversion
    if dtype == "tf32":  # whose instructions cannot transpose
        return held + 2 * tiles.step_qk + (stages * tiles.step_v if stages > 1 else 0)
    spare = tiles.step if is_for_keys else tiles.step_qk
    return held + stages * tiles.step + (spare if arch != "sm_90" and stages > 1 else 0)


def _amd_loop_bytes(
    arch: str, op: str, knobs: Knobs, traits: Traits, loop: FlexLoop, tiles: _FlexTiles, is_for_keys: bool
) -> int:
    """The held rows only pass through LDS on their way to registers, so the loop reuses their space."""
    is_backward, is_wide = op == FLEX_BACKWARD, DTYPE_BYTES[traits["dtype"]] == 4
    outside_loop = max(tiles.held_qk, tiles.held_v if is_backward else 0)
    if op == FLEX_DECODE and not arch.startswith("gfx12"):  # its partial sums leave the same way, in fp32
        outside_loop = max(outside_loop, tiles.held_v * (1 if is_wide else 2))
    is_rdna = not arch.startswith("gfx9")
    if knobs["num_stages"] == 1:
        converts_keys = is_backward or (is_rdna and is_wide)
        return max(outside_loop, tiles.step_v, tiles.step_qk if converts_keys else 0, tiles.scores if is_wide else 0)
    buffers = (knobs["num_stages"] - 1) * tiles.step
    if arch == "gfx950":  # it copies straight into LDS, which takes a buffer more, and pads 16-bit rows
        buffers += tiles.step_v if is_backward and not is_wide else tiles.step
        buffers += 0 if is_wide else buffers // 64
    if is_rdna and is_backward and is_for_keys:
        buffers += 4 * loop.step  # each query's logsumexp
    if is_rdna:
        converts_scores = not is_wide and loop.held > 16 and _divides_keys_among_warps(arch, knobs, loop)
    elif is_wide:
        converts_scores = not (is_backward and is_for_keys) or arch == "gfx950"
    else:
        converts_scores = not is_backward and _divides_keys_among_warps(arch, knobs, loop) and traits["v_dim"] <= 128
    return max(outside_loop, buffers + (tiles.scores if converts_scores else 0))


def _divides_keys_among_warps(arch: str, knobs: Knobs, loop: FlexLoop) -> bool:
    """Warps take different queries, until there is less than one instruction's worth for each."""
    side = knobs.get("matrix_instr_nonkdim") or (32 if min(loop) >= 32 and arch.startswith("gfx9") else 16)
    return knobs["num_warps"] * side > loop.held and loop.step > side
