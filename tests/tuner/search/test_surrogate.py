"""The Gaussian process against the textbook formulas, computed with whole matrices."""

import numpy as np
import pytest
from scipy import integrate, stats

from tuner.search import surrogate
from tuner.search.surrogate import GaussianProcess, SharedPrior, expected_improvement, fourier_features

CONFIGS = 30
ASKED = [4, 17, 0, 29, 11, 8]


class Shape:
    """Made-up configs with their true times, the process under test, and its prior written out in full."""

    def __init__(self, seed, shared):
        rng = np.random.default_rng(seed)
        points = rng.normal(scale=0.6, size=(CONFIGS, 3))
        spread = rng.uniform(0.05, 0.12, CONFIGS)
        self.log_estimates = rng.uniform(2, 4, CONFIGS)
        self.log_times = self.log_estimates + 0.3 + 0.2 * np.sin(2 * points[:, 0]) + rng.normal(0, 0.02, CONFIGS)
        self.features = fourier_features(points).astype(float)
        self.process = GaussianProcess(points, self.log_estimates, spread, shared)

        distance = np.linalg.norm(points[:, None] - points[None], axis=2)
        matern = (1 + np.sqrt(3) * distance) * np.exp(-np.sqrt(3) * distance)
        slope = surrogate.SLOPE_SPREAD * (self.log_estimates - self.log_estimates.min())
        self.kernel = surrogate.LEVEL_SPREAD**2 + np.outer(slope, slope) + np.outer(spread, spread) * matern
        self.kernel += np.diag((surrogate.UNIQUE_SHARE * spread) ** 2 + surrogate.NOISE**2)

    def run(self, asked, told):
        for index in asked:
            self.process.add_trial(index)
        for index in told:
            self.process.add_time(index, self.log_times[index])

    def textbook(self, seen, prior_mean):
        """The posterior mean and variance, and the squared Mahalanobis length of what was seen."""
        inverse = np.linalg.inv(self.kernel[np.ix_(seen, seen)])
        cross = self.kernel[:, seen]
        residuals = (self.log_times - prior_mean)[seen]
        mean = prior_mean + cross @ inverse @ residuals
        variance = np.diag(self.kernel - cross @ inverse @ cross.T)
        return mean, variance, residuals @ inverse @ residuals

    def check(self, asked, prior_mean, timed_count):
        mean, variance, length = self.textbook(asked, prior_mean)
        _, _, first_length = self.textbook(asked[:1], prior_mean)
        widening = (surrogate.PRIOR_TRIALS + length - first_length) / (surrogate.PRIOR_TRIALS + timed_count - 1)
        our_mean, our_deviation = self.process.posterior()
        assert our_mean == pytest.approx(mean, abs=1e-6)
        assert our_deviation**2 == pytest.approx(widening * variance, rel=1e-5, abs=1e-9)


def test_before_any_trial_the_posterior_is_the_prior():
    shape = Shape(0, SharedPrior())
    mean, deviation = shape.process.posterior()
    assert mean == pytest.approx(shape.log_estimates)
    assert deviation**2 == pytest.approx(np.diag(shape.kernel))


@pytest.mark.parametrize("told", [ASKED, ASKED[::-1]], ids=["in order", "in reverse"])
def test_one_shapes_posterior_is_the_textbook_one(told):
    shape = Shape(0, SharedPrior())
    shape.run(ASKED, told)
    shape.check(ASKED, shape.log_estimates, len(ASKED))


def test_a_trial_without_a_time_goes_as_the_earlier_ones_predict():
    shape = Shape(0, SharedPrior())
    earlier, running, later = ASKED[:3], ASKED[3], ASKED[4:]
    shape.run(ASKED, earlier + later)
    predicted, _, _ = shape.textbook(earlier, shape.log_estimates)
    shape.log_times[running] = predicted[running]
    shape.check(ASKED, shape.log_estimates, len(ASKED) - 1)


def test_other_shapes_move_the_prior_mean_as_one_joint_process_would():
    shared = SharedPrior()
    shape, *others = (Shape(seed, shared) for seed in range(3))
    for each in (others[0], shape, others[1]):
        each.run(ASKED, ASKED)

    # The other shapes' trials as one Gaussian vector, whose shapes are tied together only by the weights.
    features = np.vstack([other.features[ASKED] for other in others])
    residuals = np.concatenate([(other.log_times - other.log_estimates)[ASKED] for other in others])
    covariance = surrogate.SHARED_SPREAD**2 * features @ features.T
    for place, other in enumerate(others):
        block = slice(place * len(ASKED), (place + 1) * len(ASKED))
        covariance[block, block] += other.kernel[np.ix_(ASKED, ASKED)]
    shift = surrogate.SHARED_SPREAD**2 * shape.features @ features.T @ np.linalg.solve(covariance, residuals)

    assert np.abs(shift).max() > 0.02
    shape.check(ASKED, shape.log_estimates + shift, len(ASKED))


def test_a_very_slow_trial_counts_only_up_to_the_cap():
    shape = Shape(0, SharedPrior())
    slow = ASKED[2]
    shape.log_times[slow] += 5
    shape.run(ASKED, ASKED)
    fastest = min(ASKED, key=shape.log_times.__getitem__)
    cap = shape.log_times[fastest] - shape.log_estimates[fastest] + surrogate.RESIDUAL_CAP
    shape.log_times[slow] = shape.log_estimates[slow] + cap
    shape.check(ASKED, shape.log_estimates, len(ASKED))


@pytest.mark.parametrize(("mean", "deviation"), [(1.0, 0.2), (0.7, 0.1), (1.4, 0.3)])
def test_expected_improvement_is_its_integral(mean, deviation):
    integral, _ = integrate.quad(lambda y: (1 - y) * stats.norm.pdf(y, mean, deviation), -2, 1)
    assert expected_improvement(np.array([mean]), np.array([deviation]), best=1) == pytest.approx([integral])
