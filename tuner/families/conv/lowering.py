"""Run Inductor's lowering of a convolution without timing anything. Only workers import this."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch
from torch._inductor.select_algorithm import AlgorithmSelectorCache, TritonTemplate, TritonTemplateCaller
from torch._inductor.virtualized import V

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.families.conv.geometry import CHANNELS_LAST, CONV_OPS_BY_TEMPLATE
from tuner.families.conv.hook import ConvOptions
from tuner.families.conv.types import ConvProblem
from tuner.families.gemm.forwarding import amd_knobs_forwarded
from tuner.inductor.codegen import MODE_SETTINGS, USUAL_BACKENDS, Generated, Stop
from tuner.inductor.tracing import Traced

_KEEP_CHANNELS_LAST = "PYTORCH_MIOPEN_SUGGEST_NHWC"
# A problem has its layout already, so Inductor must not choose another.
_ALWAYS = {
    "layout_optimization": False,
    "pattern_matcher": False,
    "conv_1x1_as_mm": False,
    **USUAL_BACKENDS,
    "max_autotune_gemm_search_space": "DEFAULT",
}
_SETTINGS = {MAX_AUTOTUNE: {"max_autotune_gemm": True}, PLAIN: MODE_SETTINGS[PLAIN] | {"max_autotune_gemm": False}}


@dataclass(frozen=True)
class Candidate:
    """One choice that Inductor would render, with all that rendering it later takes."""

    template: Any
    options: ConvOptions
    graph: Any

    def rendered_with(self, options: ConvOptions) -> Any:
        with V.set_graph_handler(self.graph), amd_knobs_forwarded():
            return self.template.generate(**options)


def candidates(traced: Traced, problem: ConvProblem, mode: Mode) -> list[Candidate]:
    """Every choice of the op's template, with any table that is installed. None is rendered."""
    found = []

    def note(template: Any, **options: Any) -> Any:
        if CONV_OPS_BY_TEMPLATE.get(template.name) == problem.op:
            found.append(Candidate(template, options, V.graph))
        return SimpleNamespace(annotations={}, output_node=None)  # as much of a choice as a pin's hook touches

    with (
        mock.patch.object(TritonTemplate, "generate", note),
        mock.patch.object(AlgorithmSelectorCache, "__call__", side_effect=Stop("", {})),
    ):
        _generate(traced, problem, mode)
    return found


def lower(
    traced: Traced, problem: ConvProblem, mode: Mode, winner: Callable[[ConvOptions], ConvOptions | None]
) -> Generated:
    """Generate the code with one choice as the winner: the first for which `winner` gives options."""
    stock_generate, stock_select = TritonTemplate.generate, AlgorithmSelectorCache.__call__
    rendered: list[Any] = []

    def generate(template: Any, **options: Any) -> Any:
        chosen = None if rendered else winner(options)
        if chosen is None:
            return None
        rendered.append(stock_generate(template, **chosen))
        return rendered[0]

    def select(cache: Any, name: str, choices: list[Any], *args: Any, **kwargs: Any) -> Any:
        templates = [choice for choice in choices if isinstance(choice, TritonTemplateCaller)]
        return stock_select(cache, name, (templates or choices)[:1], *args, **kwargs)

    with (
        mock.patch.object(TritonTemplate, "generate", generate),
        mock.patch.object(AlgorithmSelectorCache, "__call__", select),
    ):
        return _generate(traced, problem, mode)


def conv_precision(dtype: str) -> contextlib.AbstractContextManager[None]:
    """Let fp32 convolutions run as tf32 only for that dtype. It sets both of the switches that Inductor reads."""
    cudnn, is_tf32 = torch.backends.cudnn, dtype == "tf32"
    unchanged = {name: getattr(cudnn, name) for name in ("enabled", "benchmark", "deterministic")}
    return cudnn.flags(**unchanged, allow_tf32=is_tf32, fp32_precision="tf32" if is_tf32 else "ieee")


@contextlib.contextmanager
def layout_kept(problem: ConvProblem) -> Iterator[None]:
    """On ROCm, PyTorch and Inductor copy a channels-last convolution's operands unless the environment forbids it."""
    before = os.environ.get(_KEEP_CHANNELS_LAST)
    if problem.layout == CHANNELS_LAST:
        os.environ[_KEEP_CHANNELS_LAST] = "1"
    try:
        yield
    finally:
        os.environ.pop(_KEEP_CHANNELS_LAST, None)
        if before is not None:
            os.environ[_KEEP_CHANNELS_LAST] = before


def _generate(traced: Traced, problem: ConvProblem, mode: Mode) -> Generated:
    with conv_precision(problem.dtype), layout_kept(problem):
        return Generated(traced, _ALWAYS | _SETTINGS[mode])
