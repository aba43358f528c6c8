"""The few columns of a loss table that serve its rows best: chosen greedily, then improved by swaps."""

from dataclasses import dataclass

import numpy as np

from roofline.config_array import Floats, Mask
from tuner.selection.losses import FAILED

_LEAST_GAIN = 1e-4  # of the mean loss; a candidate that gains less is not worth its compile


def choose(losses: Floats, weights: Floats, budget: int, has_headroom: Mask) -> list[int]:
    """At most `budget` columns, one of them with headroom if any such column works."""
    table = _Table(losses, weights / weights.sum(), has_headroom & (losses.min(axis=0) < FAILED))
    chosen, total = table.greedy(budget)
    return table.without_idle(table.swapped(chosen, total))


def served(losses: Floats, columns: list[int]) -> Floats:
    """Each row's loss when Inductor picks the best of these columns."""
    return losses[:, columns].min(axis=1, initial=FAILED)


@dataclass(frozen=True)
class _Table:
    losses: Floats
    weights: Floats  # of the rows; they add up to 1
    roomy: Mask  # the columns with headroom that work on some row

    def greedy(self, budget: int) -> tuple[list[int], float]:
        """Add the column that gains most, until none gains enough. Returns the columns and their mean loss."""
        chosen: list[int] = []
        total = np.inf
        while len(chosen) < budget:
            is_last = len(chosen) == budget - 1
            column, new_total = self._best_addition(chosen, ensure_headroom=is_last)
            if total - new_total < _LEAST_GAIN:
                if not self._lacks_headroom(chosen):
                    break
                column, new_total = self._best_addition(chosen, ensure_headroom=True)
            chosen, total = [*chosen, column], new_total
        return chosen, total

    def swapped(self, chosen: list[int], total: float) -> list[int]:
        """Offer each place in turn to its best replacement, until a whole round changes nothing."""
        unbeaten = 0
        while unbeaten < len(chosen):
            oldest, *others = chosen
            column, new_total = self._best_addition(others, ensure_headroom=True)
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
            keeps_headroom = self._lacks_headroom(others) == self._lacks_headroom(chosen)
            if others and keeps_headroom and gain < _LEAST_GAIN / 2:
                chosen = others
        return chosen

    def _best_addition(self, chosen: list[int], ensure_headroom: bool) -> tuple[int, float]:
        totals = self.weights @ np.minimum(self.losses, served(self.losses, chosen)[:, None])
        if ensure_headroom and self._lacks_headroom(chosen):
            totals[~self.roomy] = np.inf
        return int(totals.argmin()), float(totals.min())

    def _lacks_headroom(self, chosen: list[int]) -> bool:
        return bool(self.roomy.any() and not self.roomy[chosen].any())
