"""Inductor's pointwise and reduction lists, as far as they can be told without torch.

Those lists are code. This follows torch 2.14's rules for a kernel with few loads, so it is close to them and not equal.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from roofline.gpus import Gpu
from tuner.families.loops.rules import LoopRules
from tuner.families.loops.types import LoopConfig, LoopProblem

_LARGEST_PERSISTENT_BLOCK = 4096
MOST_NARROW_COLUMNS = 32768  # an outer reduction with more outputs gets a wider block


class LoopStock:
    def entries(self, problem: LoopProblem, gpu: Gpu) -> Iterator[LoopConfig]:
        if problem.op == "pointwise":
            yield from pointwise_entries(problem, gpu)
        elif problem.op == "reduction":
            yield from (inner_entry(problem, gpu), tiny_entry(problem, gpu), outer_entry(problem, gpu))

    def as_listed(self, config: LoopConfig, problem: LoopProblem, gpu: Gpu) -> LoopConfig | None:
        traits = problem.traits()
        if problem.op == "persistent_reduction":
            most_rows = max(min(_LARGEST_PERSISTENT_BLOCK // traits["r"], traits["x"]), 1)
            if config.xblock > most_rows:
                return None
        if problem.op != "pointwise":
            config = replace(config, num_warps=_reduction_warps(config, problem, gpu))
        return LoopConfig(**LoopRules().clamp(gpu.arch, problem.op, config.knobs(), traits))


def pointwise_entries(problem: LoopProblem, gpu: Gpu) -> Iterator[LoopConfig]:
    """One long block along each axis in turn, and in one dimension also half of it."""
    traits = problem.traits()
    block = max(256, min(traits["x"] * traits["y"] * traits["z"] // 128, 1024))
    for long_axis in range(traits["dims"]):
        blocks = [1] * traits["dims"]
        blocks[long_axis] = block
        yield LoopConfig(*blocks)
    if traits["dims"] == 1:
        half = min(block // 2, traits["x"])
        least_warps = 4 if half >= 128 and not gpu.is_amd else 1
        yield LoopConfig(half, num_warps=min(max(half // 64, least_warps), 256 // gpu.wave_size))


def inner_entry(problem: LoopProblem, gpu: Gpu) -> LoopConfig:
    """Inductor's config for a reduction over contiguous rows."""
    traits = problem.traits()
    takes_two_rows = traits["r"] <= 2048 and not (gpu.is_amd and traits["x"] <= 64)
    return LoopConfig(2 if takes_two_rows else 1, rblock=min(traits["r"], _largest_rblock(gpu)))


def tiny_entry(problem: LoopProblem, gpu: Gpu) -> LoopConfig:
    """Inductor's config for short rows."""
    r = problem.traits()["r"]
    return LoopConfig(512 // r if r <= 256 else 1, rblock=min(r, _largest_rblock(gpu)))


def outer_entry(problem: LoopProblem, gpu: Gpu) -> LoopConfig:
    """Inductor's config for a reduction over columns."""
    traits = problem.traits()
    x, r = traits["x"], traits["r"]
    if gpu.is_amd:
        return LoopConfig(64, rblock=8)
    if x <= 1024:
        return LoopConfig(max(x // 128, 2), rblock=min(r, 64))
    if x <= MOST_NARROW_COLUMNS:
        return LoopConfig(16, rblock=32)
    xblock = min(max(x // 4096, 64), 256)
    return LoopConfig(xblock, rblock=512 // xblock)


def _largest_rblock(gpu: Gpu) -> int:
    """Inductor halves it from major version 10 on. That is meant for Blackwell, and catches RDNA too."""
    major = int(gpu.arch[3:-2] if gpu.is_amd else gpu.arch[3:-1])
    return 1024 if major >= 10 else 2048


def _reduction_warps(config: LoopConfig, problem: LoopProblem, gpu: Gpu) -> int:
    traits, persistent = problem.traits(), problem.op == "persistent_reduction"
    rblock = traits["r"] if persistent else config.rblock
    elements = rblock if traits["hint"] == "inner" else min(config.xblock, traits["x"]) * min(rblock, traits["r"])
    least = 64 // gpu.wave_size
    most = (256 if persistent else 512) // gpu.wave_size
    if rblock > 8192:
        most *= 2
    return min(max(config.num_warps or elements // 128, least), most)
