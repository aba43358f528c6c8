"""How a pointwise or reduction config is fitted to a kernel.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

import math
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import Rules
from autotune_configs.targets import MAX_THREADS, next_power_of_two, wave_size

LOOP_OPS = ("pointwise", "reduction", "persistent_reduction")


def loop_traits(
    x: int, y: int = 1, z: int = 1, r: int = 1, hint: str = "", atomic: bool = False, accesses: int = 0
) -> Traits:
    """The traits of a kernel. Sizes are rounded up to a power of two, as in the size hints that Inductor goes by."""
    hints = {name: next_power_of_two(size) for name, size in {"x": x, "y": y, "z": z, "r": r}.items()}
    return {**hints, "dims": 1 + (y > 1) + (z > 1), "hint": hint, "atomic": atomic, "accesses": accesses}


def tiled_axes(op: str, traits: Traits) -> str:
    """The letters of the axes that a kernel has a block for. A persistent reduction holds its whole row."""
    return "xyz"[: traits["dims"]] + ("r" if op == "reduction" else "")


def largest_block(arch: str, axis: str) -> int:
    """Inductor's limit for a block along x, y, z, r or r1."""
    return {"x": 8192 if arch.startswith("gfx") else 4096, "y": 1024, "z": 1024, "r": 65536, "r1": 32768}[axis]


class LoopRules(Rules):
    OPS = LOOP_OPS

    def traits(self, op: str, dtype: str, **shape: Any) -> Traits:
        return loop_traits(**shape)

    def clamp(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
        axes = "xyzr" if op == "reduction" else "xyz"
        fitted = {f"{axis}block": min(knobs[f"{axis}block"], traits[axis]) for axis in axes if f"{axis}block" in knobs}
        fitted["num_warps"] = knobs.get("num_warps") or _default_warps(arch, math.prod(fitted.values()))
        others = ["num_stages", "r1block", "loop_stages"]
        if arch.startswith("gfx"):
            others.append("waves_per_eu")
        return fitted | {name: knobs[name] for name in others if name in knobs}

    def fits(self, arch: str, op: str, knobs: Knobs, traits: Traits, shared_bytes: float) -> bool:
        blocks = {name[0]: size for name, size in knobs.items() if name[1:] == "block"}
        if blocks.keys() != set(tiled_axes(op, traits)):
            return False
        if any(block > largest_block(arch, axis) for axis, block in blocks.items()):
            return False
        threads = knobs["num_warps"] * wave_size(arch)
        elements = math.prod(blocks.values()) * (
            traits["r"] if op == "persistent_reduction" else knobs.get("r1block", 1)
        )
        return threads <= MAX_THREADS and elements <= 2**20 and _grid_launches(arch, blocks, threads, traits)

    def stock_list_of(self, op: str) -> None:
        return None


def _grid_launches(arch: str, blocks: Knobs, threads: int, traits: Traits) -> bool:
    if traits["dims"] == 3 and max(traits[axis] // blocks[axis] for axis in "yz") >= 2**16:
        return False
    programs = traits["x"] // blocks["x"]
    return programs * threads < 2**32 if arch.startswith("gfx") else programs < 2**31


def _default_warps(arch: str, elements: int) -> int:
    """Inductor's own rule for a pointwise config that names no warps."""
    least = 4 if elements >= 128 and not arch.startswith("gfx") else 1
    return max(least, min(elements // 256, 256 // wave_size(arch)))
