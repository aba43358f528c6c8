"""What Inductor does with pointwise and reduction configs, as far as that can be told without torch.

Plain compile's configs follow torch 2.14. They depend on a kernel's loads and reductions, of which a problem holds only
`accesses`: its loads and stores together. A kernel is taken to have one or two stores, and one or two reductions.
Where the answer differs within those ranges, none is given.
"""

from msgspec.structs import replace

from autotune_configs.configs import Config
from roofline.gpus import Gpu
from tuner.families.autotuning import Autotuning
from tuner.families.loops.computed_stock import (
    MOST_NARROW_COLUMNS,
    LoopStock,
    inner_entry,
    outer_entry,
    pointwise_entries,
    tiny_entry,
)
from tuner.families.loops.types import LoopConfig, LoopProblem

_MOST_ACCESSES = 7  # with more, a reduction may reach 9 loads and reductions, where Inductor's rules change

_TILES = ((32, 32), (64, 64), (256, 16), (16, 256))
_ROCM_TILES = ((64, 32), (128, 16), (128, 32), (32, 512))
_ROCM_1D = (
    LoopConfig(8192, waves_per_eu=2),
    LoopConfig(4096),
    LoopConfig(2048, num_warps=8, num_stages=2, waves_per_eu=1),
)
_ROCM_1D_ATOMIC = LoopConfig(64, num_warps=1)
_PERSISTENT_ROWS = (1, 8, 32, 128)
_ROCM_PERSISTENT_ROWS = (1, 4, 8, 16, 32, 64, 128, 256)


class LoopAutotuning(Autotuning):
    DESCENDS = True

    def most_spills(self, gpu: Gpu) -> int:
        return 32 if gpu.is_amd else 16

    def plain_configs(self, problem: LoopProblem, gpu: Gpu) -> list[Config]:
        """Empty where the problem does not tell. A halved-block rival is left out, as it takes a compiled kernel."""
        if problem.pin_only:
            return []
        if problem.op == "pointwise":
            configs = _pointwise(problem, gpu)
        elif problem.op == "persistent_reduction":
            configs = _persistent_reduction(problem, gpu)
        else:
            configs = _as_listed(_reduction_entries(problem, gpu), problem, gpu)
        return list(configs)


def _as_listed(entries: list[LoopConfig], problem: LoopProblem, gpu: Gpu) -> list[LoopConfig]:
    listed = [LoopStock().as_listed(entry, problem, gpu) for entry in entries]
    return list(dict.fromkeys(filter(None, listed)))


def _pointwise(problem: LoopProblem, gpu: Gpu) -> list[LoopConfig]:
    traits = problem.traits()
    if traits["dims"] == 1:
        entries = list(pointwise_entries(problem, gpu))
        if gpu.is_amd:
            entries += _ROCM_1D
        if gpu.is_amd and problem.atomic:
            entries.append(_ROCM_1D_ATOMIC)
        return _as_listed(entries, problem, gpu)
    entries = _tiles(problem, gpu)
    for entry in entries:
        if entry.xblock > traits["x"] or entry.yblock > traits["y"] or entry.zblock > traits["z"]:
            return []  # Inductor reshapes such a tile, by rules that `as_listed` does not follow
    if max(traits["y"], traits["z"]) >= 2**16:
        return []  # and one whose grid might be too long
    return _as_listed(entries, problem, gpu)


def _tiles(problem: LoopProblem, gpu: Gpu) -> list[LoopConfig]:
    if problem.form() == 3:
        return [LoopConfig(16, 16, 16)]
    entries = [*(LoopConfig(*tile) for tile in _TILES), *pointwise_entries(problem, gpu)]
    if gpu.is_amd:
        return entries + [LoopConfig(*tile) for tile in _ROCM_TILES]
    if not problem.accesses:
        return []
    has_one_input = problem.accesses == 2
    return entries[:1] if has_one_input else entries


def _persistent_reduction(problem: LoopProblem, gpu: Gpu) -> list[LoopConfig]:
    traits = problem.traits()
    rows = _ROCM_PERSISTENT_ROWS if gpu.is_amd else _PERSISTENT_ROWS
    listed = _as_listed([LoopConfig(xblock) for xblock in rows], problem, gpu)
    if problem.hint == "inner" and traits["r"] >= 256:
        if traits["r"] > 1024 or traits["x"] < 1024:
            return listed[:1]
        return [LoopConfig(1024 // traits["r"], num_warps=1)]
    if problem.hint == "outer":
        return listed[-1:]
    if problem.hint == "outer_tiny":
        xblock = min(tiny_entry(problem, gpu).xblock, traits["x"])
        return _as_listed([LoopConfig(xblock)], problem, gpu)
    return listed if problem.hint else []


def _reduction_entries(problem: LoopProblem, gpu: Gpu) -> list[LoopConfig]:
    if not 0 < problem.accesses <= _MOST_ACCESSES:
        return []
    if problem.hint == "inner":
        return _inner_entries(problem, gpu)
    if problem.hint == "outer":
        return _outer_entries(problem, gpu)
    return [tiny_entry(problem, gpu)] if problem.hint == "outer_tiny" else []


def _inner_entries(problem: LoopProblem, gpu: Gpu) -> list[LoopConfig]:
    """A kernel that reads a long row twice also tries the whole row as one block."""
    usual = inner_entry(problem, gpu)
    if not 2048 < problem.r <= 32768 or problem.along_r <= 1:
        return [usual]
    only_stores_rows = problem.along_r == problem.accesses  # so a second loop uses what the first reduced
    return [replace(usual, rblock=problem.traits()["r"]), usual] if only_stores_rows else []


def _outer_entries(problem: LoopProblem, gpu: Gpu) -> list[LoopConfig]:
    """On NVIDIA GPUs, a wide and long kernel with four loads or more gets a config of its own."""
    traits = problem.traits()
    if gpu.is_amd or traits["x"] <= MOST_NARROW_COLUMNS or traits["r"] <= 128 or problem.accesses <= 4:
        return [outer_entry(problem, gpu)]
    if problem.accesses == 5:  # three loads, or four
        return []
    return [LoopConfig(32, rblock=64 if traits["r"] >= 2048 else 32, num_warps=4)]
