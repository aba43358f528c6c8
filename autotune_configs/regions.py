"""Set operations on conditions, for merging and linting. A condition is a box in the space of an op's shapes."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from autotune_configs.conditions import Condition
from autotune_configs.schema import OpSchema
from autotune_configs.sets import ConfigSet
from autotune_configs.traits import Choice, Size

_LARGEST_SIZE = 2**48


def ends(test: dict[str, int]) -> tuple[int, int]:
    """The least and the largest size that a range passes."""
    return test.get("min", 1), test.get("max", _LARGEST_SIZE)


def span(low: int, high: int) -> dict[str, int]:
    """The range with these ends. An end that excludes nothing is not written."""
    test = {}
    if low > 1:
        test["min"] = low
    if high < _LARGEST_SIZE:
        test["max"] = high
    return test


def product_ends(box: Condition, product: Size) -> tuple[int, int]:
    """The least and the largest value of a product that the box's ranges for its factors allow."""
    lows, highs = zip(*(ends(box.get(factor, {})) for factor in product.product_of), strict=True)
    return math.prod(lows), math.prod(highs)


@dataclass(frozen=True)
class Regions:
    """The operations for one op. A test of a trait that the op does not declare raises `UndeclaredTrait`."""

    schema: OpSchema

    def intersect(self, first: Condition, second: Condition) -> Condition | None:
        """The shapes in both boxes, or None if there are none."""
        common = {}
        for name in first.keys() & second.keys():
            common[name] = _common(first[name], second[name])
            if common[name] is None:
                return None
        both = self.schema.in_order(first | second | common)
        box = {name: test for name, test in both.items() if test != {}}
        return box if self._products_are_possible(box) else None

    def subtract(self, box: Condition, holes: Iterable[Condition]) -> list[Condition]:
        """Disjoint boxes that hold the shapes of `box` outside every hole."""
        pieces = [box]
        for hole in holes:
            pieces = [rest for piece in pieces for rest in self._outside(piece, hole)]
        return pieces

    def covered_by(self, entry: ConfigSet) -> list[Condition]:
        """Boxes that together hold exactly the shapes of a set. Those from different `within` boxes may overlap."""
        return [piece for box in self.boxes_of(entry) for piece in self.subtract(box, entry.unless)]

    def boxes_of(self, entry: ConfigSet) -> list[Condition]:
        """Each box of a set's `within` as far as it passes `when`; or `when` alone. `unless` is not taken out."""
        boxes = [self.intersect(entry.when, box) for box in entry.within or [{}]]
        return [box for box in boxes if box is not None]

    def around(self, entry: ConfigSet) -> Condition:
        """One box that holds all of a set's shapes: its `when`, narrowed to what its `within` spans."""
        if not entry.within:
            return entry.when
        spanned = {}
        for name in entry.within[0]:
            tests = [box.get(name) for box in entry.within]
            if None not in tests and (widest := _widest(tests)) is not None:
                spanned[name] = widest
        return self.intersect(entry.when, spanned) or entry.when

    def contains(self, outer: Condition, inner: Condition) -> bool:
        return not self.subtract(inner, [outer])

    def volume(self, box: Condition) -> float:
        """A box's share of all shapes, with sizes on a log scale. Compare it only with its own pieces' volumes."""
        share = 1.0
        for name, test in box.items():
            trait = self.schema.trait(name)
            if isinstance(trait, Size):
                low, high = ends(test)
                share *= math.log((high + 1) / low, _LARGEST_SIZE)
            elif isinstance(trait, Choice):
                share *= len(test) / len(trait.possible_values)
            else:
                share *= 0.5
        return share

    def opposites(self, name: str, test: Any) -> list[Any]:
        """Tests of the trait that together pass what `test` fails."""
        trait = self.schema.trait(name)
        if isinstance(trait, Size):
            low, high = ends(test)
            below, above = (1, low - 1), (high + 1, _LARGEST_SIZE)
            return [span(start, end) for start, end in (below, above) if start <= end]
        if isinstance(trait, Choice):
            others = [value for value in trait.possible_values if value not in test]
            return [others] if others else []
        return [not test]

    def _outside(self, box: Condition, hole: Condition) -> Iterator[Condition]:
        """Slice off, test by test, the part of the box that fails one of the hole's tests."""
        if self.intersect(box, hole) is None:
            yield box
            return
        for name, test in hole.items():
            for opposite in self.opposites(name, test):
                piece = self.intersect(box, {name: opposite})
                if piece is not None:
                    yield piece
            box = self.intersect(box, {name: test}) or box

    def _products_are_possible(self, box: Condition) -> bool:
        for trait in self.schema.traits:
            if isinstance(trait, Size) and trait.product_of:
                least_possible, most_possible = product_ends(box, trait)
                least, most = ends(box.get(trait.name, {}))
                if least_possible > most or least > most_possible:
                    return False
        return True


def _common(first: Any, second: Any) -> Any:
    """The test that passes what both pass, or None if nothing does."""
    if isinstance(first, dict):
        (first_low, first_high), (second_low, second_high) = ends(first), ends(second)
        if first_low > second_high or second_low > first_high:
            return None
        return span(max(first_low, second_low), min(first_high, second_high))
    if isinstance(first, list):
        return [value for value in first if value in second] or None
    return first if first == second else None


def _widest(tests: list[Any]) -> Any:
    """The narrowest test that passes what any of them passes, or None if it would have to pass everything."""
    if isinstance(tests[0], dict):
        lows, highs = zip(*map(ends, tests), strict=True)
        return span(min(lows), max(highs))
    if isinstance(tests[0], list):
        return list(dict.fromkeys(value for test in tests for value in test))
    return tests[0] if len(set(tests)) == 1 else None
