"""Which shapes may share a class, and how far beyond the tuned ones a run may decide."""

from collections.abc import Sequence

from autotune_configs.lookup import Condition, Traits, next_power_of_two
from autotune_configs.problems import Problem
from autotune_configs.regions import ends, intersect, span

MARGIN = 4
SMALLEST_TILE = 16  # sizes up to this one compile to the same tiles
_SIXTEEN_BIT = ["fp16", "bf16"]


def kind_of(problem: Problem) -> Condition:
    """What shapes must have in common for one's times to say anything about another's."""
    traits = problem.traits()
    if "dtype" in traits:
        return {"dtype": _SIXTEEN_BIT if traits["dtype"] in _SIXTEEN_BIT else [traits["dtype"]]}
    hint = {"hint": [traits["hint"]]} if traits["hint"] else {}
    return {"dims": {"min": traits["dims"], "max": traits["dims"]}, **hint, "atomic": traits["atomic"]}


def sizes_of(op: str, traits: Traits) -> list[str]:
    """The traits that are sizes of this kind of kernel."""
    if "dims" not in traits:
        return ["m", "n", "k", "mn", *(["batch"] if op == "bmm" else [])]
    return [*"xyz"[: traits["dims"]], *(["r"] if op != "pointwise" else [])]


def reach_of(problems: Sequence[Problem]) -> Condition:
    """One box around problems of one kind: no gaps, and nothing far from them in any size."""
    traits = [problem.traits() for problem in problems]
    sizes = {name: _widened(name, [shape[name] for shape in traits]) for name in sizes_of(problems[0].op, traits[0])}
    if "mn" in sizes:
        (least_m, most_m), (least_n, most_n), (least, most) = (ends(sizes[name]) for name in ("m", "n", "mn"))
        sizes["mn"] = span(least if least > least_m * least_n else 1, most)
        if most >= most_m * most_n:
            del sizes["mn"]["max"]
    return intersect(kind_of(problems[0]), sizes) or {}


def _widened(name: str, sizes: list[int]) -> dict[str, int]:
    """Ends are powers of two, so that a run on nearly the same shapes has the same reach."""
    sides = 2 if name == "mn" else 1
    margin, alike = MARGIN**sides, 1 if name == "batch" else SMALLEST_TILE**sides
    low = next_power_of_two(min(sizes)) // margin if min(sizes) > alike else 1
    return span(low, next_power_of_two(max(*sizes, alike) * margin + 1) // 2)
