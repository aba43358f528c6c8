"""Spell a list of boxes as a set's `when` and `within`, in as few tests as hold the same shapes."""

from collections.abc import Iterable
from typing import Any

from autotune_configs.conditions import Condition
from autotune_configs.regions import Regions, ends, span


def as_when_and_within(boxes: Iterable[Condition], regions: Regions) -> tuple[Condition, list[Condition]]:
    """The least box around them all, and what each adds to its tests. One box needs no `within`."""
    fewest = _outermost(joined(boxes), regions)
    if len(fewest) == 1:
        return fewest[0], []
    when = _hull(fewest)
    return when, [beyond(box, when, regions) for box in fewest]


def beyond(box: Condition, when: Condition, regions: Regions) -> Condition:
    """The box without the tests that every shape of `when` passes anyway."""
    return {name: test for name, test in box.items() if not regions.contains({name: test}, when)}


def joined(boxes: Iterable[Condition]) -> list[Condition]:
    """The same shapes in fewer boxes: two become one where their union is a box."""
    done: list[Condition] = []
    for box in boxes:
        while partners := [other for other in done if _union_is_box(other, box)]:
            done.remove(partners[0])
            box = _hull([partners[0], box])
        done.append(box)
    return done


def _outermost(boxes: list[Condition], regions: Regions) -> list[Condition]:
    """Without the boxes that lie inside another."""
    kept: list[Condition] = []
    for box in boxes:
        if not any(regions.contains(other, box) for other in kept):
            kept = [*(other for other in kept if not regions.contains(box, other)), box]
    return kept


def _union_is_box(first: Condition, second: Condition) -> bool:
    """Whether they differ in one test at most, and leave no gap in it."""
    differing = [name for name in first | second if first.get(name) != second.get(name)]
    if len(differing) != 1:
        return not differing
    tests = first.get(differing[0]), second.get(differing[0])
    if not (isinstance(tests[0], dict) and isinstance(tests[1], dict)):
        return True
    (_, lower_end), (upper_start, _) = sorted([ends(tests[0]), ends(tests[1])])
    return upper_start <= lower_end + 1


def _hull(boxes: list[Condition]) -> Condition:
    in_all = [name for name in boxes[0] if all(name in box for box in boxes)]
    tests = {name: _loosest([box[name] for box in boxes]) for name in in_all}
    return {name: test for name, test in tests.items() if test not in (None, {})}


def _loosest(tests: list[Any]) -> Any:
    """The tightest test that passes all that these do. None where that is no test at all."""
    if all(test == tests[0] for test in tests):
        return tests[0]
    if isinstance(tests[0], dict):
        lows, highs = zip(*map(ends, tests), strict=True)
        return span(min(lows), max(highs))
    return sorted({value for test in tests for value in test}) if isinstance(tests[0], list) else None
