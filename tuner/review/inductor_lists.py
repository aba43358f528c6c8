"""All that Inductor tries on a shape, as far as that can be told without torch.

Its pointwise and reduction lists are code. Their constants come from the tree's stock files, and the entries that it
computes follow torch 2.14's rules for a kernel with few loads, so this is close to the real list and not equal to it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from autotune_configs import offers
from autotune_configs.configs import CONFIG_TYPES, Config, LoopConfig, clamped
from autotune_configs.lookup import Traits
from autotune_configs.problems import LoopProblem, Problem
from autotune_configs.sets import ConfigTree
from roofline.gpus import Gpu
from tuner.table import offered, stock_configs
from tuner.table.data import table_of

_LARGEST_PERSISTENT_BLOCK = 4096
_LARGEST_RBLOCK = 2048


class Candidates(NamedTuple):
    configs: list[Config]
    of_sets: list[Config]  # those that the tree's sets offer; the others are Inductor's own


def candidates(tree: ConfigTree, gpu: Gpu, problem: Problem, variant: str | None) -> Candidates:
    machine = offers.Machine(gpu.arch, gpu.name)
    offer = offers.offer(table_of(tree), machine, problem.op, problem.traits(), variant, symbolic=False)
    ours = [CONFIG_TYPES[problem.op](**knobs) for knobs in offer.configs]
    if offer.replaces:
        return Candidates(ours, ours)
    if not isinstance(problem, LoopProblem):
        return Candidates(offered(tree, gpu, problem, variant), ours)
    return Candidates(list(dict.fromkeys([*inductors_own(tree, gpu, problem), *ours])), ours)


def inductors_own(tree: ConfigTree, gpu: Gpu, problem: Problem) -> list[Config]:
    if not isinstance(problem, LoopProblem):
        return stock_configs(tree, gpu, problem)
    file = tree.find(gpu.vendor, problem.op, "stock")
    if file is None:
        return []
    traits = problem.traits()
    constants = [config for entry in file.sets if entry.covers(problem) for config in entry.configs]
    listed = [*_computed(problem.op, traits, gpu), *constants]
    return list(dict.fromkeys(fitted for config in listed if (fitted := as_listed(config, problem, gpu))))


def as_listed(config: Config, problem: Problem, gpu: Gpu) -> Config | None:
    """What Inductor makes of an entry of its own list; None if it drops it."""
    traits = problem.traits()
    if not isinstance(config, LoopConfig):
        alone = offers.Table({}, {(gpu.vendor, problem.op): [config.knobs()]}, {})
        return next((type(config)(**knobs) for knobs in offers.stock_list(alone, gpu.arch, problem.op, traits)), None)
    if problem.op == "pointwise":
        return clamped(config, problem, gpu.arch)
    persistent = problem.op == "persistent_reduction"
    if persistent and config.xblock > max(min(_LARGEST_PERSISTENT_BLOCK // traits["r"], traits["x"]), 1):
        return None
    rblock = traits["r"] if persistent else config.rblock
    elements = rblock if traits["hint"] == "inner" else min(config.xblock, traits["x"]) * min(rblock, traits["r"])
    least, most = (lanes // gpu.wave_size for lanes in (64, 256 if persistent else 512))
    warps = min(max(config.num_warps or elements // 128, least), most)
    return clamped(replace(config, num_warps=warps), problem, gpu.arch)


def _computed(op: str, traits: Traits, gpu: Gpu) -> Iterator[LoopConfig]:
    x, r, dims = traits["x"], traits["r"], traits["dims"]
    if op == "pointwise":
        block = max(256, min(x * traits["y"] * traits["z"] // 128, 1024))
        yield from (LoopConfig(*(block if axis == long else 1 for axis in range(dims))) for long in range(dims))
        if dims == 1:
            yield LoopConfig(block // 2, num_warps=min(max(block // 128, 1 if gpu.is_amd else 4), 256 // gpu.wave_size))
    elif op == "reduction":
        rblock = min(r, _LARGEST_RBLOCK)
        yield LoopConfig(2 if r <= _LARGEST_RBLOCK and not (gpu.is_amd and x <= 64) else 1, rblock=rblock)
        yield LoopConfig(512 // r if r <= 256 else 1, rblock=rblock)
        outer = (64, 8) if gpu.is_amd or x > 32768 else (16, 32) if x > 1024 else (max(x // 128, 2), min(r, 64))
        yield LoopConfig(outer[0], rblock=outer[1])
