"""Where the model is wrong: a Gaussian process on log(time / estimate), in two levels.

One level is shared by all the shapes of a run, and the other belongs to one shape.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.special import ndtr

from autotune_configs.configs import knobs_of
from roofline.config_array import Floats, Ints
from roofline.pruning import Pruned

# Spreads are standard deviations of log time.
_SHARED_SPREAD = 0.1
_LEVEL_SPREAD = 1.0
_UNTRUSTED_SPREAD = 0.12
_TRUSTED_SPREAD = 0.05
_SLOPE_SPREAD = 0.3  # the model may overstate or understate how much slower a config is
_UNIQUE = 0.15  # of a config's spread, which no neighbour shares
_NOISE = 0.005
_PRIOR_TRIALS = 4  # how many trials it takes to outweigh the spreads above
_WORST_SURPRISE = 0.7  # a tenfold slowdown says no more about its neighbours than this
_FAILURE_SHARPNESS = 5  # failure is more local than speed: the best config is often next to one

_KNOB_LENGTH = 2.5  # in doublings
_TERM_LENGTH = 0.5
_BASIS_SIZE = 96


def coordinates(pruned: Pruned, which: Ints) -> Floats:
    """Configs are alike when their knobs are, and when the same terms bound them."""
    configs, estimate = pruned.configs, pruned.estimate
    weights = np.array([[knob.search_weight / _KNOB_LENGTH] for knob in knobs_of(configs.kind).values()])
    knobs = np.log2(np.maximum(configs.columns[:, which], 0.5)) * weights
    shares = [term[which] / estimate.time_us[which] / _TERM_LENGTH for term in estimate.terms_us.values()]
    return np.vstack([knobs, *shares]).T


class SharedPrior:
    """The shared level: a linear model on random Fourier features, so its cost does not grow with the run."""

    def __init__(self) -> None:
        self._precision = np.eye(_BASIS_SIZE) / _SHARED_SPREAD**2
        self._pull = np.zeros(_BASIS_SIZE)

    def basis(self, points: Floats) -> Floats:
        directions = np.random.default_rng(0).normal(size=(points.shape[1], _BASIS_SIZE // 2))
        angles = (points @ directions).astype(np.float32)
        return np.hstack([np.cos(angles), np.sin(angles)]) / np.float32(np.sqrt(_BASIS_SIZE / 2))

    def count(self, basis: Floats, errors: Floats, sign: int) -> None:
        """Add one shape's whitened trials, or take them back."""
        self._precision += sign * basis.T @ basis
        self._pull += sign * basis.T @ errors

    def weights_without(self, basis: Floats, errors: Floats) -> Floats:
        """A shape's own trials reach it through its own level, and must not count twice."""
        factor = cho_factor(self._precision - basis.T @ basis, check_finite=False)
        return cho_solve(factor, self._pull - basis.T @ errors, check_finite=False)


class Surrogate:
    """One shape's level, over the configs at `pool`. A trial that is still out is believed to go as expected."""

    def __init__(self, pruned: Pruned, pool: Ints, lessons: SharedPrior) -> None:
        self._lessons = lessons
        self._points = coordinates(pruned, pool)
        self._basis = lessons.basis(self._points)
        self._prior = np.log(pruned.times_us[pool])
        self._slope = _SLOPE_SPREAD * (self._prior - self._prior.min())
        self._spread = np.interp(pruned.trust[pool], (0, 1), (_UNTRUSTED_SPREAD, _TRUSTED_SPREAD))
        self._variance = _LEVEL_SPREAD**2 + self._slope**2 + (1 + _UNIQUE**2) * self._spread**2 + _NOISE**2
        self._factor = np.zeros((0, len(pool)))  # of the covariance, by Cholesky: a row for each config asked for
        self._asked: list[int] = []
        self._failed: set[int] = set()
        self._failures_near, self._trials_near = np.zeros(len(pool)), np.full(len(pool), 2.0)
        self._log_times: dict[int, float] = {}  # by place in `_asked`
        self._told = np.zeros(0, np.int64)
        self._evidence = np.zeros((0, _BASIS_SIZE)), np.zeros(0)

    def choose(self) -> int:
        """The config not yet asked for with the greatest expected improvement."""
        mean, deviation = self._predict()
        mean -= np.log1p(-self._failures_near / self._trials_near)  # as if it were tried until it ran
        gain = -mean
        if alive := [index for index in self._asked if index not in self._failed]:
            z = (mean[alive].min() - mean) / deviation
            gain = deviation * (z * ndtr(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))
        gain[self._asked] = -np.inf
        index = int(np.argmax(gain))
        self._condition_on(index)
        return index

    def observe(self, index: int, time_us: float) -> None:
        """A failure is an infinite time."""
        near = self._likeness(index) ** _FAILURE_SHARPNESS
        self._trials_near += near
        if np.isinf(time_us):
            self._failed.add(index)
            self._failures_near += near
            return
        self._log_times[self._asked.index(index)] = np.log(time_us)
        told = np.array(sorted(self._log_times))
        indices = np.array(self._asked)[told]
        log_times = np.array([self._log_times[place] for place in told])
        errors = log_times - self._prior[indices]
        errors = np.minimum(errors, errors[np.argmin(log_times)] + _WORST_SURPRISE)
        root = self._factor[np.ix_(told, indices)].T
        whitened = solve_triangular(root, np.c_[self._basis[indices], errors], lower=True, check_finite=False)
        self._lessons.count(*self._evidence, sign=-1)
        self._told, self._evidence = told, (whitened[:, :-1], whitened[:, -1])
        self._lessons.count(*self._evidence, sign=1)

    def _predict(self) -> tuple[Floats, Floats]:
        """Log times. The deviations widen when trials have surprised the model, and the search then looks further."""
        basis, errors = self._evidence
        weights = self._lessons.weights_without(basis, errors)
        surprises = np.zeros(len(self._asked))
        surprises[self._told] = errors - basis @ weights
        mean = self._prior + self._basis @ weights.astype(np.float32) + surprises @ self._factor
        widening = (_PRIOR_TRIALS + surprises[1:] @ surprises[1:]) / (_PRIOR_TRIALS + max(len(self._told) - 1, 0))
        return mean, np.sqrt(widening * np.maximum(self._variance, 1e-12))

    def _likeness(self, index: int) -> Floats:
        """Matern 3/2."""
        apart = self._points - self._points[index]
        distance = np.sqrt(3 * np.einsum("ij,ij->i", apart, apart))
        return (1 + distance) * np.exp(-distance)

    def _condition_on(self, index: int) -> None:
        """The covariance is likeness, a slope, and a constant: a shape's times may all be off by one factor."""
        covariance = self._spread * self._spread[index] * self._likeness(index)
        covariance += _LEVEL_SPREAD**2 + self._slope * self._slope[index] - self._factor[:, index] @ self._factor
        covariance[index] = self._variance[index]
        row = covariance / np.sqrt(self._variance[index])
        self._factor = np.vstack([self._factor, row])
        self._variance -= row * row
        self._asked.append(index)
