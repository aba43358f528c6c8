"""Where the model is wrong: a Gaussian process on log(time / estimate), in two levels.

One level is shared by all the shapes of a run, and the other belongs to one shape.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from roofline.config_array import ConfigArray, Floats, Ints
from roofline.model import Estimate

_BASIS_SIZE = 96
_SHARED_SPREAD = 0.15
_LEVEL_SPREAD = 1.0
_NOISE = 0.01
_OWN_SPREAD = (0.15, 0.06)
_KNOB_LENGTH = 3.0
_TERM_LENGTH = 1.0
_UNIQUE = 0.15


def coordinates(configs: ConfigArray, estimate: Estimate, which: Ints) -> Floats:
    """Configs are alike when their knobs are, and when the same terms bound them."""
    knobs = np.log2(np.maximum(configs.columns[:, which], 0.5)) / _KNOB_LENGTH
    shares = [term[which] / estimate.time_us[which] / _TERM_LENGTH for term in estimate.terms_us.values()]
    return np.vstack([knobs, *shares]).T


@dataclass(frozen=True)
class Points:
    """Configs on one shape, as the process sees them."""

    coordinates: Floats
    basis: Floats
    spread: Floats  # of the estimate's error

    def take(self, which: Ints | list[int]) -> "Points":
        return Points(self.coordinates[which], self.basis[which], self.spread[which])


@dataclass(frozen=True)
class Evidence:
    """One shape's trials, as the normal equations of the shared level."""

    precision: Floats
    pull: Floats


class Lessons:
    """The shared level: a linear model on random Fourier features, so its cost does not grow with the run."""

    def __init__(self) -> None:
        self._precision = np.eye(_BASIS_SIZE) / _SHARED_SPREAD**2
        self._pull = np.zeros(_BASIS_SIZE)

    def points(self, coordinates: Floats, trust: Floats) -> Points:
        directions = np.random.default_rng(0).normal(size=(coordinates.shape[1], _BASIS_SIZE // 2))
        angles = (coordinates @ directions).astype(np.float32)
        basis = np.hstack([np.cos(angles), np.sin(angles)]) / np.float32(np.sqrt(_BASIS_SIZE / 2))
        return Points(coordinates, basis, np.interp(trust, (0, 1), _OWN_SPREAD))

    def count(self, evidence: Evidence, sign: int) -> None:
        self._precision += sign * evidence.precision
        self._pull += sign * evidence.pull

    def weights_without(self, own: Evidence) -> Floats:
        """A shape's own trials reach it through its own level, and must not count twice."""
        factor = cho_factor(self._precision - own.precision, check_finite=False)
        return cho_solve(factor, self._pull - own.pull, check_finite=False)


def covariance(left: Points, right: Points) -> Floats:
    """Matern 3/2, and a constant: a shape's times may all be off by one factor."""
    a, b = left.coordinates, right.coordinates
    squared = np.square(a).sum(1)[:, None] + np.square(b).sum(1) - 2 * a @ b.T
    distance = np.sqrt(3 * np.maximum(squared, 0))
    return _LEVEL_SPREAD**2 + np.outer(left.spread, right.spread) * (1 + distance) * np.exp(-distance)


class Surrogate:
    """One shape's level, given the errors seen at `seen`."""

    def __init__(self, seen: Points, errors: Floats) -> None:
        self.seen, self.errors = seen, errors
        noise = np.diag(_NOISE**2 + np.square(_UNIQUE * seen.spread))
        self._root = np.linalg.cholesky(covariance(seen, seen) + noise)

    def evidence(self) -> Evidence:
        basis = self._whiten(self.seen.basis)
        return Evidence(basis.T @ basis, basis.T @ self._whiten(self.errors))

    def predict(self, points: Points, lessons: Lessons) -> tuple[Floats, Floats]:
        """The mean and standard deviation of the error at `points`."""
        weights = lessons.weights_without(self.evidence())
        related = self._whiten(covariance(self.seen, points))
        mean = points.basis @ weights.astype(np.float32) + self._whiten(self.errors - self.seen.basis @ weights) @ related
        variance = _LEVEL_SPREAD**2 + (1 + _UNIQUE**2) * np.square(points.spread) - np.square(related).sum(0)
        return mean, np.sqrt(np.maximum(variance, 1e-12))

    def _whiten(self, values: Floats) -> Floats:
        return solve_triangular(self._root, values, lower=True, check_finite=False) if len(values) else values
