"""Which shapes may share a set, and the boxes around tuned shapes of which its coverage is made."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from autotune_configs.conditions import Condition
from autotune_configs.problems import Problem
from autotune_configs.regions import Regions, ends, product_ends, span
from autotune_configs.targets import next_power_of_two
from autotune_configs.traits import Choice, Flag, Size
from tuner.families import SCHEMAS

MARGIN = 4  # a wide box goes this many times beyond the least and the largest size tuned
NEAR = 1.25  # a neighbourhood goes this many times beyond its one shape


def group_of(problem: Problem) -> Condition:
    """What shapes must have in common with this one for its times to say anything about them."""
    values = problem.traits()
    group: Condition = {}
    for trait in SCHEMAS[problem.op].traits:
        if trait.role != "group":
            continue
        value = values[trait.name]
        if isinstance(trait, Size):
            group[trait.name] = {"min": value, "max": value}
        elif not isinstance(trait, Choice):
            group[trait.name] = value
        elif value:
            group[trait.name] = next((list(alike) for alike in trait.alike.values() if value in alike), [value])
    return group


def wide_box(problems: Sequence[Problem]) -> Condition:
    """One box around problems of one group: it has no gaps, and nothing far from them in any size."""
    schema = SCHEMAS[problems[0].op]
    sizes, traits = schema.sizes_of(problems[0]), [problem.traits() for problem in problems]
    box = {size.name: _widened(size, [values[size.name] for values in traits]) for size in sizes}
    for size in sizes:
        if size.product_of:
            box[size.name] = _without_implied_ends(box, size)
    return Regions(schema).intersect(group_of(problems[0]), box) or {}


def kinds_among(problems: Sequence[Problem]) -> Condition:
    """The tests that shut out each kind of shape, such as a layout or an alignment, which none of these has."""
    traits = [problem.traits() for problem in problems]
    tests: Condition = {}
    for trait in SCHEMAS[problems[0].op].traits:
        seen = {values[trait.name] for values in traits}
        if isinstance(trait, Flag) and trait.role == "split" and len(seen) == 1:
            tests[trait.name] = seen.pop()
        elif isinstance(trait, Choice) and trait.role == "split" and seen < set(trait.values):
            tests[trait.name] = [value for value in trait.values if value in seen]
    return tests


def neighbourhood(problem: Problem) -> Condition:
    """The shapes that one shape's times speak for: those of its kind and nearly its sizes."""
    schema = SCHEMAS[problem.op]
    sizes = {size.name: _near(problem, size) for size in schema.sizes_of(problem) if not size.product_of}
    return schema.in_order(group_of(problem) | kinds_among([problem]) | sizes)


def exactly(problem: Problem) -> Condition:
    """The condition that picks this shape out of its group."""
    schema, values = SCHEMAS[problem.op], problem.traits()
    condition: Condition = {}
    for trait in schema.traits:
        if isinstance(trait, Choice) and (trait.splits or trait.alike):
            condition[trait.name] = [values[trait.name]]
    for size in schema.sizes_of(problem):
        if not size.product_of:
            condition[size.name] = {"min": values[size.name], "max": values[size.name]}
    return condition


def _near(problem: Problem, size: Size) -> dict[str, int]:
    """The range near one size. It crosses no power of two, since Inductor's blocks and lists change there."""
    value = problem.traits()[size.name]
    if value <= size.alike_up_to:
        return span(1, size.alike_up_to)
    high = next_power_of_two(value)
    low = high // 2 + 1
    is_rounded_up = replace(problem, **{size.name: low}).traits()[size.name] == value
    if is_rounded_up:  # Inductor cannot tell the sizes of this range apart
        return span(low, high)
    return span(max(low, math.ceil(value / NEAR)), min(high, math.floor(value * NEAR)))


def _widened(size: Size, values: list[int]) -> dict[str, int]:
    """The range of the values, with the margin. Its ends are powers of two, so similar runs get the same range."""
    margin = MARGIN ** (len(size.product_of) or 1)
    low = next_power_of_two(min(values)) // margin if min(values) > size.alike_up_to else 1
    high = next_power_of_two(max(*values, size.alike_up_to) * margin + 1) // 2
    return span(low, high)


def _without_implied_ends(box: Condition, product: Size) -> dict[str, int]:
    """A product's range, without an end that the ranges of its factors already enforce."""
    least_possible, most_possible = product_ends(box, product)
    least, most = ends(box[product.name])
    needed = span(least if least > least_possible else 1, most)
    if most >= most_possible:
        del needed["max"]
    return needed
