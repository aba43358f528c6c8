"""One shape's search, run through Optuna's ask and tell. Optuna stores nothing: the run's CSV is the record."""

import optuna

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.estimator import Estimator
from tuner.search.samplers import ListSampler
from tuner.search.study import Study

optuna.logging.set_verbosity(optuna.logging.WARNING)


class OptunaStudy(Study):
    """A study that asks a sampler for up to `trials` configs.

    A sampler takes megabytes and a run may have thousands of shapes. So after the last `ask` only the trials that
    still await a time hold on to it, and it is freed when they are told.
    """

    def __init__(self, estimator: Estimator, problem: Problem, sampler: ListSampler, trials: int) -> None:
        super().__init__(estimator, problem)
        self._trials_left = min(trials, len(sampler.configs))
        study = optuna.create_study(study_name=str(problem), sampler=sampler, direction="minimize")
        self._asking: tuple[optuna.Study, ListSampler] | None = study, sampler
        self._awaiting_time: dict[Config, optuna.Trial] = {}

    def ask(self) -> Config | None:
        if not self._asking:
            return None
        study, sampler = self._asking
        trial = study.ask(sampler.space)
        config = sampler.configs[sampler.chosen[trial.number]]
        self._awaiting_time[config] = trial
        self._trials_left -= 1
        if self._trials_left <= 0:
            self._asking = None
        return config

    def tell(self, config: Config, time_us: float | None) -> None:
        """Record a time. Optuna is told of a failure as an infinite time, as TPE ignores a failed trial."""
        super().tell(config, time_us)
        trial = self._awaiting_time.pop(config, None)
        if trial is not None:
            trial.study.tell(trial, self._told_us[config])
