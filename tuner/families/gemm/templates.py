"""The templates that compete with the plain one for a GEMM, and the shapes that each takes.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

import math
from collections.abc import Sequence
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import USUAL_TEMPLATE
from autotune_configs.targets import DTYPE_BYTES, next_power_of_two

PERSISTENT_MM = "persistent"  # with TMA on NVIDIA, and without on ROCm
BLACKWELL = "blackwell"  # persistent and warp-specialised
BLOCKWISE = "blockwise"  # persistent, with scales applied in the K loop
DECOMPOSE_K = "decompose_k"  # the library's bmm over slices of K, then a sum
OTHER_TEMPLATES = (PERSISTENT_MM, BLACKWELL, BLOCKWISE, DECOMPOSE_K)

TEMPLATES_BY_UID = {
    "triton::mm": USUAL_TEMPLATE,
    "triton::bmm": USUAL_TEMPLATE,
    "triton::mm_persistent_tma": PERSISTENT_MM,
    "triton::mm_persistent": PERSISTENT_MM,
    "triton::scaled_mm_device_tma_epilogue_scaling": PERSISTENT_MM,
    "triton::blackwell_ws_persistent_device_tma": BLACKWELL,
    "triton::scaled_mm_device_tma_main_loop_scaling": BLOCKWISE,
    "decompose_k": DECOMPOSE_K,
}

# The blocks of A that share a scale, then B's.
BLOCK_SCALINGS = ("1x128_128x128", "1x128_1x128", "128x128_1x128")
SCALE_BLOCK = 128

SPLITS_FROM = 32  # K over the larger of M and N: Inductor's `decompose_k_threshold`
ONLY_SPLITS_FROM = 2 * SPLITS_FROM  # from here on, it offers no other template
MOST_SPLITS = 10  # Inductor's `num_decompose_k_splits` on CUDA; on ROCm it is 0
_LEAST_SLICE = 128  # of K
_TMA_ALIGNMENT_BYTES = 16
_LEAST_TMA_ROW_OF_BYTES = 32  # for a dtype of one byte


def gemm_template_of(knobs: Knobs) -> str:
    if knobs.get("k_split"):
        return DECOMPOSE_K
    if knobs.get("block_scaled"):
        return BLOCKWISE
    if knobs.get("epilogue_subtile"):
        return BLACKWELL
    return PERSISTENT_MM if knobs.get("persistent") else USUAL_TEMPLATE


def template_knobs(template: str, subtile: int = 1) -> Knobs:
    """The knobs that name a template with a tile."""
    if template == BLACKWELL:
        return {"persistent": 1, "epilogue_subtile": subtile}
    return {PERSISTENT_MM: {"persistent": 1}, BLOCKWISE: {"block_scaled": 1}}.get(template, {})


def why_template_cannot_serve(template: str, arch: str, op: str, traits: Traits) -> str | None:
    """Why no setting makes Inductor use a template for a shape. None where one does."""
    if template == DECOMPOSE_K:
        return None if op == "mm" else "decompose-K is for mm alone"
    if bool(traits.get("block_scales")) != (template == BLOCKWISE):
        return "block-wise scales need the knob block_scaled, which is for nothing else"
    if template == USUAL_TEMPLATE:
        return None
    if op not in ("mm", "addmm", "scaled_mm"):
        return f"{op} has no persistent template"
    if arch.startswith("gfx") and template == PERSISTENT_MM:
        return "ROCm has no persistent template for scaled_mm" if op == "scaled_mm" else None
    if arch.startswith("gfx") or int(arch[3:]) < 90:
        return f"the {template} template needs TMA, which {arch} lacks"
    is_blackwell = arch.startswith("sm_10")
    if template == BLACKWELL and not is_blackwell:
        return "epilogue_subtile is for the template of sm_100 and sm_103"
    if template == PERSISTENT_MM and is_blackwell and op != "scaled_mm":
        return f"on {arch}, a persistent {op} is Blackwell's template, which needs an epilogue_subtile"
    return None if _suits_tma(traits) else f"TMA needs rows of a multiple of {_TMA_ALIGNMENT_BYTES} bytes"


def is_offered_at_its_depth(template: str, arch: str, op: str, traits: Traits) -> bool:
    """Whether K suits a template, at Inductor's default threshold. ROCm splits nothing by default."""
    depth = traits["k"] / max(traits["m"], traits["n"])
    if template == DECOMPOSE_K:
        return depth >= SPLITS_FROM and bool(k_splits(traits))
    return op != "mm" or depth < ONLY_SPLITS_FROM or arch.startswith("gfx")


def k_splits(traits: Traits) -> list[int]:
    """Every number of slices that decompose-K takes for a shape, the least first."""
    k = traits["k"]
    most = k // max(traits["m"], traits["n"], _LEAST_SLICE)
    small = [divisor for divisor in range(1, math.isqrt(k) + 1) if k % divisor == 0]
    divisors = {*small, *(k // divisor for divisor in small)}
    return sorted(divisor for divisor in divisors if 2 <= divisor <= most)


def inductors_k_splits(traits: Traits) -> list[int]:
    """The splits that Inductor tries: first those whose slices are a power of two, then a multiple of 32."""

    def awkwardness(split: int) -> tuple[bool, bool]:
        slice_k = traits["k"] // split
        return slice_k != next_power_of_two(slice_k), slice_k % 32 != 0

    return sorted(k_splits(traits), key=awkwardness)[:MOST_SPLITS]


def nearest_k_split(asked: int, traits: Traits) -> int:
    """The split of a shape that is the nearest by ratio. `asked` itself if the shape has none."""
    return min(k_splits(traits), key=lambda split: max(split / asked, asked / split), default=asked)


def specialises_warps(warps: Any, stages: Any) -> Any:
    """Whether Blackwell's template gives loads, products and stores warps of their own. It also takes arrays."""
    return (warps >= 4) & (stages >= 2)


def scaling_of(scale_a: Sequence[int], scale_b: Sequence[int], m: int, n: int, k: int) -> str | None:
    """What scales of these sizes are, tried in Inductor's order. None for blocks that it has no template for."""
    counts = math.prod(scale_a), math.prod(scale_b)
    if counts == (1, 1):
        return "tensorwise"
    if counts == (m, n):
        return "rowwise"
    for scaling in BLOCK_SCALINGS:
        if (tuple(scale_a), tuple(scale_b)) == block_scale_sizes(scaling, m, n, k):
            return scaling
    return None


def block_scale_sizes(block_scales: str, m: int, n: int, k: int) -> tuple[tuple[int, int], tuple[int, int]]:
    rows, columns, depth = least_blockwise_tile(block_scales)
    steps = math.ceil(k / depth)
    return (math.ceil(m / rows), steps), (steps, math.ceil(n / columns))


def least_blockwise_tile(block_scales: str) -> tuple[int, int, int]:
    """The template moves on by one scale for each tile, so a tile smaller than a scale's block reads the wrong one."""
    of_a, of_b = (int(blocks.partition("x")[0]) for blocks in block_scales.split("_"))
    return of_a, of_b, SCALE_BLOCK


def _suits_tma(traits: Traits) -> bool:
    element_bytes, layout = DTYPE_BYTES[traits["dtype"]], traits["layout"]
    rows = traits["k" if layout[0] == "n" else "m"], traits["n" if layout[1] == "n" else "k"]
    is_too_short = element_bytes == 1 and min(rows) < _LEAST_TMA_ROW_OF_BYTES
    return not is_too_short and all(row * element_bytes % _TMA_ALIGNMENT_BYTES == 0 for row in rows)
