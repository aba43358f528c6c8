"""Decides which config to time next.

A `Searcher` opens a `Study` for each shape. The caller asks the study for configs, times them and tells it the times.
A study that must choose is run by Optuna (`optuna_study`) with one of our `samplers`. The default sampler follows the
Gaussian process in `surrogate`.
"""

from tuner.search.searcher import SAMPLERS, Searcher
from tuner.search.study import Study

__all__ = ["SAMPLERS", "Searcher", "Study"]
