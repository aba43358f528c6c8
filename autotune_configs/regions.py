"""A set's `when` is a box of shapes. These are the sums on boxes that merging and linting need."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from autotune_configs.lookup import Condition, gemm_traits, loop_traits
from autotune_configs.names import DTYPE_BYTES, LAYOUTS
from autotune_configs.problems import HINTS

_VALUES = {"dtype": tuple(DTYPE_BYTES), "layout": LAYOUTS, "hint": ("", *HINTS)}
_ORDER = (*gemm_traits("fp16", 1, 1, 1), *loop_traits(1))
_LARGEST_SIZE = 2**48


def ends(test: dict[str, int]) -> tuple[int, int]:
    return test.get("min", 1), test.get("max", _LARGEST_SIZE)


def span(low: int, high: int) -> dict[str, int]:
    """The inverse of `ends`: a limit that excludes nothing is not written."""
    return ({"min": low} if low > 1 else {}) | ({"max": high} if high < _LARGEST_SIZE else {})


def intersect(first: Condition, second: Condition) -> Condition | None:
    """None when no shape is in both."""
    both = first | second
    for name in first.keys() & second.keys():
        both[name] = _common(first[name], second[name])
        if both[name] is None:
            return None
    box = {name: both[name] for name in _ORDER if name in both and both[name] != {}}
    return box if _product_is_possible(box) else None


def subtract(box: Condition, holes: Iterable[Condition]) -> list[Condition]:
    """Disjoint boxes that hold the shapes of `box` outside every hole."""
    pieces = [box]
    for hole in holes:
        pieces = [rest for piece in pieces for rest in _outside(piece, hole)]
    return pieces


def volume(box: Condition) -> float:
    """With sizes on a log scale. Only the volumes of a box and its own pieces can be compared."""
    share = 1.0
    for name, test in box.items():
        if isinstance(test, dict):
            low, high = ends(test)
            share *= math.log((high + 1) / low, _LARGEST_SIZE)
        else:
            share *= len(test) / len(_VALUES[name]) if isinstance(test, list) else 0.5
    return share


def opposites(name: str, test: Any) -> list[Any]:
    """Tests that together pass what `test` fails."""
    if isinstance(test, dict):
        low, high = ends(test)
        return [span(*side) for side in ((1, low - 1), (high + 1, _LARGEST_SIZE)) if side[0] <= side[1]]
    if isinstance(test, list):
        others = [value for value in _VALUES[name] if value not in test]
        return [others] if others else []
    return [not test]


def _outside(box: Condition, hole: Condition) -> Iterator[Condition]:
    if intersect(box, hole) is None:
        yield box
        return
    for name, test in hole.items():
        for opposite in opposites(name, test):
            if (piece := intersect(box, {name: opposite})) is not None:
                yield piece
        box = intersect(box, {name: test}) or box


def _common(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        lows, highs = zip(ends(first), ends(second), strict=True)
        return span(max(lows), min(highs)) if max(lows) <= min(highs) else None
    if isinstance(first, list):
        return [value for value in first if value in second] or None
    return first if first == second else None


def _product_is_possible(box: Condition) -> bool:
    (least_m, most_m), (least_n, most_n), (least, most) = (ends(box.get(name, {})) for name in ("m", "n", "mn"))
    return least_m * least_n <= most and least <= most_m * most_n
