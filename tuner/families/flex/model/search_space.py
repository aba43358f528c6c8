"""The space: Inductor's exhaustive one, with every number of stages up to its most."""

import functools
import itertools

from msgspec.structs import replace

from roofline.config_array import ConfigArray, Ints
from roofline.gpus import Gpu
from tuner.families.flex.rules import FlexRules
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_BLOCKS, FLEX_DECODE, why_tiles_are_wrong
from tuner.families.flex.types import CONFIG_TYPES, FlexProblem

_TILES = (16, 32, 64, 128)
_WARPS = (2, 4, 8)


def space(problem: FlexProblem, gpu: Gpu) -> ConfigArray:
    alike = replace(problem, batch=1, kv_len=1, mask="dense", span=0, score="none", kernel="", density=0, pin_key="")
    return ConfigArray(CONFIG_TYPES[problem.op], _clamped_space(alike, gpu))


@functools.lru_cache(maxsize=64)
def _clamped_space(problem: FlexProblem, gpu: Gpu) -> Ints:
    op, config_type, traits = problem.op, CONFIG_TYPES[problem.op], problem.traits()
    stages = (1, 2) if gpu.is_amd else (1, 2, 3, 4, 5)
    amd_knobs = ((0, 2), (0, 16), (1, 2)) if gpu.is_amd else ((0,), (0,), (1,))
    decode_rows = [(0, *_TILES[:-1])] if op == FLEX_DECODE else []
    found = set()
    for tile in _tiles(op):
        for others in itertools.product(stages, _WARPS, *amd_knobs, *decode_rows):
            knobs = config_type(*tile, *others).knobs()
            found.add(config_type(**FlexRules().clamp(gpu.arch, op, knobs, traits)))
    columns = ConfigArray.of(config_type, sorted(found)).columns
    columns.flags.writeable = False
    return columns


def _tiles(op: str) -> list[tuple[int, ...]]:
    """The backward's two loops share one budget of registers, so their held rows are within a factor of two."""
    tiles = []
    for tile in itertools.product(_TILES, repeat=len(FLEX_BLOCKS[op])):
        is_balanced = op != FLEX_BACKWARD or max(tile[1:3]) <= 2 * min(tile[1:3])
        if is_balanced and not why_tiles_are_wrong(op, dict(zip(FLEX_BLOCKS[op], tile, strict=True)), _TILES[-1]):
            tiles.append(tile)
    return tiles
