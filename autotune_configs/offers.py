"""What Inductor is offered for a shape on a machine. The generated table carries this code too."""

import math
from typing import Any, NamedTuple

from autotune_configs.lookup import (
    AMD_DEFAULTS,
    DTYPE_BYTES,
    GEMM_OPS,
    Knobs,
    Traits,
    clamp,
    covers,
    largest_block,
    wave_size,
)

Entry = dict[str, Any]  # a config set, with the keys of its YAML


class Table(NamedTuple):
    sets: dict[tuple[str, str, str | None], list[Entry]]  # by arch or vendor, op and variant
    stock: dict[tuple[str, str], list[Knobs]]  # Inductor's GEMM lists as its source has them, by vendor and op
    shared_bytes: dict[str, int]  # the most that a block may have, by arch


class Machine(NamedTuple):
    """A `gpu` or `triton` of None matches every set."""

    arch: str
    gpu: str | None = None
    triton: str | None = None


class Offer(NamedTuple):
    configs: list[Knobs]
    replaces: bool  # Inductor's own list; otherwise the configs are added to it


def offer(table: Table, machine: Machine, op: str, traits: Traits, variant: str | None, symbolic: bool) -> Offer:
    base, overlay = (_covering(table, machine.arch, op, traits, name) for name in (None, variant or ""))
    measured = [entry for entry in base if entry["evidence"] == "measured"]
    trusted = [] if symbolic else _measured_on(machine, measured)
    replaces = bool(_fitted(table, machine.arch, op, traits, trusted))
    if replaces:
        base = trusted + [entry for entry in base if entry not in measured]
    return Offer(_fitted(table, machine.arch, op, traits, base + overlay), replaces)


def tried(table: Table, machine: Machine, op: str, traits: Traits, variant: str | None) -> list[Knobs]:
    """The offer together with what is left of Inductor's list."""
    ours = offer(table, machine, op, traits, variant, symbolic=False)
    stock = [] if ours.replaces else stock_list(table, machine.arch, op, traits)
    return _distinct([knobs for knobs in stock if fits(table, machine.arch, op, knobs, traits)] + ours.configs)


def stock_list(table: Table, arch: str, op: str, traits: Traits) -> list[Knobs]:
    """Inductor's GEMM list as it compiles: on ROCm every entry gets two stages, and loses its AMD knobs."""
    listed = table.stock.get((_vendor(arch), "mm" if op in ("addmm", "bmm") else op), [])
    if op == "scaled_mm":
        least_k = 128 if arch.startswith(("gfx95", "gfx1")) else 32
        listed = [knobs for knobs in listed if knobs["block_k"] >= least_k and traits["k"] > 16]
    stages = {"num_stages": 2} if arch.startswith("gfx") else {}
    return _distinct([clamp(arch, op, knobs | AMD_DEFAULTS | stages, traits) for knobs in listed])


def fits(table: Table, arch: str, op: str, knobs: Knobs, traits: Traits) -> bool:
    """False only for a clamped config that is sure to fail on this shape."""
    threads = knobs["num_warps"] * wave_size(arch)
    if op in GEMM_OPS:
        return threads <= 1024 and _least_shared_bytes(arch, knobs, traits) <= table.shared_bytes.get(arch, math.inf)
    tiled = "xyz"[: traits["dims"]] + ("r" if op == "reduction" else "")
    blocks = {name[0]: size for name, size in knobs.items() if name.endswith("block")}
    if blocks.keys() != set(tiled) or any(block > largest_block(arch, size) for size, block in blocks.items()):
        return False
    elements = math.prod(blocks.values()) * (traits["r"] if op == "persistent_reduction" else 1)
    programs = traits["x"] // blocks["x"]
    launches = programs * threads < 2**32 if arch.startswith("gfx") else programs < 2**31
    if traits["dims"] == 3:
        launches = launches and max(traits[size] // blocks[size] for size in "yz") < 2**16
    return launches and threads <= 1024 and elements <= 2**20


def _least_shared_bytes(arch: str, knobs: Knobs, traits: Traits) -> int:
    element_bytes = DTYPE_BYTES[traits["dtype"]]
    a, b = (knobs[side] * knobs["block_k"] * element_bytes for side in ("block_m", "block_n"))
    aligned = element_bytes == 4 or all(traits[f"{size}_aligned"] for size in "mnk")
    if not aligned or knobs["num_stages"] == 1 or traits["k"] <= knobs["block_k"]:
        return max(a, b)
    warp_groups = arch == "sm_90" and element_bytes == 2 and knobs["block_m"] >= 64 and knobs["num_warps"] >= 4
    return (knobs["num_stages"] - 1 + warp_groups) * (a + b)


def _vendor(arch: str) -> str:
    return "rocm" if arch.startswith("gfx") else "cuda"


def _covering(table: Table, arch: str, op: str, traits: Traits, variant: str | None) -> list[Entry]:
    entries = [entry for place in (_vendor(arch), arch) for entry in table.sets.get((place, op, variant), [])]
    return [entry for entry in entries if covers(entry.get("when", {}), entry.get("unless", []), traits)]


def _measured_on(machine: Machine, measured: list[Entry]) -> list[Entry]:
    """Where the machine leaves its GPU or Triton open, it is taken to be that of the latest set."""
    for key, actual in (("gpu", machine.gpu), ("triton", machine.triton)):
        wanted = actual or next((entry[key] for entry in reversed(measured) if key in entry), None)
        measured = [entry for entry in measured if entry.get(key, wanted) == wanted]
    return measured


def _fitted(table: Table, arch: str, op: str, traits: Traits, entries: list[Entry]) -> list[Knobs]:
    clamped = [clamp(arch, op, knobs, traits) for entry in entries for knobs in entry["configs"]]
    return _distinct([knobs for knobs in clamped if fits(table, arch, op, knobs, traits)])


def _distinct(configs: list[Knobs]) -> list[Knobs]:
    return list({frozenset(knobs.items()): knobs for knobs in configs}.values())
