"""The least-squares fit. It works on the logs of the constants, and on the logs of the times.

    loss = mean over shapes of (misses + _REGRET_WEIGHT x regret + _RIVALS_WEIGHT x rivals) + _PULL x drift

    misses   the squared log(estimate / time) of the shape's configs, weighted by their speed
    regret   the time lost by taking the config with the best estimate
    rivals   the time lost by each config that is estimated to beat the fastest one, added up
    drift    the squared log(constant / its start) of all the constants

The pull is weak: it only keeps a constant that the data says nothing about at its start.
"""

import logging
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit, softmax

from roofline.config_array import Floats
from tools.fit_physics.cases import Case
from tools.fit_physics.plans import BOUNDS, Plan

_DIGITS = 3  # significant ones, of a fitted constant

_LEVEL_SHARE = 0.5  # that counts, of the miss that a shape's configs have in common; it changes no ranking
_OUTLIER = 0.1  # a larger miss counts in proportion and not squared
_REGRET_WEIGHT = 0.1
_RIVALS_WEIGHT = 0.06
_LARGEST_RIVAL_LOSS = 0.3
_USUAL_CONFIGS = 29  # of a recorded shape; the rivals in a larger sweep are scaled down to this many
_TEMPERATURE = 0.01  # estimates this close count as partly tied, which gives the ranking a gradient
_RANKING_OFFSET = 0.002  # keeps the square root smooth for a perfect ranking, and only adds a constant to the loss
_PULL = 1e-5

_NUDGE = 1e-6  # of a constant's log, for a finite difference
_TOLERANCE = 1e-5  # a step that improves the loss by a smaller share ends the fit
_MOST_STEPS = 100

log = logging.getLogger(__name__)


def fit(plan: Plan, cases: Sequence[Case]) -> dict[str, float]:
    """The values of the plan's constants that best explain the cases. The current physics gives every other one."""
    names = list(plan.starts)
    starts = np.log(list(plan.starts.values()))
    shapes = Counter(case.source for case in cases)
    total_weight = sum(source.weight for source in shapes)

    def residuals(trials: Floats) -> Floats:
        """A row for each row of `trials`. Each constant becomes a column, so one estimate serves all the trials."""
        physics = plan.physics_with({name: np.exp(trials[:, [index]]) for index, name in enumerate(names)})
        pieces = [np.sqrt(_PULL) * (trials - starts)]
        for case in cases:
            weight = case.source.weight / total_weight / shapes[case.source]
            pieces.append(np.sqrt(weight) * _shape_residuals(case.estimates_us(physics), case.times_us))
        return np.hstack(pieces)

    def jacobian(logs: Floats) -> Floats:
        rows = residuals(np.vstack([logs, logs + _NUDGE * np.eye(len(logs))]))
        return (rows[1:] - rows[0]).T / _NUDGE

    with np.errstate(divide="ignore"):  # a least value of 0 is no bound on the log
        bounds = np.log([BOUNDS.get(name, (0, math.inf)) for name in names]).T
    solution = least_squares(
        lambda logs: residuals(logs[None])[0], starts, jacobian, bounds, ftol=_TOLERANCE, max_nfev=_MOST_STEPS
    )
    if not solution.success:
        log.warning("%s: the fit had not settled after %d steps", plan.name, _MOST_STEPS)
    return {name: float(f"{value:.{_DIGITS}g}") for name, value in zip(names, np.exp(solution.x), strict=True)}


def _shape_residuals(estimates_us: Floats, times_us: Floats) -> Floats:
    """Numbers whose squares add up to one shape's loss, in a row for each trial."""
    log_estimates, log_times = np.log(estimates_us), np.log(times_us)
    gaps = log_times - log_times.min()

    shares = softmax(-gaps)  # a slow config is never chosen, so its exact time matters less
    misses = log_estimates - log_times
    misses -= (1 - _LEVEL_SHARE) * (shares * misses).sum(-1, keepdims=True)
    softened = misses / (1 + (misses / _OUTLIER) ** 2) ** 0.25

    chosen = softmax(-log_estimates / _TEMPERATURE, axis=-1)
    regret = (chosen * gaps).sum(-1, keepdims=True)

    ahead_of_fastest = expit((log_estimates[:, [gaps.argmin()]] - log_estimates) / _TEMPERATURE)
    rivals = (ahead_of_fastest * np.minimum(gaps, _LARGEST_RIVAL_LOSS)).sum(-1, keepdims=True)
    rivals *= min(_USUAL_CONFIGS / len(gaps), 1)

    ranking = _REGRET_WEIGHT * regret + _RIVALS_WEIGHT * rivals + _RANKING_OFFSET
    return np.hstack([np.sqrt(shares) * softened, np.sqrt(ranking)])
