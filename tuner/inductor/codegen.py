"""The code that Inductor generates for a graph: its kernels, and the wrapper that launches them."""

import ast
import contextlib
import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch
from torch._inductor import config as inductor_config
from torch._inductor.codecache import PyCodeCache
from torch._inductor.codegen.wrapper import PythonWrapperCodegen
from torch._inductor.compile_fx import compile_fx
from torch._inductor.graph import GraphLowering
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.inductor.tracing import Traced, on_device, trace

OnLaunch = Callable[[int, list[Any]], object]  # a kernel's index, and its arguments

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


class Generated:
    def __init__(self, traced: Traced, settings: dict[str, Any] | None = None) -> None:
        self.traced = traced
        self.code, self._constants = generate_code(traced, _SETTINGS | (settings or {}))
        self._module = ast.parse(self.code)
        self._definitions = [node for node in self._module.body if "async_compile.triton(" in _head(node)]
        self.sources: list[str] = [ast.literal_eval(node.value.args[1]) for node in self._definitions]  # type: ignore[attr-defined]

    def autotuner(self, index: int) -> Any:
        # Where torch 2.11 sees no CUDA device, it gives a persistent reduction the default of an Intel GPU.
        with mock.patch("torch.cuda.is_available", return_value=True):
            return getattr(PyCodeCache.load(self.sources[index]), self._name(index))

    def run(self, inputs: list[Any], device: torch.device, on_launch: OnLaunch) -> Any:
        """Run the wrapper on `device`, with `on_launch` in place of each kernel."""
        kept = [node for node in self._module.body if node not in self._definitions and not _needs_gpu(node)]
        text = ast.unparse(ast.Module(kept, [])).replace("device(type='cuda', index=0)", f"device({str(device)!r})")
        scope: dict[str, Any] = {"__name__": "wrapper"}
        exec(text, scope)
        scope |= {name: tensor.to(device) for name, tensor in self._constants.items()}
        scope |= {
            "empty_strided_cuda": functools.partial(_marked, device),
            "get_raw_stream": lambda index: 0,
            **dict.fromkeys(("assert_size_stride", "assert_size_stride_grouped", "assert_alignment"), _skip),
            "copy_if_misaligned": lambda tensor: tensor,
        }
        for index in range(len(self.sources)):
            scope[self._name(index)] = SimpleNamespace(run=functools.partial(_launch, on_launch, index))
        with mock.patch("torch.cuda._DeviceGuard", contextlib.nullcontext), mock.patch("torch.cuda.set_device"):
            return scope["call"](list(inputs))

    def _name(self, index: int) -> str:
        return _head(self._definitions[index]).partition(" ")[0]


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


def _head(node: ast.stmt) -> str:
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
        return f"{ast.unparse(node.targets[0])} = {ast.unparse(node.value.func)}("
    return ""


def _needs_gpu(node: ast.stmt) -> bool:
    line = "" if isinstance(node, ast.FunctionDef | ast.ClassDef) else ast.unparse(node)
    return any(word in line for word in ("get_raw_stream", "async_compile", "empty_strided_cuda", "__main__"))


def _marked(device: torch.device, size: Any, stride: Any, dtype: torch.dtype) -> torch.Tensor:
    """Allocate a filled tensor, so that an element which a kernel fails to write has a known, unlikely value."""
    tensor = torch.empty_strided(size, stride, dtype=dtype, device=device)
    if device.type != "meta":
        tensor.untyped_storage().fill_(0x47)
    return tensor


def _launch(on_launch: OnLaunch, index: int, *args: Any, stream: int) -> None:
    on_launch(index, list(args))


def _skip(*_: Any) -> None:
    """Do nothing, in place of the wrapper's checks of strides.

    Meta tensors, and a CPU's kernels, need not keep a GPU's strides.
    """
