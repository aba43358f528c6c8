"""Which flex attention configs can run on a shape, and what Inductor does to its own.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import Rules
from autotune_configs.targets import MAX_THREADS, wave_size
from tuner.families.amd_knobs import AMD_DEFAULTS, ignores_kpack, instruction_k
from tuner.families.flex.shared_memory import flex_shared_bytes, overflows_tensor_memory
from tuner.families.flex.tiles import (
    FLEX_BLOCKS,
    FLEX_DECODE,
    FLEX_OPS,
    LEAST_FLEX_TILE,
    FlexLoop,
    decode_rows,
    flex_loops,
    why_tiles_are_wrong,
)

FLEX_DTYPES = ("fp16", "bf16", "fp32", "tf32")


def flex_traits(
    dtype: str,
    q_len: int,
    qk_dim: int,
    kv_len: int | None = None,
    v_dim: int | None = None,
    batch: int = 1,
    q_heads: int = 1,
    kv_heads: int | None = None,
    mask_block: int = 128,
) -> Traits:
    kv_heads = kv_heads or q_heads
    return {
        "dtype": dtype,
        "qk_dim": qk_dim,
        "v_dim": v_dim or qk_dim,
        "mask_block": mask_block,
        "group": max(q_heads // kv_heads, 1),
        "q_len": q_len,
        "kv_len": kv_len or q_len,
        "batch": batch,
        "q_heads": q_heads,
        "kv_heads": kv_heads,
    }


class FlexRules(Rules):
    OPS = FLEX_OPS

    def traits(self, op: str, dtype: str, **shape: Any) -> Traits:
        if dtype not in FLEX_DTYPES:
            raise ValueError(f"unknown dtype {dtype!r}; choose from {', '.join(FLEX_DTYPES)}")
        return flex_traits(dtype, **shape)

    def clamp(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
        """Tiles stay as they are: one that does not divide the mask's block is left out, as nobody timed a smaller."""
        fitted = {name: value for name, value in knobs.items() if name not in AMD_DEFAULTS}
        if op == FLEX_DECODE and (rows := fitted.pop("block_m", 0)):
            rows = max(rows, traits["group"], LEAST_FLEX_TILE)  # a program holds a query of each head
            fitted |= {"block_m": rows} if rows < decode_rows(traits) else {}
        if arch.startswith("gfx") and knobs.get("waves_per_eu"):
            fitted["waves_per_eu"] = knobs["waves_per_eu"]
        if arch.startswith("gfx9"):
            fitted |= _flex_mfma_knobs(arch, knobs, flex_loops(op, fitted, traits), traits)
        return fitted

    def fits(self, arch: str, op: str, knobs: Knobs, traits: Traits, shared_bytes: float) -> bool:
        if why_tiles_are_wrong(op, knobs, traits["mask_block"]) or knobs["num_warps"] * wave_size(arch) > MAX_THREADS:
            return False
        has_room = flex_shared_bytes(arch, op, knobs, traits) <= shared_bytes
        return has_room and not overflows_tensor_memory(arch, op, knobs, traits)

    def stock_list_of(self, op: str) -> None:
        """Inductor adds a default to its list, which it chooses by the arch, the dtype and the head size."""
        return None

    def as_inductor_lists(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs | None:
        """Its AMD knobs never reach the compiler, and only decode shrinks a tile of the list."""
        listed = {name: value for name, value in knobs.items() if name not in AMD_DEFAULTS}
        if op == FLEX_DECODE:
            listed = shrunk_to_mask(op, listed, traits["mask_block"])
        return None if why_tiles_are_wrong(op, listed, traits["mask_block"]) else listed


def shrunk_to_mask(op: str, knobs: Knobs, mask_block: int) -> Knobs:
    """As Inductor fits a lone default to the mask's block."""
    return knobs | {name: min(knobs[name], mask_block) for name in FLEX_BLOCKS[op]}


def _flex_mfma_knobs(arch: str, asked: Knobs, loops: list[FlexLoop], traits: Traits) -> Knobs:
    """`matrix_instr_nonkdim` and `kpack` as asked for, lowered until the instructions fit every product."""
    fitted = {}
    narrowest = min(traits["qk_dim"], traits["v_dim"], *map(min, loops))
    side = 32 if narrowest >= 32 and asked.get("matrix_instr_nonkdim") != 16 else 16
    if asked.get("matrix_instr_nonkdim"):
        fitted["matrix_instr_nonkdim"] = side
    dtype = "fp32" if traits["dtype"] == "tf32" else traits["dtype"]
    kpack = min(asked.get("kpack", 1), 2, narrowest // instruction_k(arch, dtype, side))
    if kpack > 1 and not ignores_kpack(arch):
        fitted["kpack"] = kpack
    return fitted
