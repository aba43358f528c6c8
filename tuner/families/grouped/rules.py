"""What the table knows of a grouped matmul: its traits, its pin's key, and whether a config can run.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import Rules
from autotune_configs.targets import MAX_THREADS, wave_size
from tuner.families.gemm.rules import GemmRules, gemm_traits
from tuner.families.grouped.shared_memory import grouped_shared_bytes

GROUPED_MM = "grouped_mm"
GROUPED_DTYPES = ("bf16", "fp8")

_LARGER_THAN_ANY_TILE = 1 << 20


def grouped_traits(
    dtype: str,
    groups: int,
    m: int,
    n: int,
    k: int,
    operands: str = "2d3d",
    layout: str = "nt",
    fast_accum: bool = False,
) -> Traits:
    kind = {"dtype": dtype, "operands": operands, "layout": layout, "fast_accum": fast_accum}
    return kind | {"groups": groups, "m": m, "n": n, "k": k}


def grouped_key(traits: Traits) -> str:
    """What a pin is found by, such as `grouped_mm 4096x1024x512 in 8 groups bf16 2d3d nt`. Stored pins depend on it."""
    key = "{op} {m}x{n}x{k} in {groups} groups {dtype} {operands} {layout}".format(op=GROUPED_MM, **traits)
    return f"{key} fast_accum" if traits["fast_accum"] else key


class GroupedRules(Rules):
    OPS = (GROUPED_MM,)

    def traits(self, op: str, dtype: str, **shape: Any) -> Traits:
        if dtype not in GROUPED_DTYPES:
            raise ValueError(f"unknown dtype {dtype!r}; choose from {', '.join(GROUPED_DTYPES)}")
        return grouped_traits(dtype, **shape)

    def clamp(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
        """Only make the config legal for the arch and dtype.

        Inductor shrinks neither the tiles nor the warps of this template. If we did, one of its own configs that
        entered a set would not be the kernel that was timed.
        """
        roomy = gemm_traits(traits["dtype"], _LARGER_THAN_ANY_TILE, _LARGER_THAN_ANY_TILE, _LARGER_THAN_ANY_TILE)
        return GemmRules().clamp(arch, "mm", knobs, roomy) | {"num_warps": knobs["num_warps"]}

    def fits(self, arch: str, op: str, knobs: Knobs, traits: Traits, shared_bytes: float) -> bool:
        threads = knobs["num_warps"] * wave_size(arch)
        return threads <= MAX_THREADS and grouped_shared_bytes(arch, knobs, traits) <= shared_bytes

    def pinned(self, arch: str, knobs: Knobs, traits: Traits, shared_bytes: float) -> Knobs | None:
        """A pin's config as it is compiled. None if it is sure to fail."""
        fitted = self.clamp(arch, GROUPED_MM, knobs, traits)
        return fitted if self.fits(arch, GROUPED_MM, fitted, traits, shared_bytes) else None

    def stock_list_of(self, op: str) -> None:
        """Inductor prunes its list by the groups' size and by the GPU's shared memory."""
        return None
