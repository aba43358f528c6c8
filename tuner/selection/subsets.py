"""The few columns of a loss table that serve its rows best: chosen greedily, then improved by swaps."""

from dataclasses import dataclass

import numpy as np

from roofline.config_array import Floats
from tuner.selection.losses import FAILED

_LEAST_GAIN = 1e-4  # of the mean loss; a candidate that gains less is not worth its compile


def choose(losses: Floats, weights: Floats, budget: int) -> list[int]:
    """At most `budget` columns."""
    table = _Table(losses, weights / weights.sum())
    chosen, total = table.greedy(budget)
    return table.without_idle(table.swapped(chosen, total))


def served(losses: Floats, columns: list[int]) -> Floats:
    """Each row's loss when Inductor picks the best of these columns."""
    return losses[:, columns].min(axis=1, initial=FAILED)


@dataclass(frozen=True)
class _Table:
    losses: Floats
    weights: Floats  # of the rows; they add up to 1

    def greedy(self, budget: int) -> tuple[list[int], float]:
        """Add the column that gains most, until none gains enough. Returns the columns and their mean loss."""
        chosen: list[int] = []
        total = np.inf
        while len(chosen) < budget:
            column, new_total = self._best_addition(chosen)
            if total - new_total < _LEAST_GAIN:
                break
            chosen, total = [*chosen, column], new_total
        return chosen, total

    def swapped(self, chosen: list[int], total: float) -> list[int]:
        """Offer each place in turn to its best replacement, until a whole round changes nothing."""
        unbeaten = 0
        while unbeaten < len(chosen):
            oldest, *others = chosen
            column, new_total = self._best_addition(others)
            if new_total < total - 1e-9:
                chosen, total, unbeaten = [*others, column], new_total, 1
            else:
                chosen, unbeaten = [*others, oldest], unbeaten + 1
        return chosen

    def without_idle(self, chosen: list[int]) -> list[int]:
        """Drop any early pick that the later ones have left with nothing to win."""
        for column in list(chosen):
            others = [other for other in chosen if other != column]
            gain = self.weights @ (served(self.losses, others) - served(self.losses, chosen))
            if others and gain < _LEAST_GAIN / 2:
                chosen = others
        return chosen

    def _best_addition(self, chosen: list[int]) -> tuple[int, float]:
        totals = self.weights @ np.minimum(self.losses, served(self.losses, chosen)[:, None])
        return int(totals.argmin()), float(totals.min())
