"""How far a measured run's sets apply. They replace Inductor's list, so they go only where the times speak."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from autotune_configs.conditions import Condition
from autotune_configs.problems import Problem
from tuner.families import SCHEMAS
from tuner.selection.coverage import MARGIN, kinds_among, neighbourhood, wide_box

_WIDEST_GAP = MARGIN**2  # between two tuned sizes, which the margins of both then close
_FEWEST_SIZES = 4  # in a wide box


def boxes_of(groups: Sequence[Sequence[Problem]], generalises: bool) -> dict[Problem, Condition]:
    """The box that each of a run's shapes speaks for.

    That is its own neighbourhood. If the run has shown that its sets serve shapes that they never saw, it is a wide
    box around all the shapes of its group that no large gap parts it from.
    """
    problems = [problem for group in groups for problem in group]
    if not generalises:
        return {problem: neighbourhood(problem) for problem in problems}
    schema, kinds = SCHEMAS[problems[0].op], kinds_among(problems)
    boxes: dict[Problem, Condition] = {}
    for group in groups:
        for cluster in _clusters(list(group)):
            if len({problem.extent() for problem in cluster}) >= _FEWEST_SIZES:
                boxes |= dict.fromkeys(cluster, schema.in_order(wide_box(cluster) | kinds))
            else:
                boxes |= {problem: neighbourhood(problem) for problem in cluster}
    return boxes


def _clusters(problems: list[Problem]) -> Iterator[list[Problem]]:
    """Part the shapes at every large gap in a size."""
    traits = {problem: problem.traits() for problem in problems}
    for size in SCHEMAS[problems[0].op].sizes_of(problems[0]):
        widest_gap = _WIDEST_GAP ** (len(size.product_of) or 1)
        values = sorted({max(values[size.name], size.alike_up_to) for values in traits.values()})
        for below, above in pairwise(values):
            if above > below * widest_gap:
                yield from _clusters([problem for problem in problems if traits[problem][size.name] <= below])
                yield from _clusters([problem for problem in problems if traits[problem][size.name] > below])
                return
    yield problems
