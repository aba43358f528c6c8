"""Inductor's pointwise and reduction lists, as far as they can be told without torch.

Those lists are code. This follows torch 2.14's rules for a kernel with few loads, so it is close to them and not equal.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from roofline.gpus import Gpu
from tuner.families.loops.rules import LoopRules
from tuner.families.loops.types import LoopConfig, LoopProblem

_LARGEST_PERSISTENT_BLOCK = 4096
_LARGEST_RBLOCK = 2048


class LoopStock:
    def entries(self, problem: LoopProblem, gpu: Gpu) -> Iterator[LoopConfig]:
        if problem.op == "pointwise":
            yield from _pointwise_entries(problem, gpu)
        elif problem.op == "reduction":
            yield from _reduction_entries(problem, gpu)

    def as_listed(self, config: LoopConfig, problem: LoopProblem, gpu: Gpu) -> LoopConfig | None:
        traits = problem.traits()
        if problem.op == "persistent_reduction":
            most_rows = max(min(_LARGEST_PERSISTENT_BLOCK // traits["r"], traits["x"]), 1)
            if config.xblock > most_rows:
                return None
        if problem.op != "pointwise":
            config = replace(config, num_warps=_reduction_warps(config, problem, gpu))
        return LoopConfig(**LoopRules().clamp(gpu.arch, problem.op, config.knobs(), traits))


def _pointwise_entries(problem: LoopProblem, gpu: Gpu) -> Iterator[LoopConfig]:
    """One long block along each axis in turn, and in one dimension also half of it."""
    traits = problem.traits()
    block = max(256, min(traits["x"] * traits["y"] * traits["z"] // 128, 1024))
    for long_axis in range(traits["dims"]):
        blocks = [1] * traits["dims"]
        blocks[long_axis] = block
        yield LoopConfig(*blocks)
    if traits["dims"] == 1:
        least_warps = 1 if gpu.is_amd else 4
        yield LoopConfig(block // 2, num_warps=min(max(block // 128, least_warps), 256 // gpu.wave_size))


def _reduction_entries(problem: LoopProblem, gpu: Gpu) -> Iterator[LoopConfig]:
    """Inductor's configs for contiguous rows, for tiny rows, and for an outer reduction."""
    traits = problem.traits()
    x, r = traits["x"], traits["r"]
    rblock = min(r, _LARGEST_RBLOCK)
    takes_two_rows = r <= _LARGEST_RBLOCK and not (gpu.is_amd and x <= 64)
    yield LoopConfig(2 if takes_two_rows else 1, rblock=rblock)
    yield LoopConfig(512 // r if r <= 256 else 1, rblock=rblock)
    if gpu.is_amd or x > 32768:
        yield LoopConfig(64, rblock=8)
    elif x > 1024:
        yield LoopConfig(16, rblock=32)
    else:
        yield LoopConfig(max(x // 128, 2), rblock=min(r, 64))


def _reduction_warps(config: LoopConfig, problem: LoopProblem, gpu: Gpu) -> int:
    traits, persistent = problem.traits(), problem.op == "persistent_reduction"
    rblock = traits["r"] if persistent else config.rblock
    elements = rblock if traits["hint"] == "inner" else min(config.xblock, traits["x"]) * min(rblock, traits["r"])
    least = 64 // gpu.wave_size
    most = (256 if persistent else 512) // gpu.wave_size
    return min(max(config.num_warps or elements // 128, least), most)
