"""Which keys each built-in mask lets a query see, and so which of the mask's blocks a kernel computes."""

import functools
from typing import Any, NamedTuple

import numpy as np

from roofline.config_array import Ints
from tuner.families.flex.types import FlexProblem


class BlockRanges(NamedTuple):
    """For each block of queries, the blocks of keys that it sees at all, and those in which nothing is masked."""

    first: Ints
    end: Ints
    first_full: Ints
    end_full: Ints


def visible_keys(problem: FlexProblem, queries: Any) -> tuple[Any, Any]:
    """The first key that each query sees, which may be negative, and the last. It takes an array or a tensor."""
    position = queries + (problem.kv_len - problem.q_len)
    if problem.mask == "dense":
        return 0 * position, 0 * position + problem.kv_len - 1
    if problem.mask == "sliding_window":
        return position - problem.span + 1, position
    if problem.mask == "document":
        return position - position % problem.span, position
    return 0 * position, position


def block_ranges(problem: FlexProblem) -> BlockRanges:
    """As `create_block_mask` finds them: a block that reaches past the end of a sequence is never full."""
    block = problem.mask_block
    tops = np.arange(0, problem.q_len, block)
    bottoms = np.minimum(tops + block, problem.q_len) - 1
    (top_first, top_last), (bottom_first, bottom_last) = visible_keys(problem, tops), visible_keys(problem, bottoms)
    first_full = -(-np.maximum(bottom_first, 0) // block)
    end_full = np.where(tops + block <= problem.q_len, (top_last + 1) // block, 0)
    first = np.maximum(top_first, 0) // block
    return BlockRanges(first, bottom_last // block + 1, first_full, np.maximum(end_full, first_full))


@functools.lru_cache(maxsize=4096)
def density(problem: FlexProblem) -> float:
    """The share of the mask's blocks that are computed."""
    if problem.density:
        return problem.density
    ranges = block_ranges(problem)
    return float(np.mean(ranges.end - ranges.first)) / -(-problem.kv_len // problem.mask_block)
