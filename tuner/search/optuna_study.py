"""A search that Optuna's ask and tell drive. It lives in memory: the run's CSV is the record."""

import optuna

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.estimator import Estimator
from tuner.search.samplers import ListSampler
from tuner.search.study import Study

optuna.logging.set_verbosity(optuna.logging.WARNING)


class OptunaStudy(Study):
    """Only its open trials hold on to a finished study, whose sampler takes megabytes."""

    def __init__(self, estimator: Estimator, problem: Problem, sampler: ListSampler, trials: int) -> None:
        super().__init__(estimator, problem)
        self._left = min(trials, len(sampler.configs))
        study = optuna.create_study(study_name=str(problem), sampler=sampler, direction="minimize")
        self._asking: tuple[optuna.Study, ListSampler] | None = study, sampler
        self._open: dict[Config, optuna.Trial] = {}

    def ask(self) -> Config | None:
        if not self._asking:
            return None
        study, sampler = self._asking
        trial = study.ask(sampler.space)
        config = sampler.configs[sampler.chosen[trial.number]]
        self._open[config] = trial
        self._left -= 1
        if self._left <= 0:
            self._asking = None
        return config

    def tell(self, config: Config, time_us: float | None) -> None:
        """A failure is told as an infinite time, since TPE learns nothing from a failed trial."""
        super().tell(config, time_us)
        if trial := self._open.pop(config, None):
            trial.study.tell(trial, self._told_us[config])
