"""The configs with a halved block that Inductor adds when it loads a reduction. Only workers import this."""

from types import SimpleNamespace
from typing import Any
from unittest import mock

from tuner.inductor.binaries import Rejected, compile_kernel
from tuner.inductor.kernel import Rendered


def halved_rivals(autotuner: Any) -> list[Any]:
    """The `triton.Config`s that Inductor's `_dynamic_scale_rblock` adds to an autotuner's list.

    That method reads register counts from kernels that a GPU has loaded. Here it is shown those of the binaries.
    """
    results = []
    for config in autotuner.configs:
        try:
            registers = compile_kernel(Rendered(autotuner, config)).binary().registers
        except Rejected:
            continue
        results.append(_result(config, registers))
    listed = len(results)
    with mock.patch.multiple(
        autotuner, compile_results=results, _precompile_config=_result, _make_launchers=lambda: None
    ):
        autotuner._dynamic_scale_rblock()
    return [result.config for result in results[listed:]]


def _result(config: Any, registers: int | None = None) -> Any:
    """Stands for a compiled config. A rival is not loaded yet and so has no count, which is why it gets no rival."""
    return SimpleNamespace(config=config, kernel=SimpleNamespace(n_regs=registers))
