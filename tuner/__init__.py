"""Tune PyTorch Inductor's Triton configs. These names are the whole Python API; docs/api.md describes them."""

from autotune_configs.errors import InputError, TunerError

TYPE_CHECKING = False  # not typing's, which is slow to import
if TYPE_CHECKING:
    from tuner.api import check, diff, generate, predict, shapes, tune
    from tuner.run.tune_result import TuneResult

__all__ = ["InputError", "TuneResult", "TunerError", "check", "diff", "generate", "predict", "shapes", "tune"]


def __getattr__(name: str) -> object:
    """Load the API on first use, since `inductor-tuner run` imports this package before the user's program starts."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tuner import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
