"""The tests by which a class can be split in two."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from autotune_configs.lookup import Condition, matches, next_power_of_two
from autotune_configs.problems import Problem
from autotune_configs.regions import opposites
from roofline.config_array import Floats, Ints, Mask
from tuner.selection.coverage import MARGIN, SMALLEST_TILE, sizes_of

_LAYOUT_TESTS = (["nn", "nt"], ["nn", "tn"], ["nt"], ["tn"], ["nn"], ["tt"])


@dataclass(frozen=True)
class Question:
    yes: Condition
    no: Condition
    answers: Mask  # for each shape
    margins: Floats  # how many doublings of a size would change each shape's answer; 1 for other tests


class Questions:
    def __init__(self, problems: Sequence[Problem]) -> None:
        traits = [problem.traits() for problem in problems]
        sizes = {name: np.array([shape[name] for shape in traits]) for name in sizes_of(problems[0].op, traits[0])}
        self.sizes: Ints = np.column_stack(list(sizes.values()))
        self.size_ids: Ints = np.unique(self.sizes, axis=0, return_inverse=True)[1].ravel()
        self._by_size = [
            [_up_to(name, limit, values) for limit in _limits(name, values)] for name, values in sizes.items()
        ]
        tests: list[Condition] = [{name: True} for name in traits[0] if name.endswith("_aligned")]
        tests += [{"layout": layouts} for layouts in _LAYOUT_TESTS if "layout" in traits[0]]
        self._others = [
            _question(test, np.array([matches(test, shape) for shape in traits]), np.ones(len(traits)))
            for test in tests
        ]

    def dividing(self, rows: Ints, fewest_sizes: int) -> list[Question]:
        """Those that leave enough distinct sizes on each side; one size in four layouts is still one example."""
        questions = []
        for limits in self._by_size:
            for _, alike in groupby(limits, key=lambda question: question.answers[rows].sum()):
                questions.append(_in_gap(list(alike)))
        ids = self.size_ids[rows]
        return [
            question
            for question in questions + self._others
            if all(
                np.count_nonzero(np.bincount(ids[question.answers[rows] == side])) >= fewest_sizes for side in (0, 1)
            )
        ]


def _in_gap(limits: list[Question]) -> Question:
    """Large tiles clamp to small shapes, but small tiles do not grow: most of a wide gap goes to the large side."""
    return limits[min((len(limits) - 1) // 2, MARGIN.bit_length() - 1)]


def _limits(name: str, sizes: Ints) -> list[int]:
    least = max(next_power_of_two(int(sizes.min())), SMALLEST_TILE if name in ("m", "n", "k") else 1)
    return [1 << power for power in range(least.bit_length() - 1, (int(sizes.max()) - 1).bit_length())]


def _up_to(name: str, limit: int, sizes: Ints) -> Question:
    return _question({name: {"max": limit}}, sizes <= limit, np.abs(np.log2(sizes / limit)))


def _question(yes: Condition, answers: Mask, margins: Floats) -> Question:
    ((name, test),) = yes.items()
    return Question(yes, {name: opposites(name, test)[0]}, answers, margins)
