"""The code that Inductor generates for a graph: its kernels, and the wrapper that launches them."""

import functools
from typing import Any
from unittest import mock

import torch
from torch._inductor import config as inductor_config
from torch._inductor.codegen.wrapper import PythonWrapperCodegen
from torch._inductor.compile_fx import compile_fx
from torch._inductor.graph import GraphLowering
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.inductor.output_code import OutputCode
from tuner.inductor.tracing import Traced, on_device, trace

TRITON_TEMPLATES_ONLY = {"max_autotune_gemm": True, "max_autotune_gemm_backends": "TRITON"}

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
# What each mode changes in those. Plain compile names every switch, since the environment can turn them on.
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
    """Run all of `compile_fx`, with its graph passes, on fake GPU tensors, and stop before anything is compiled."""

    def stop(graph: Any) -> None:
        raise Stop(graph.codegen()[0].value, graph.constants)

    with (
        torch.no_grad(),
        inductor_config.patch(settings),
        torch._functorch.config.patch(enable_autograd_cache=False),
        mock.patch.object(GraphLowering, "compile_to_module", stop),
        # torch 2.16 would define kernels in the wrapper itself, where they cannot be loaded one by one.
        mock.patch.object(PythonWrapperCodegen, "defines_triton_kernels_as_code", lambda _: False, create=True),
    ):
        try:
            compile_fx(on_device(traced.graph, _CUDA), _fake_inputs(traced))
        except Stop as stopped:
            return stopped.args[0], stopped.args[1]
    return "def call(args):\n    return ()", {}  # the graph does no work


def _fake_inputs(traced: Traced) -> list[Any]:
    mode, examples = FakeTensorMode(shape_env=ShapeEnv(), static_shapes=True), traced.inputs(torch.device("meta"))
    with mode:
        return [
            torch.empty_strided(example.shape, example.stride(), dtype=example.dtype, device=_CUDA)
            if isinstance(example, torch.Tensor)
            else example
            for example in examples
        ]
