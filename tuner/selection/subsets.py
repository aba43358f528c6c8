"""The few columns of a loss table that serve its rows best: chosen greedily, then improved by swaps."""

import numpy as np

from roofline.config_array import Floats, Mask
from tuner.selection.losses import FAILED

_LEAST_GAIN = 1e-4  # of the mean loss; a candidate that gains less is not worth its compile


def choose(losses: Floats, weights: Floats, budget: int, has_headroom: Mask) -> list[int]:
    """At most `budget` columns, one of them with headroom if any such column works."""
    weights = weights / weights.sum()
    roomy = has_headroom & (losses.min(axis=0) < FAILED)

    def best_partner(others: list[int], needs_headroom: bool) -> tuple[int, float]:
        totals = weights @ np.minimum(losses, served(losses, others)[:, None])
        if needs_headroom and roomy.any() and not roomy[others].any():
            totals[~roomy] = np.inf
        return int(totals.argmin()), float(totals.min())

    chosen: list[int] = []
    total = np.inf
    while len(chosen) < budget:
        column, with_it = best_partner(chosen, len(chosen) == budget - 1)
        if total - with_it < _LEAST_GAIN:
            if roomy[chosen].any() or not roomy.any():
                break
            column, with_it = best_partner(chosen, True)
        chosen, total = [*chosen, column], with_it
    settled = 0
    while settled < len(chosen):
        column, swapped = best_partner(chosen[1:], True)
        improves = swapped < total - 1e-9
        chosen = [*chosen[1:], column if improves else chosen[0]]
        total, settled = (swapped, 1) if improves else (total, settled + 1)
    return _without_idle(losses, weights, chosen, roomy)


def served(losses: Floats, columns: list[int]) -> Floats:
    """Each row's loss when Inductor picks the best of these columns."""
    return losses[:, columns].min(axis=1, initial=FAILED)


def _without_idle(losses: Floats, weights: Floats, chosen: list[int], roomy: Mask) -> list[int]:
    """Swaps can leave an early pick with nothing to win."""
    for column in list(chosen):
        others = [other for other in chosen if other != column]
        gain = weights @ (served(losses, others) - served(losses, chosen))
        if others and roomy[others].any() == roomy[chosen].any() and gain < _LEAST_GAIN / 2:
            chosen = others
    return chosen
