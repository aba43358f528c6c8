"""Tune PyTorch Inductor's Triton configs. These names are the whole Python API; docs/api.md describes them."""

from autotune_configs.errors import InputError, TunerError
from tuner.api import check, diff, generate, predict, shapes, tune
from tuner.run.tune_result import TuneResult

__all__ = ["InputError", "TuneResult", "TunerError", "check", "diff", "generate", "predict", "shapes", "tune"]
