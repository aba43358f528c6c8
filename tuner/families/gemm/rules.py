"""How a GEMM config is fitted to a shape, and what Inductor does to its own list.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

from collections.abc import Sequence
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import USUAL_TEMPLATE, Rules
from autotune_configs.targets import DTYPE_BYTES, MAX_THREADS, next_power_of_two, version_of, wave_size
from tuner.families.amd_knobs import AMD_DEFAULTS, ignores_kpack, instruction_k
from tuner.families.gemm.templates import (
    BLACKWELL,
    BLOCK_SCALINGS,
    BLOCKWISE,
    DECOMPOSE_K,
    OTHER_TEMPLATES,
    gemm_template_of,
    inductors_k_splits,
    is_offered_at_its_depth,
    least_blockwise_tile,
    nearest_k_split,
    why_template_cannot_serve,
)

GEMM_OPS = ("mm", "addmm", "bmm", "scaled_mm", "int_mm", "baddbmm")
BATCHED_OPS = ("bmm", "baddbmm")
BIASED_OPS = ("addmm", "baddbmm")
ASYNC_COPY_SINCE = (3, 8)  # the first Triton that copies straight into gfx950's shared memory, for a buffer more


def gemm_traits(dtype: str, m: int, n: int, k: int, layout: str = "nn", batch: int = 1, scaling: str = "") -> Traits:
    sizes = {"m": m, "n": n, "k": k}
    aligned = {f"{name}_aligned": size % 16 == 0 for name, size in sizes.items()}
    traits = {"dtype": dtype, "layout": layout, **sizes, "mn": m * n, "batch": batch, **aligned}
    if dtype == "fp8":
        traits["block_scales"] = scaling if scaling in BLOCK_SCALINGS else ""
    return traits


def gemm_key(op: str, traits: Traits, bias: str = "", scaling: str = "") -> str:
    """What a GEMM's pin is found by, such as `addmm 512x4096x1024 bf16 nt broadcast`. Stored pins depend on it."""
    sizes = [traits["batch"]] * (op in BATCHED_OPS) + [traits[name] for name in "mnk"]
    words = [op, "x".join(map(str, sizes)), traits["dtype"], traits["layout"], bias, scaling]
    return " ".join(filter(None, words))


def bias_kind(sizes: Sequence[Any], strides: Sequence[Any], dimensions: int) -> str:
    """A bias as a pin's key names it, for an output of so many dimensions. baddbmm's may come unexpanded."""
    is_repeated = 0 in strides[:1] if dimensions == 2 else 0 in strides or 1 in sizes
    return "full" if len(strides) == dimensions and not is_repeated else "broadcast"


class GemmRules(Rules):
    OPS = GEMM_OPS
    TEMPLATES = OTHER_TEMPLATES

    def traits(self, op: str, dtype: str, **shape: Any) -> Traits:
        if dtype not in DTYPE_BYTES:
            raise ValueError(f"unknown dtype {dtype!r}; choose from {', '.join(DTYPE_BYTES)}")
        return gemm_traits(dtype, **shape)

    def clamp(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
        template = gemm_template_of(knobs)
        if template == DECOMPOSE_K:
            return {"k_split": nearest_k_split(knobs["k_split"], traits)}
        fitted = {name: value for name, value in knobs.items() if name not in AMD_DEFAULTS}
        for size in "mnk":
            least = 32 if size == "k" and DTYPE_BYTES[traits["dtype"]] == 1 else 16
            fitted[f"block_{size}"] = max(min(knobs[f"block_{size}"], next_power_of_two(traits[size])), least)
        fitted["num_warps"] = min(knobs["num_warps"], fitted["block_m"] * fitted["block_n"] // 256)
        if template == BLACKWELL:
            fitted["persistent"] = 1
        elif template == BLOCKWISE:
            fitted.pop("persistent", None)
        if arch.startswith("gfx") and knobs.get("waves_per_eu"):
            fitted["waves_per_eu"] = knobs["waves_per_eu"]
        if arch.startswith("gfx9"):
            fitted |= _mfma_knobs(arch, traits["dtype"], knobs, fitted)
        return fitted

    def fits(self, arch: str, op: str, knobs: Knobs, traits: Traits, shared_bytes: float) -> bool:
        template = gemm_template_of(knobs)
        if not self.takes(arch, op, template, traits):
            return False
        if template == DECOMPOSE_K:
            return True
        if template == BLOCKWISE and reads_wrong_scales(knobs, traits):
            return False
        threads = knobs["num_warps"] * wave_size(arch)
        return threads <= MAX_THREADS and _least_shared_bytes(arch, knobs, traits) <= shared_bytes

    def template_of(self, knobs: Knobs) -> str:
        return gemm_template_of(knobs)

    def takes(self, arch: str, op: str, template: str, traits: Traits) -> bool:
        """The usual template counts at any depth, since a pin can still ask for it."""
        if why_template_cannot_serve(template, arch, op, traits):
            return False
        return template == USUAL_TEMPLATE or is_offered_at_its_depth(template, arch, op, traits)

    def stock_list_of(self, op: str) -> str:
        return "mm" if op in ("addmm", *BATCHED_OPS) else op

    def with_other_templates(self, arch: str, op: str, usual: list[Knobs], traits: Traits) -> list[Knobs]:
        if arch.startswith("gfx") or not self.takes(arch, op, DECOMPOSE_K, traits):
            return usual
        splits = [{"k_split": split} for split in inductors_k_splits(traits)]
        return [*usual, *splits] if is_offered_at_its_depth(USUAL_TEMPLATE, arch, op, traits) else splits

    def as_inductor_lists(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs | None:
        """What Inductor compiles for an entry of its own list.

        On ROCm every entry gets two stages, and its AMD knobs never reach the compiler.
        """
        if traits.get("block_scales"):
            return None
        if op == "scaled_mm":
            least_block_k = 128 if arch.startswith(("gfx95", "gfx1")) else 32
            if knobs["block_k"] < least_block_k or traits["k"] <= 16:
                return None
        stages = {"num_stages": 2} if arch.startswith("gfx") else {}
        return self.clamp(arch, op, knobs | AMD_DEFAULTS | stages, traits)


def reads_wrong_scales(knobs: Knobs, traits: Traits) -> bool:
    """Whether a tile of the block-wise template is smaller than a scale's block, along a size that has several."""
    least_tile = least_blockwise_tile(traits["block_scales"])
    return any(knobs[f"block_{size}"] < min(least, traits[size]) for size, least in zip("mnk", least_tile, strict=True))


def _mfma_knobs(arch: str, dtype: str, asked: Knobs, tile: Knobs) -> Knobs:
    """`matrix_instr_nonkdim` and `kpack` as asked for, lowered until the instructions fit the clamped tile."""
    fitted = {}
    side = min(asked.get("matrix_instr_nonkdim") or 32, tile["block_m"], tile["block_n"])
    if asked.get("matrix_instr_nonkdim"):
        fitted["matrix_instr_nonkdim"] = side
    kpack = min(asked.get("kpack", 1), tile["block_k"] // instruction_k(arch, dtype, side))
    if kpack > 1 and not ignores_kpack(arch):
        fitted["kpack"] = kpack
    return fitted


def _least_shared_bytes(arch: str, knobs: Knobs, traits: Traits) -> int:
    """A lower bound on the shared memory of a config: the buffers of its K loop, without their padding."""
    element_bytes, stages = DTYPE_BYTES[traits["dtype"]], knobs["num_stages"]
    is_staged = stages > 1 and traits["k"] > knobs["block_k"]
    may_use_registers = knobs.get("block_scaled") or (knobs.get("persistent") and traits["dtype"] == "tf32")
    in_groups = _uses_warp_groups(arch, knobs, traits["dtype"]) and not may_use_registers
    tiles, pipelined = [], []
    for size, along_k in (("m", traits["layout"][0] == "n"), ("n", traits["layout"][1] == "t")):
        tile_bytes = knobs[f"block_{size}"] * knobs["block_k"] * element_bytes
        along_k = along_k or traits[size] == 1
        is_turned = arch == "sm_90" and in_groups and not along_k and element_bytes == 1
        has_aligned_words = traits["k" if along_k else size] * element_bytes % 4 == 0 and not is_turned
        has_a_word_each = element_bytes == 4 or tile_bytes >= 4 * knobs["num_warps"] * wave_size(arch)
        tiles.append(tile_bytes)
        pipelined.append(is_staged and has_aligned_words and has_a_word_each)
    if (arch.startswith("gfx") or gemm_template_of(knobs) != USUAL_TEMPLATE) and not any(pipelined):
        return max(tiles)
    if arch == "gfx950" and "triton" in traits and _copies_asynchronously(traits["triton"]):
        return stages * sum(tiles)
    waiting = 2 if in_groups and is_staged and arch != "sm_90" else 1
    buffers = [stages - 1 + in_groups if is_pipelined else waiting for is_pipelined in pipelined]
    return buffers[0] * tiles[0] + buffers[1] * tiles[1]


def _copies_asynchronously(triton: str | None) -> bool:
    version = version_of(triton)
    return version is None or version >= ASYNC_COPY_SINCE


def _uses_warp_groups(arch: str, knobs: Knobs, dtype: str) -> bool:
    """Hopper's and Blackwell's own instructions read their operands in place, which takes a buffer more."""
    most_warps = 32 if arch == "sm_90" else 8 if arch.startswith(("sm_10", "sm_11")) else 0
    return dtype != "fp32" and knobs["block_m"] >= 64 and 4 <= knobs["num_warps"] <= most_warps
