"""Shape classes, grown as a decision tree whose leaves each hold a few configs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from autotune_configs.lookup import Condition
from roofline.config_array import Floats, Ints, Mask
from tuner.selection.losses import Losses
from tuner.selection.questions import Question, Questions
from tuner.selection.subsets import choose, served

MAX_CLASSES = 16
_FEWEST_SIZES = 3  # distinct sizes in a class
_LEAST_GAIN = 0.03  # of a split, in log time summed over shapes of average weight
_LEAST_MEAN_GAIN = 1e-4
_QUESTIONS_TRIED = 4
_NEIGHBOUR_WEIGHT = 0.03  # of a shape just outside a class, beside one inside
_NEAR_BEST = 0.001  # a neighbour may speak only for a config that is this close on one of the class's own shapes
_NEIGHBOUR_DOUBLINGS = 2  # over which that weight falls to 1/e


@dataclass(frozen=True)
class ShapeGroup:
    """All that is known of one kind of shape."""

    losses: Losses
    questions: Questions


@dataclass(frozen=True)
class ShapeClass:
    kind: ShapeGroup
    tests: tuple[Condition, ...]  # the answers that lead here
    members: Mask  # the shapes that it covers
    distances: Floats  # of every shape from the class, in doublings of a size
    known: Mask  # the shapes of the kind that it may learn from
    budget: int

    @cached_property
    def rows(self) -> Ints:
        return (self.members & self.known).nonzero()[0]

    def choice(self, budget: int) -> list[int]:
        """Shapes just outside have a small say, since they resemble the unseen shapes at the class's edges."""
        losses = self.kind.losses
        nearness = _NEIGHBOUR_WEIGHT * np.exp(-self.distances / _NEIGHBOUR_DOUBLINGS)
        weights = np.where(self.members, losses.weights, np.median(losses.weights[self.rows]) * nearness)
        own = losses.judged[self.rows]
        earning = own.min(axis=0) < _NEAR_BEST
        earning[choose(own, losses.weights[self.rows], budget, losses.has_headroom)] = True
        pool = earning.nonzero()[0]
        picks = choose(losses.judged[self.known][:, pool], weights[self.known], budget, losses.has_headroom[pool])
        return pool[picks].tolist()

    @cached_property
    def columns(self) -> list[int]:
        """The best for its own shapes alone, by which splits are judged."""
        losses = self.kind.losses
        return choose(losses.judged[self.rows], losses.weights[self.rows], self.budget, losses.has_headroom)

    @cached_property
    def loss(self) -> float:
        losses = self.kind.losses
        return float(losses.weights[self.rows] @ served(losses.judged[self.rows], self.columns))

    @cached_property
    def best_split(self) -> tuple[float, list["ShapeClass"]]:
        """The gain, and the two halves."""
        splits = [self._split(question) for question in self._promising_questions()]
        gains = [self.loss - sum(half.loss for half in halves) for halves in splits]
        return (max(gains), splits[int(np.argmax(gains))]) if splits else (0.0, [])

    def _split(self, question: Question) -> list["ShapeClass"]:
        sides = ((question.yes, question.answers), (question.no, ~question.answers))
        return [
            replace(
                self,
                tests=(*self.tests, test),
                members=self.members & side,
                distances=self.distances + question.margins * ~side,
            )
            for test, side in sides
        ]

    def _promising_questions(self) -> list[Question]:
        """Solving both halves for every question is slow, so rank them by what one change of config gains."""
        questions = self.kind.questions.dividing(self.rows, _FEWEST_SIZES)
        if not questions:
            return []
        judged, weights = self.kind.losses.judged[self.rows], self.kind.losses.weights[self.rows]
        kept = [[other for other in self.columns if other != column] for column in self.columns]
        kept += [self.columns] if len(self.columns) < self.budget else []
        changed = np.hstack([np.minimum(judged, served(judged, others)[:, None]) for others in kept])
        yes = (np.array([question.answers[self.rows] for question in questions]) * weights) @ changed
        totals = yes.min(axis=1) + (weights @ changed - yes).min(axis=1)
        return [questions[index] for index in np.argsort(totals.round(9), kind="stable")[:_QUESTIONS_TRIED]]


def grow(kinds: list[ShapeGroup], learn_from: list[Mask], budget: int) -> list[ShapeClass]:
    """Split the class that gains most, for as long as a gain is more than a few shapes' chance."""
    classes = [
        ShapeClass(kind, (), np.ones_like(known), np.zeros(len(known)), known, budget)
        for kind, known in zip(kinds, learn_from, strict=True)
        if known.any()
    ]
    weights = np.concatenate([kind.losses.weights for kind in kinds])
    least_gain = max(_LEAST_GAIN * weights.mean(), _LEAST_MEAN_GAIN * weights.sum())
    while 0 < len(classes) < MAX_CLASSES:
        index = max(range(len(classes)), key=lambda index: classes[index].best_split[0])
        gain, halves = classes[index].best_split
        if gain < least_gain:
            break
        classes[index : index + 1] = halves
    return classes
