"""The shared memory through which Triton changes a tile's layout.

A layout gives each bit of an element's index to a thread's registers, a wave's lanes or the warps. Here a set of such
bits is an integer, one for each side of the tile.
"""

from collections.abc import Sequence

import numpy as np

from roofline.config_array import Floats, Ints
from roofline.gpus import Gpu

WIDEST_ACCESS_BYTES = 16
_WORD_BYTES = 4
_MOST_INDEX_BITS = 24


def index_bits(first: Floats | float, end: Floats) -> Ints:
    """The bits whose values run from `first` up to below `end`. Both are powers of two."""
    return np.maximum(end - first, 0).astype(np.int64)


def register_bits(sides: Sequence[Floats], vector: Floats, threads: Floats) -> list[Ints]:
    """Of a load or a store. The threads cover the first side, a vector each, and what is left of them the next."""
    bits, covered = [], vector * threads
    for side in sides:
        bits.append(index_bits(covered, side))
        covered = np.maximum(covered / side, 1)
    bits[0] |= index_bits(1, vector)
    return bits


def conversion_bytes(
    tile_bytes: Floats, element_bytes: int, before: Sequence[Ints], after: Sequence[Ints], gpu: Gpu
) -> Floats:
    """The tile passes in rounds. Each bit that stays with the registers halves a round, beyond those of one access."""
    staying = sum(_count(old & new) for old, new in zip(before, after, strict=True))
    in_one_access = np.log2((WIDEST_ACCESS_BYTES if gpu.is_amd else _WORD_BYTES) / element_bytes)
    return tile_bytes / np.exp2(np.maximum(staying - in_one_access, 0))


def _count(bits: Ints) -> Ints:
    return np.sum([bits >> place & 1 for place in range(_MOST_INDEX_BITS)], axis=0)
