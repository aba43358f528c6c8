"""Which sets cover a shape, and what their configs become on it.

The generated table carries this code, so it imports nothing of ours.
"""

import math
from typing import Any

Knobs = dict[str, int]
Traits = dict[str, Any]
Condition = dict[str, Any]

GEMM_OPS = ("mm", "addmm", "bmm", "scaled_mm", "int_mm")
LOOP_OPS = ("pointwise", "reduction", "persistent_reduction")
AMD_DEFAULTS = {"waves_per_eu": 0, "matrix_instr_nonkdim": 0, "kpack": 1}
DTYPE_BYTES = {"fp16": 2, "bf16": 2, "fp32": 4, "tf32": 4, "fp8": 1, "int8": 1}
_MFMA_16_DEPTH = {"fp16": 16, "bf16": 16, "fp32": 4, "tf32": 8, "fp8": 32, "int8": 32}


def next_power_of_two(size: int) -> int:
    return 1 << (max(size, 1) - 1).bit_length()


def major_minor(version: str) -> str:
    """As much of a Triton version as a set names."""
    return ".".join(version.split(".")[:2])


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


def wave_size(arch: str) -> int:
    return 64 if arch.startswith("gfx9") else 32


def largest_block(arch: str, size: str) -> int:
    """Inductor's limit for a pointwise or reduction kernel's block along x, y, z or r."""
    return {"x": 8192 if arch.startswith("gfx") else 4096, "y": 1024, "z": 1024, "r": 65536}[size]


def instruction_k(arch: str, dtype: str, nonkdim: int) -> int:
    """How far along K one MFMA instruction of this side reaches."""
    older = {"int8": 16, "tf32": 4} if arch == "gfx90a" else {}
    return older.get(dtype, _MFMA_16_DEPTH[dtype]) * 16 // nonkdim


def clamp(arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
    """Shrink a config to the shape, as Inductor shrinks its own, and lower the knobs that this makes illegal."""
    return _clamp_gemm(arch, knobs, traits) if op in GEMM_OPS else _clamp_loop(arch, op, knobs, traits)


def _clamp_gemm(arch: str, knobs: Knobs, traits: Traits) -> Knobs:
    fitted = {name: value for name, value in knobs.items() if name not in AMD_DEFAULTS}
    for size in "mnk":
        least = 32 if size == "k" and DTYPE_BYTES[traits["dtype"]] == 1 else 16
        fitted[f"block_{size}"] = max(min(knobs[f"block_{size}"], next_power_of_two(traits[size])), least)
    fitted["num_warps"] = min(knobs["num_warps"], fitted["block_m"] * fitted["block_n"] // 256)
    if arch.startswith("gfx") and knobs.get("waves_per_eu"):
        fitted["waves_per_eu"] = knobs["waves_per_eu"]
    if arch.startswith("gfx9"):
        side = min(knobs.get("matrix_instr_nonkdim") or 32, fitted["block_m"], fitted["block_n"])
        if knobs.get("matrix_instr_nonkdim"):
            fitted["matrix_instr_nonkdim"] = side
        kpack = min(knobs.get("kpack", 1), fitted["block_k"] // instruction_k(arch, traits["dtype"], side))
        if kpack > 1 and arch != "gfx950":  # which ignores it
            fitted["kpack"] = kpack
    return fitted


def _clamp_loop(arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
    sizes = [size for size in ("xyzr" if op == "reduction" else "xyz") if f"{size}block" in knobs]
    fitted = {f"{size}block": min(knobs[f"{size}block"], traits[size]) for size in sizes}
    fitted["num_warps"] = knobs.get("num_warps") or _default_warps(arch, math.prod(fitted.values()))
    others = ("num_stages", "waves_per_eu") if arch.startswith("gfx") else ("num_stages",)
    return fitted | {name: knobs[name] for name in others if name in knobs}


def _default_warps(arch: str, elements: int) -> int:
    """Inductor's own rule for a pointwise config that names none."""
    least = 4 if elements >= 128 and not arch.startswith("gfx") else 1
    return max(least, min(elements // 256, 256 // wave_size(arch)))
