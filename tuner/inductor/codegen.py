"""The code that Inductor generates for a graph: its kernels, and the wrapper that launches them."""

import functools
from typing import Any
from unittest import mock

import torch
from torch._inductor import config as inductor_config
from torch._inductor.codegen.wrapper import PythonWrapperCodegen
from torch._inductor.compile_fx import compile_fx
from torch._inductor.graph import GraphLowering
from torch._inductor.utils import is_same_tensor
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.inductor.graphs.constants import real_values
from tuner.inductor.output_code import OutputCode
from tuner.inductor.tracing import Traced, on_device, trace

TRITON_TEMPLATES_ONLY = {"max_autotune_gemm": True, "max_autotune_gemm_backends": "TRITON"}
USUAL_BACKENDS = {"max_autotune_gemm_backends": "ATEN,TRITON", "max_autotune_conv_backends": "ATEN,TRITON"}

_CUDA = torch.device("cuda", 0)
_SETTINGS = {
    "compile_threads": 1,
    "max_autotune_pointwise": True,
    # A cached winner would stand in for Inductor's whole list, and a cached graph would skip code generation.
    "autotune_local_cache": False,
    "fx_graph_cache": False,
    # These two use the device, so workers with and without one would disagree.
    "shape_padding": False,
    "joint_graph_constant_folding": False,
}
# A captured graph keeps its user's settings, less those with which Inductor would time kernels while it generates them.
_NOTHING_TO_TIME = {
    "max_autotune_gemm_backends": "ATEN",
    "max_autotune_conv_backends": "ATEN",
    "benchmark_fusion": False,
    "benchmark_combo_kernel": False,
}
# What each mode changes in `_SETTINGS`. Plain compile names every switch, as the environment can turn them on.
MODE_SETTINGS: dict[Mode, dict[str, Any]] = {
    MAX_AUTOTUNE: {},
    PLAIN: {"max_autotune": False, "max_autotune_pointwise": False, "coordinate_descent_tuning": False},
}


class Stop(BaseException):
    """Leaves Inductor, or a wrapper, early. Inductor wraps every `Exception` in its own."""


class Generated(OutputCode):
    """The output code for a traced program. `OutputCode(text)` reads code that was stored."""

    def __init__(self, traced: Traced, settings: dict[str, Any] | None = None) -> None:
        self.traced = traced
        super().__init__(*generate_code(traced, _SETTINGS | (settings or {})))


@functools.lru_cache(maxsize=64)
def generated(program: str, mode: Mode = MAX_AUTOTUNE) -> Generated:
    """The code for a program, without any table installed. It is cached, so never call this under one."""
    return Generated(trace(program), MODE_SETTINGS[mode])


def generate_code(traced: Traced, settings: dict[str, Any]) -> tuple[str, dict[str, torch.Tensor]]:
    """Run Inductor, with its graph passes, on fake GPU tensors, and stop before anything is compiled.

    A captured graph enters at `compile_fx_inner`, as it did in its program. Any other goes through all of `compile_fx`.
    """

    def stop(graph: Any) -> None:
        raise Stop(graph.codegen()[0].value, graph.constants)

    with (
        torch.no_grad(),
        inductor_config.patch(settings),
        torch._functorch.config.patch(enable_autograd_cache=False),
        mock.patch.object(GraphLowering, "compile_to_module", stop),
        # Fake constants all have the same address, so Inductor would take those of one layout for one tensor.
        mock.patch("torch._inductor.graph.is_same_tensor", _is_same_constant),
        # torch 2.16 would define kernels in the wrapper itself, where they cannot be loaded one by one.
        mock.patch.object(PythonWrapperCodegen, "defines_triton_kernels_as_code", lambda _: False, create=True),
    ):
        try:
            if traced.stored:
                traced.stored.compile(_NOTHING_TO_TIME | settings, stood_in=True)
            else:
                compile_fx(on_device(traced.graph, _CUDA), _fake_inputs(traced))
        except Stop as stopped:
            code, constants = stopped.args
            return code, {name: real_values(constant) for name, constant in constants.items()}
    return "def call(args):\n    return ()", {}  # the graph does no work


def _is_same_constant(first: torch.Tensor, second: torch.Tensor) -> bool:
    return is_same_tensor(real_values(first), real_values(second))


def _fake_inputs(traced: Traced) -> list[Any]:
    mode, examples = FakeTensorMode(shape_env=ShapeEnv(), static_shapes=True), traced.inputs(torch.device("meta"))
    with mode:
        return [
            torch.empty_strided(example.shape, example.stride(), dtype=example.dtype, device=_CUDA)
            if isinstance(example, torch.Tensor)
            else example
            for example in examples
        ]
