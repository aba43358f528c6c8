"""A built-in program or a user's module as a graph of ATen ops. Tracing is on the CPU, so it needs no GPU."""

import json
import os
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree as pytree

from autotune_configs.errors import InputError, unknown
from tuner.captures.kernel_names import key_of_graph
from tuner.captures.model import CapturedGraph
from tuner.captures.store import named_graph
from tuner.inductor import CALLABLES_VARIABLE
from tuner.inductor.graphs import NotReplayable, StoredGraph
from tuner.inductor.programs import PROGRAMS

_DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32}
_STORED = "inductor_tuner_stored_graph"


@dataclass(frozen=True)
class Traced:
    graph: torch.fx.GraphModule  # its parameters are inputs too
    inputs: Callable[[torch.device], list[Any]]

    @property
    def stored(self) -> StoredGraph | None:
        """For a captured graph, which is past AOTAutograd: all that Inductor was given with it."""
        return self.graph.meta.get(_STORED)


def trace(program: str) -> Traced:
    """Trace a program: `softmax:4096x8192:bf16`, `file.py:function`, or a capture's `graph@KEY`.

    The last two run only if the command line named them.
    """
    if key := key_of_graph(program):
        return trace_captured(named_graph(key))
    if program in json.loads(os.environ.get(CALLABLES_VARIABLE, "[]")):
        return _trace_callable(program)
    name, *rest = program.split(":")
    if name.endswith(".py"):
        raise InputError(f"kernels of {program} come from running it, so name it with --workload {program}")
    if name not in PROGRAMS:
        raise unknown("kernel", name, PROGRAMS)
    try:
        sizes, dtype = [int(size) for size in rest[0].split("x")], _DTYPES[rest[1]]

        def build(device: torch.device) -> Any:
            return PROGRAMS[name](lambda *shape: torch.randn(shape, dtype=dtype, device=device), *sizes)

        with FakeTensorMode():
            function, inputs = build(torch.device("cpu"))
            graph = make_fx(lambda *args: tuple(pytree.tree_leaves(function(*args))))(*inputs)
    except (IndexError, KeyError, TypeError, ValueError):
        raise InputError(f"a built-in kernel is written like softmax:4096x8192:bf16, not {program!r}") from None
    return Traced(graph, lambda device: build(device)[1])


def trace_captured(captured: CapturedGraph) -> Traced:
    """Its inputs are like those of its first call. Raises NotReplayable."""
    if not captured.graph:
        raise NotReplayable(captured.why_not_replayable)
    stored = StoredGraph(captured.graph, captured.tf32)
    graph = stored.eager(torch.device("cpu"))
    graph.meta[_STORED] = stored
    first_call = captured.calls[0].inputs if captured.calls else None
    return Traced(graph, lambda device: stored.inputs(device, first_call))


def on_device(graph: torch.fx.GraphModule, device: torch.device) -> torch.fx.GraphModule:
    """A copy that makes its tensors on `device`."""
    if _STORED in graph.meta:
        return graph.meta[_STORED].eager(device)
    copy = torch.fx.Graph()
    copy.output(copy.graph_copy(graph.graph, {}))
    for node in copy.nodes:
        node.meta = {}
        if node.kwargs.get("device") is not None:
            node.update_kwarg("device", device)
        node.args = tuple(device if isinstance(value, torch.device) else value for value in node.args)
    return torch.fx.GraphModule(graph, copy)


def _trace_callable(program: str) -> Traced:
    file, _, name = program.rpartition(":")
    sys.path.insert(0, str(Path(file).resolve().parent))
    torch.manual_seed(0)
    try:
        with _OnCpu():
            scope = runpy.run_path(file, run_name="inductor_tuner_workload")
            if name not in scope:
                functions = [key for key, value in scope.items() if callable(value) and not key.startswith("_")]
                raise unknown("function", name, functions).at(file)
            module, args, kwargs = _unpack(scope[name](), program)
            with torch.no_grad():
                exported = torch.export.export(module, args, kwargs, strict=False)
        exported = exported.run_decompositions({})
    except InputError:
        raise
    except Exception as error:  # the user's code can raise anything
        raise InputError(
            f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}", file, _line_in(file, error)
        ) from None
    flat = exported._graph_module_flat_inputs(args, kwargs)

    def inputs(device: torch.device) -> list[Any]:
        return pytree.tree_map_only(torch.Tensor, lambda tensor: tensor.detach().to(device, copy=True), list(flat))

    return Traced(exported.graph_module, inputs)


def _unpack(built: Any, program: str) -> tuple[torch.nn.Module, tuple[Any, ...], dict[str, Any]]:
    if not (isinstance(built, tuple | list) and len(built) == 2 and callable(built[0])):
        raise InputError(f"{program} must return a module and its example inputs, and returned {type(built).__name__}")
    module, inputs = built
    if not isinstance(module, torch.nn.Module):
        module = _Function(module)
    if hasattr(inputs, "keys"):
        return module, (), dict(inputs)
    return module, tuple(inputs) if isinstance(inputs, tuple | list) else (inputs,), {}


def _line_in(file: str, error: Exception) -> int | None:
    line, trace = getattr(error, "lineno", None), error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == file:
            line = trace.tb_lineno
        trace = trace.tb_next
    return line


class _Function(torch.nn.Module):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


class _OnCpu(TorchFunctionMode):
    """Code written for a GPU builds on the CPU, and attention stays the library call that it is on a GPU."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.cuda:
            return args[0]
        if func is torch.nn.functional.scaled_dot_product_attention:
            return _call_attention(*args, **kwargs or {})
        args, kwargs = (
            pytree.tree_map(_cpu_for_cuda, (args, kwargs or {})) if func is not torch.device else (args, kwargs or {})
        )
        return func(*args, **kwargs)


def _cpu_for_cuda(value: Any) -> Any:
    named = isinstance(value, str | torch.device) and str(value).partition(":")[0] == "cuda"
    return torch.device("cpu") if named else value


def _call_attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    **options: Any,
) -> Any:
    return _attention(query, key, value, attn_mask, is_causal, options.get("scale"), options.get("enable_gqa", False))


@torch.library.custom_op("inductor_tuner::attention", mutates_args=(), tags=(torch.Tag.flexible_layout,))
def _attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    causal: bool,
    scale: float | None,
    grouped: bool,
) -> torch.Tensor:
    attend = torch.nn.functional.scaled_dot_product_attention
    result = attend(query, key, value, mask, is_causal=causal, scale=scale, enable_gqa=grouped)
    return _attention_output(query, key, value).copy_(result)


@_attention.register_fake
def _attention_output(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *_: Any) -> torch.Tensor:
    """An empty output of attention, laid out like the query, as the GPU's kernels return it."""
    same = query.shape[-1] == value.shape[-1]
    return torch.empty_like(query) if same else query.new_empty(*query.shape[:-1], value.shape[-1])
