"""Carrying out a plan: the fitted constants, and how they and each released version score on shapes held out."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from roofline.physics import Physics
from tools.fit_physics.cases import Case, splits
from tools.fit_physics.plans import Plan, Source
from tools.fit_physics.solver import fit
from tuner.evaluation import Scores, ranking_scores

TOLERANCE = 0.01  # between a shipped constant and the fit: its rounding, and another machine's arithmetic

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FitOutcome:
    plan: Plan
    fitted: dict[str, float]
    held_out: list[tuple[Case, Physics[Any]]]  # each with a fit that did not see it

    def differences(self, physics: Physics[Any]) -> list[float]:
        """For each constant, the share by which the larger of its values here and in `physics` exceeds the other."""
        pairs = [(self.fitted[name], value) for name, value in self.plan.values_in(physics).items()]
        return [max(pair) / min(pair) - 1 for pair in pairs]

    @property
    def reproduces_shipped(self) -> bool:
        return max(self.differences(self.plan.model.PHYSICS[-1])) <= TOLERANCE

    def scores(self, source: Source, physics: Physics[Any] | None = None) -> Scores:
        """The scores of `physics` on one recording's held-out shapes, or without it those of the fit."""
        estimated = [
            (replace(case.shape, times_us=case.times_us), case.estimates_us(physics or fitted))
            for case, fitted in self.held_out
            if case.source == source
        ]
        scores = ranking_scores(estimated)
        return replace(scores, first=np.nan, first_three=np.nan) if source.library else scores


def carry_out(plan: Plan, cases: Sequence[Case]) -> FitOutcome:
    """Fit the plan's constants, and pair each held-out shape with a fit that did not see it.

    Large data has one split, whose held-out shapes stay out of the result too. Small data is held out a fold at a
    time, and the result is then fitted on all of it.
    """
    all_splits, held_out = splits(cases), []
    for split in all_splits:
        log.info("%s: fitting on %d shapes, and holding out %d", plan.name, len(split.train), len(split.test))
        values = fit(plan, split.train)
        physics = plan.physics_with(values)
        held_out += [(case, physics) for case in split.test]
    if len(all_splits) > 1:
        log.info("%s: fitting on all %d shapes", plan.name, len(cases))
        values = fit(plan, cases)
    return FitOutcome(plan, values, held_out)
