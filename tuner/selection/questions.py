"""The yes-or-no questions about a shape by which some shapes can be split in two."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from autotune_configs.conditions import Condition, matches
from autotune_configs.problems import Problem
from autotune_configs.regions import Regions
from autotune_configs.targets import next_power_of_two
from autotune_configs.traits import Choice, Flag, Size
from roofline.config_array import Floats, Ints, Mask
from tuner.families import SCHEMAS
from tuner.selection.coverage import MARGIN


@dataclass(frozen=True)
class Question:
    yes: Condition
    no: Condition
    answers: Mask  # for each shape
    margins: Floats  # how many doublings of a size would change each shape's answer; 1 for other tests


class Questions:
    """All the questions that the op's traits allow about the shapes of one group."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        schema = SCHEMAS[problems[0].op]
        self._regions = Regions(schema)
        self._traits = [problem.traits() for problem in problems]
        sizes = {size: np.array([shape[size.name] for shape in self._traits]) for size in schema.sizes_of(problems[0])}
        self.sizes: Ints = np.column_stack(list(sizes.values()))  # a row for each shape
        self.size_ids: Ints = np.unique(self.sizes, axis=0, return_inverse=True)[1].ravel()  # equal for equal rows
        self._ladders = [self._ladder(size, values) for size, values in sizes.items()]

        splitting = [trait for trait in schema.traits if trait.role == "split"]
        self._others = [self._question(trait.name, True) for trait in splitting if isinstance(trait, Flag)]
        for trait in splitting:
            if isinstance(trait, Choice):
                self._others += [self._question(trait.name, list(values)) for values in trait.splits]

    def dividing(self, rows: Ints, fewest_sizes: int) -> list[Question]:
        """The questions that leave enough distinct sizes of `rows` on each side. One size in four layouts is one."""
        questions = []
        for ladder in self._ladders:
            for _, same_split in groupby(ladder, key=lambda question: question.answers[rows].sum()):
                questions.append(_place_in_gap(list(same_split)))

        def sizes_on_smaller_side(question: Question) -> int:
            ids, answers = self.size_ids[rows], question.answers[rows]
            return min(int(np.count_nonzero(np.bincount(ids[side]))) for side in (answers, ~answers))

        return [question for question in questions + self._others if sizes_on_smaller_side(question) >= fewest_sizes]

    def _ladder(self, size: Size, values: Ints) -> list[Question]:
        """Ask whether the size is at most 2^n, for each power of two that has shapes on both sides."""
        least = max(next_power_of_two(int(values.min())), size.smallest_split)
        limits = [1 << power for power in range(least.bit_length() - 1, (int(values.max()) - 1).bit_length())]
        return [
            Question(*self._sides(size.name, {"max": limit}), values <= limit, np.abs(np.log2(values / limit)))
            for limit in limits
        ]

    def _question(self, name: str, test: Any) -> Question:
        yes, no = self._sides(name, test)
        answers = np.array([matches(yes, shape) for shape in self._traits])
        return Question(yes, no, answers, np.ones(len(answers)))

    def _sides(self, name: str, test: Any) -> tuple[Condition, Condition]:
        return {name: test}, {name: self._regions.opposites(name, test)[0]}


def _place_in_gap(limits: list[Question]) -> Question:
    """Choose among limits that fall in one gap between the tuned sizes.

    Large tiles clamp to small shapes, but small tiles do not grow, so most of a wide gap goes to the large side.
    """
    middle, at_margin = (len(limits) - 1) // 2, MARGIN.bit_length() - 1
    return limits[min(middle, at_margin)]
