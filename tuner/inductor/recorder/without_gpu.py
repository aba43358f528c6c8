"""Records without the GPU. Each graph that Dynamo finds is used twice.

Inductor compiles it on fake CUDA tensors, through every step that it takes on a GPU, up to the output code. The
program itself gets the graph as Dynamo made it, which runs eagerly on the program's own tensors.
"""

import contextlib
import contextvars
import functools
import importlib
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch
from torch._dynamo.exc import RestartAnalysis
from torch._functorch import config as functorch_config
from torch._guards import active_fake_mode
from torch._inductor import compile_fx
from torch._inductor import config as inductor_config
from torch._inductor.codegen.wrapper import PythonWrapperCodegen
from torch._inductor.graph import GraphLowering
from torch._inductor.virtualized import V

from roofline.gpus import Gpu
from tuner.inductor.recorder.fake_cuda import fake_cuda
from tuner.inductor.recorder.moving import copy_of, move_to_cuda
from tuner.inductor.recorder.recording import Recording, first_line, remove_table, sizes_of, varying_inputs
from tuner.inductor.recorder.symbolic_inputs import inputs_of_call

log = logging.getLogger(__name__)

# Each of these would time something on the GPU, or run on it.
_NOTHING_TIMED = {
    "max_autotune": False,
    "max_autotune_gemm": False,
    "shape_padding": False,
    "benchmark_fusion": False,
    "benchmark_combo_kernel": False,
    "triton.autotune_at_compile_time": False,
    "triton.cudagraphs": False,
    "compile_threads": 1,
    "cpp.vec_isa_ok": True,  # to find out, Inductor would build test programs for kernels that never run
}
_BACKWARD_AT_ONCE = {"force_non_lazy_backward_lowering": True}  # otherwise it waits for a call that never comes


class _Counted(BaseException):
    """Raised in place of running a graph. Dynamo would wrap an `Exception`."""


@dataclass
class _Compiled:
    """A forward or backward graph that Inductor made of Dynamo's."""

    key: str
    is_backward: bool
    example_inputs: list[Any]


_stops_at_call = contextvars.ContextVar("stops_at_call", default=False)


@contextlib.contextmanager
def stopping_at_call() -> Iterator[None]:
    """Leave the block at the first call of a graph, which is counted and not run."""
    token = _stops_at_call.set(True)
    try:
        with contextlib.suppress(_Counted):
            yield
    finally:
        _stops_at_call.reset(token)


def record_without_gpu(recording: Recording, gpu: Gpu) -> None:
    compile_main = compile_fx._compile_fx_main  # `compile_fx` has applied the mode's settings when it calls this

    @functools.wraps(compile_main)
    def compile_twice(gm: Any, example_inputs: Sequence[Any], inner_compile: Any, *args: Any, **kwargs: Any) -> Any:
        if V.aot_compilation or inductor_config.cpp_wrapper or not isinstance(gm, torch.fx.GraphModule):
            recording.leave_out("it was compiled by AOTInductor or compiled autograd, or with a C++ wrapper")
            return compile_main(gm, example_inputs, inner_compile, *args, **kwargs)
        remove_table()
        eager = copy_of(gm)
        inner = _InnerCompiler(inner_compile, recording, gpu)
        fakes: list[Any] = []
        try:
            with fake_cuda(gpu), inductor_config.patch(_settings()), functorch_config.patch(_BACKWARD_AT_ONCE):
                fakes = move_to_cuda(gm, example_inputs)
                compile_main(gm, list(fakes), inner, *args, **kwargs)
        except RestartAnalysis:
            raise
        except Exception as error:  # the program needs none of this
            log.debug("a graph was left out", exc_info=True)
            recording.leave_out(f"Inductor could not compile it without the GPU ({first_line(error)})")
        return _counting(eager, recording, inner.compiled, fakes)

    compile_fx._compile_fx_main = compile_twice
    # Inductor has no backward of flex attention for the CPU, which is why torch refuses it. Eager mode has one.
    vars(importlib.import_module("torch.nn.attention.flex_attention"))["_validate_device"] = _any_device


def _any_device(*operands: torch.Tensor) -> None:
    pass


def _settings() -> dict[str, Any]:
    pointwise = inductor_config.max_autotune or inductor_config.max_autotune_pointwise
    return _NOTHING_TIMED | {"max_autotune_pointwise": pointwise}


class _InnerCompiler:
    """Takes each forward and backward graph as far as its output code, and records it."""

    def __init__(self, inner_compile: Callable[..., Any], recording: Recording, gpu: Gpu) -> None:
        self.compiled: list[_Compiled] = []
        self._inner_compile, self._recording, self._gpu = inner_compile, recording, gpu

    def __call__(self, gm: Any, example_inputs: Sequence[Any], **kwargs: Any) -> Any:
        finish = self._recording.begin_graph(gm, example_inputs, kwargs)

        def generate_only(graph: Any) -> Any:
            """Inductor then goes on: the strides that it chose for the forward's outputs shape the backward."""
            key = finish(graph.codegen()[0].value, self._gpu.arch)
            self.compiled.append(_Compiled(key, bool(kwargs.get("is_backward")), list(example_inputs)))
            return SimpleNamespace(call=_never_called)

        # `inner_compile` applies the mode's settings once more, so ours go inside it.
        with_our_settings = inductor_config.patch(_settings())(compile_fx._compile_fx_inner)
        with (
            mock.patch.object(compile_fx, "_compile_fx_inner", with_our_settings),
            mock.patch.object(GraphLowering, "compile_to_module", generate_only),
            # torch 2.16 would define kernels in the wrapper itself, where they cannot be loaded one by one.
            mock.patch.object(PythonWrapperCodegen, "defines_triton_kernels_as_code", lambda _: False, create=True),
        ):
            return self._inner_compile(gm, example_inputs, **kwargs)


def _never_called(inputs: list[Any]) -> None:
    raise RuntimeError("this graph was compiled for a GPU that is not present")


def _counting(eager: Any, recording: Recording, compiled: list[_Compiled], fakes: list[Any]) -> Callable[..., Any]:
    """The graph to run. Its calls count for the forward graph, and gradients through its outputs for the backward."""
    varying = varying_inputs(fakes)
    forwards = [graph for graph in compiled if not graph.is_backward]
    backwards = [graph for graph in compiled if graph.is_backward]

    def count_and_run(*args: Any) -> Any:
        if active_fake_mode():  # DistributedDataParallel tries each part of a graph on fake tensors
            return eager(*args)
        sizes = sizes_of(args, varying)
        # Worked out now, since the backward must not keep the arguments alive.
        described = {
            graph.key: inputs_of_call(graph.example_inputs, fakes, args)
            for graph in compiled
            if not recording.spool.has_seen(graph.key, sizes)
        }

        def count(graphs: list[_Compiled]) -> None:
            for graph in graphs:
                recording.count_call(graph.key, sizes, functools.partial(described.__getitem__, graph.key))

        count(forwards)
        if _stops_at_call.get():
            raise _Counted
        outputs = eager(*args)
        if backwards:
            made = [output for output in outputs if _was_made_with_gradient(output, args)]
            torch.autograd.graph.register_multi_grad_hook(made, lambda _: count(backwards), mode="any")
        return outputs

    return count_and_run


def _was_made_with_gradient(output: Any, args: Sequence[Any]) -> bool:
    return isinstance(output, torch.Tensor) and output.grad_fn is not None and not any(output is arg for arg in args)
