"""A built-in program or a captured graph as a graph of ATen ops. Tracing is on the CPU, so it needs no GPU."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils import _pytree as pytree

from autotune_configs.errors import InputError, unknown
from tuner.captures.kernel_names import key_of_graph
from tuner.captures.model import CapturedGraph
from tuner.captures.store import named_graph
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
    """Trace a program: `softmax:4096x8192:bf16`, or `graph@KEY` of a capture that the command line named."""
    if key := key_of_graph(program):
        return trace_captured(named_graph(key))
    name, *rest = program.split(":")
    if name.endswith(".py"):  # in a file of an earlier release, which numbered a module's kernels
        raise InputError(
            f"kernels of {program} come from running it, so name it with --workload {program}, "
            "in place of the file that lists them"
        )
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
    moved = torch.fx.GraphModule(graph, copy)
    for name, child in list(moved.named_children()):
        if isinstance(child, torch.fx.GraphModule):
            setattr(moved, name, on_device(child, device))
    return moved
