"""Optuna samplers that draw from a list of configs and never repeat one."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, IntDistribution
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState

from roofline.config_array import ConfigArray, Ints
from roofline.pruning import Pruned
from tuner.search.surrogate import SharedPrior, Surrogate

Space = dict[str, BaseDistribution]

_LIKELY = 1500  # configs that the model-guided sampler scores, from the top of the model's order
_UNLIKELY = 1000  # and at random from the rest, in case the model is wrong


class ListSampler(BaseSampler):
    """A trial's parameters are the ranks of its knobs' values, so that neighbouring values are near."""

    def __init__(self, configs: ConfigArray) -> None:
        self.configs = configs
        self.chosen: dict[int, int] = {}  # for each trial's number, the index of its config
        self.ranks = np.array([np.unique(column, return_inverse=True)[1] for column in configs.columns])
        knobs = zip(configs.kind.__struct_fields__, self.ranks, strict=True)
        self.space: Space = {knob: IntDistribution(0, int(ranks.max())) for knob, ranks in knobs}

    @abstractmethod
    def choose(self, study: optuna.Study, trial: FrozenTrial) -> int: ...

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> Space:
        return self.space

    def sample_relative(self, study: optuna.Study, trial: FrozenTrial, search_space: Space) -> dict[str, Any]:
        index = self.chosen[trial.number] = self.choose(study, trial)
        return dict(zip(self.space, self.ranks[:, index].tolist(), strict=True))

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        raise ValueError(f"{param_name} is not a knob of {self.configs.kind.__name__}")


class GuidedSampler(ListSampler):
    """Starts from the model's first choice, and learns where the model is wrong. `order` is the model's."""

    def __init__(
        self, pruned: Pruned, order: Ints, trials: int, rng: np.random.Generator, lessons: SharedPrior
    ) -> None:
        likely, rest = np.split(order, [max(_LIKELY, trials)])
        pool = np.concatenate([likely, rest[np.sort(rng.permutation(len(rest))[:_UNLIKELY])]])
        super().__init__(pruned.configs.take(pool))
        self._surrogate = Surrogate(pruned, pool, lessons)

    def choose(self, study: optuna.Study, trial: FrozenTrial) -> int:
        return self._surrogate.choose()

    def after_trial(
        self, study: optuna.Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        self._surrogate.observe(self.chosen[trial.number], values[0] if values else math.inf)


class BaselineSampler(ListSampler):
    """Optuna's TPE or random search over the knobs, moved to the nearest config that is listed and untried."""

    def __init__(self, configs: ConfigArray, name: str, rng: np.random.Generator) -> None:
        super().__init__(configs.take(rng.permutation(len(configs))))
        seed = int(rng.integers(2**32))
        self._proposer = TPESampler(seed=seed) if name == "tpe" else RandomSampler(seed)

    def choose(self, study: optuna.Study, trial: FrozenTrial) -> int:
        proposer = self._proposer
        joint = proposer.sample_relative(study, trial, proposer.infer_relative_search_space(study, trial))
        proposal = [
            0
            if span.single()
            else joint[knob]
            if knob in joint
            else proposer.sample_independent(study, trial, knob, span)
            for knob, span in self.space.items()
        ]
        distances = np.square(self.ranks.T - proposal).sum(1, dtype=float)
        distances[list(self.chosen.values())] = np.inf
        return int(np.argmin(distances))
