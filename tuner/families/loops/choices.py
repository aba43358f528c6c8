"""The other answers that are worth timing for a reduction: persistent or looped, its splits, and a mix-order split."""

import math
import re
from typing import NamedTuple

from roofline.gpus import Gpu
from tuner.families.choices import Answer, Choices, Site, Standing
from tuner.families.loops.choice_hook import MIX_ORDER_SPLIT, PERSISTENT, SPLITS, is_legal_choice

_STAGES = {PERSISTENT: 1, MIX_ORDER_SPLIT: 1, SPLITS: 2}  # a split must beat the best unsplit kernel
_FACTORS = (2, 1 / 2, 4, 1 / 4)  # of Inductor's own number
_SHORTEST_LOOP = 64  # a shorter row is one block either way
_LONGEST_STRIDED_ROW = 1024  # held whole, a longer one leaves no registers for the columns beside it
_SHORTEST_SPLIT = {"inner": 512, "outer": 8}  # elements
_BLOCKS_THAT_FILL_A_CU = 4
_NEAR = 1.25  # how far from a wanted number of splits a divisor of the row may be


class _Question(NamedTuple):
    choice: str
    x: int
    r: int
    hint: str
    own: int


class LoopChoices(Choices):
    FOLLOW_UPS = "tuner.families.loops.workspace:workspace_sums"

    def stage(self, site: Site) -> int | None:
        return _STAGES.get(site.key.partition(" ")[0])

    def own(self, site: Site) -> Answer:
        question = _question(site)
        return Answer(choices=((question.choice, question.own),))

    def is_benchmarked(self, site: Site) -> bool:
        return _question(site).choice == MIX_ORDER_SPLIT

    def alternatives(self, site: Site, standing: Standing | None, gpu: Gpu) -> list[Answer]:
        question = _question(site)
        if "x~" in site.name:  # a symbolic number of rows, of which only one would be timed
            return []
        if question.choice == PERSISTENT:
            values = [1 - question.own] if _may_gain_by_switching(question) else []
        elif question.choice == SPLITS:
            values = _other_splits(question, gpu)
        else:
            values = [int(question.own * factor) for factor in _FACTORS]
        legal = [value for value in dict.fromkeys(values) if is_legal_choice(question.choice, value, question.r)]
        return [Answer(choices=((question.choice, value),)) for value in legal if value != question.own]


def _question(site: Site) -> _Question:
    """Read the name that the hook gives its lookup."""
    found = re.fullmatch(r"(\w+) x[=~](\d+) r=(\d+) ?(\w*), where Inductor picks (\d+)", site.name)
    assert found, site.name
    return _Question(found[1], int(found[2]), int(found[3]), found[4], int(found[5]))


def _may_gain_by_switching(question: _Question) -> bool:
    if question.own:
        return question.r >= _SHORTEST_LOOP
    return question.hint == "inner" or question.r <= _LONGEST_STRIDED_ROW


def _other_splits(question: _Question, gpu: Gpu) -> list[int]:
    if question.own > 1:
        wanted = [question.own * factor for factor in _FACTORS] + [1]
    elif question.x < _BLOCKS_THAT_FILL_A_CU * gpu.cus:
        wanted = [2, 4, 8]
    else:
        return []
    most = question.r // _SHORTEST_SPLIT[question.hint]
    return [_even_split_near(splits, question.r) for splits in wanted if splits <= max(most, 1)]


def _even_split_near(wanted: float, r: int) -> int:
    """A divisor of the row where one is near, as its kernel needs no mask. Otherwise, one that leaves none empty."""
    near = range(max(math.ceil(wanted / _NEAR), 1), math.floor(wanted * _NEAR) + 1)
    divisors = [splits for splits in near if r % splits == 0]
    if divisors:
        return min(divisors, key=lambda splits: abs(splits - wanted))
    return math.ceil(r / math.ceil(r / max(round(wanted), 1)))
