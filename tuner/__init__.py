"""Tune PyTorch Inductor's Triton configs. These names are the whole Python API; docs/api.md describes them."""

from autotune_configs.errors import InputError, TunerError
from tuner.api import TuneResult, check, diff, generate, predict, shapes, tune

__all__ = ["InputError", "TuneResult", "TunerError", "check", "diff", "generate", "predict", "shapes", "tune"]
