"""The Inductor settings that a user changed, in code, in `torch.compile`'s options or in the environment."""

import functools
import importlib.util
import os
import re
import sys
from typing import Any
from unittest import mock

from torch._inductor import config

from tuner.inductor.graphs.errors import NotReplayable

# They do not change which kernels a graph gets, and may differ between ranks or name files.
_IGNORED_PREFIXES = (
    *("trace.", "debug", "save_args", "profile", "benchmark_harness", "benchmark_kernel", "cudagraph_policy"),
    *("compile_threads", "worker_", "quiesce_", "aot_inductor", "cpp", "fx_wrapper", "halide.", "test_configs."),
    *("triton.autotune_at_compile_time", "triton.store_cubin"),
    *("pre_grad_", "joint_custom_"),  # these passes have run by the time the graph is stored
)
_IGNORED_WORDS = {"cache", "caches", "dir", "path", "home"}


def changed_settings() -> dict[str, Any]:
    defaults, changed = _default_settings(), {}
    for name, value in sorted(config.get_config_copy().items()):
        if _is_ignored(name) or name not in defaults or value == defaults[name]:
            continue
        if not _is_data(value):
            raise NotReplayable(f"Inductor's setting {name} holds the program's own code")
        changed[name] = value
    return changed


@functools.cache
def _default_settings() -> dict[str, Any]:
    """Many defaults are read from the environment on import, so a second copy of the module is loaded without it."""
    environment = {name: value for name, value in os.environ.items() if not re.search("INDUCTOR|_TMA_", name)}
    spec = importlib.util.spec_from_file_location("inductor_default_settings", config.__file__)
    assert spec and spec.loader
    copy = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with mock.patch.object(os, "environ", environment):
        spec.loader.exec_module(copy)
        return copy.get_config_copy()


def _is_ignored(name: str) -> bool:
    return name.startswith(_IGNORED_PREFIXES) or not _IGNORED_WORDS.isdisjoint(name.replace(".", "_").split("_"))


def _is_data(value: Any) -> bool:
    if isinstance(value, dict):
        return _is_data(list(value.items()))
    if isinstance(value, list | tuple):
        return all(map(_is_data, value))
    return value is None or isinstance(value, bool | int | float | str)
