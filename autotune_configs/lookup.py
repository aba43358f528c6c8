"""Which configs a shape is offered. The generated table carries this code, so it imports nothing of ours."""

from typing import Any

Knobs = dict[str, int]
Traits = dict[str, Any]
Condition = dict[str, Any]

GEMM_OPS = ("mm", "addmm", "bmm", "scaled_mm", "int_mm")
LOOP_OPS = ("pointwise", "reduction", "persistent_reduction")
AMD_DEFAULTS = {"waves_per_eu": 0, "matrix_instr_nonkdim": 0, "kpack": 1}


def next_power_of_two(size: int) -> int:
    return 1 << (max(size, 1) - 1).bit_length()


def gemm_traits(dtype: str, m: int, n: int, k: int, layout: str = "nn", batch: int = 1) -> Traits:
    sizes = {"m": m, "n": n, "k": k}
    aligned = {f"{name}_aligned": size % 16 == 0 for name, size in sizes.items()}
    return {"dtype": dtype, "layout": layout, **sizes, "mn": m * n, "batch": batch, **aligned}


def loop_traits(x: int, y: int = 1, z: int = 1, r: int = 1, hint: str = "", atomic: bool = False) -> Traits:
    """Inductor chooses these kernels' configs from sizes rounded up to a power of two."""
    hints = {name: next_power_of_two(size) for name, size in {"x": x, "y": y, "z": z, "r": r}.items()}
    return {**hints, "dims": 1 + (y > 1) + (z > 1), "hint": hint, "atomic": atomic}


def matches(when: Condition, traits: Traits) -> bool:
    """Each test is a range with inclusive ends, a list of values, or a truth value."""
    for name, test in when.items():
        value = traits[name]
        if isinstance(test, dict):
            if not test.get("min", value) <= value <= test.get("max", value):
                return False
        elif value not in (test if isinstance(test, list) else [test]):
            return False
    return True


def covers(when: Condition, unless: list[Condition], traits: Traits) -> bool:
    return matches(when, traits) and not any(matches(exception, traits) for exception in unless)


def clamp(arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
    """Shrink a config to the shape, as Inductor shrinks its own."""
    return _clamp_gemm(arch, knobs, traits) if op in GEMM_OPS else _clamp_loop(knobs, traits)


def _clamp_gemm(arch: str, knobs: Knobs, traits: Traits) -> Knobs:
    fitted = dict(knobs)
    for size in "mnk":
        least = 32 if size == "k" and traits["dtype"] in ("int8", "fp8") else 16
        fitted[f"block_{size}"] = max(min(knobs[f"block_{size}"], next_power_of_two(traits[size])), least)
    fitted["num_warps"] = min(knobs["num_warps"], fitted["block_m"] * fitted["block_n"] // 256)
    return fitted


def _clamp_loop(knobs: Knobs, traits: Traits) -> Knobs:
    blocks = {f"{size}block": traits[size] for size in "xyzr"}
    return {name: min(value, blocks.get(name, value)) for name, value in knobs.items()}
