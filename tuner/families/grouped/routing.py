"""The size of each group. A real program's are data that no log or capture holds, so these are made up."""

import functools
import itertools

from tuner.families.grouped.types import GroupedProblem

_ALIGNED_BYTES = 16
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_EMPTY_EVERY = 4  # groups, where the routing is skewed


@functools.lru_cache(maxsize=256)
def group_sizes(problem: GroupedProblem) -> tuple[int, ...]:
    """Each group's part of the ragged size, in order. Empty for a problem that has no such size."""
    if not problem.ragged:
        return ()
    total = getattr(problem, problem.ragged)
    step = aligned_elements(problem) if ragged_is_contiguous(problem) else 1
    shares = list(itertools.accumulate(_weight(problem.routing, group) for group in range(problem.groups)))
    ends = [int(total / step * (share / shares[-1])) * step for share in shares]
    # What is left of an unaligned total goes to the last group that has a share.
    ends = [total if share == shares[-1] else end for share, end in zip(shares, ends, strict=True)]
    return tuple(end - start for start, end in itertools.pairwise([0, *ends]))


def aligned_elements(problem: GroupedProblem) -> int:
    """Torch asks that every row of an operand, and every group, starts at a multiple of this."""
    return _ALIGNED_BYTES // problem.element_bytes


def ragged_is_contiguous(problem: GroupedProblem) -> bool:
    """Whether the groups divide the rows of some tensor's memory, and so must have aligned sizes."""
    of_a = "k" if problem.layout[0] == "n" else "m"
    of_b = "k" if problem.layout[1] == "t" else "n"
    return problem.ragged in (of_a, of_b, "n")  # the last is the output's


def _weight(routing: str, group: int) -> float:
    if routing == "even":
        return 1.0
    if routing == "uneven":
        return 0.5 + group * _GOLDEN_RATIO % 1  # spread over 0.5 to 1.5, in no order
    return 0.0 if group % _EMPTY_EVERY == 1 else 1 / (1 + group)
