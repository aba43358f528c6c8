"""A search that Optuna's ask and tell drive. It lives in memory: the run's CSV is the record."""

import optuna

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.estimator import Estimator
from tuner.search.samplers import ListSampler
from tuner.search.study import Study

optuna.logging.set_verbosity(optuna.logging.WARNING)


class OptunaStudy(Study):
    def __init__(self, estimator: Estimator, problem: Problem, sampler: ListSampler, trials: int) -> None:
        super().__init__(estimator, problem)
        self._sampler, self._trials = sampler, min(trials, len(sampler.configs))
        self._study = optuna.create_study(study_name=str(problem), sampler=sampler, direction="minimize")
        self._running: dict[Config, optuna.Trial] = {}

    def ask(self) -> Config | None:
        if len(self._sampler.chosen) >= self._trials:
            return None
        trial = self._study.ask(self._sampler.space)
        config = self._sampler.configs[self._sampler.chosen[trial.number]]
        self._running[config] = trial
        return config

    def tell(self, config: Config, time_us: float | None) -> None:
        """A failure is told as an infinite time, since TPE learns nothing from a failed trial."""
        super().tell(config, time_us)
        if trial := self._running.pop(config, None):
            self._study.tell(trial, self._told_us[config])
