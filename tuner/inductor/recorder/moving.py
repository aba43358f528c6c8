"""Moves a graph that Dynamo traced on the CPU, or on the meta device, to a GPU that is not there."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch._guards import TracingContext, detect_fake_mode
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode, in_kernel_invocation_manager
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils import _pytree as pytree
from torch.utils._device import _device_constructors
from torch.utils._python_dispatch import is_traceable_wrapper_subclass, transform_subclass

CUDA = torch.device("cuda", 0)


def copy_of(gm: torch.fx.GraphModule) -> torch.fx.GraphModule:
    """A copy whose graph and subgraphs are its own. Tensors are shared."""
    duplicate = torch.fx.GraphModule(gm, copy.deepcopy(gm.graph))
    for name, child in list(duplicate.named_children()):
        if isinstance(child, torch.fx.GraphModule):
            setattr(duplicate, name, copy_of(child))
    return duplicate


def move_to_cuda(gm: torch.fx.GraphModule, example_inputs: Sequence[Any]) -> list[Any]:
    """Change the graph, and return its inputs as fake tensors with the same symbolic sizes, strides and aliasing."""
    mode = detect_fake_mode(example_inputs) or FakeTensorMode(allow_non_fake_inputs=True, shape_env=ShapeEnv())
    home = _home_of(gm, example_inputs)

    def moved(tensor: torch.Tensor) -> torch.Tensor:
        fake = _as_fake(tensor, mode)
        return _on_cuda(fake, mode) if tensor.device.type == home else fake

    _move_nodes(gm, home)
    # Dynamo keeps an optimizer's state here. A submodule may be the program's own, and is left alone.
    for held in (gm._parameters, gm._buffers):
        held.update({name: moved(tensor) for name, tensor in held.items() if tensor is not None})
    inputs = []
    for node, value in zip(gm.graph.find_nodes(op="placeholder"), example_inputs, strict=True):
        if getattr(node.meta.get("grapharg"), "pass_arg_as_tensor", False):  # a Python number, which stays on the CPU
            inputs.append(_as_fake(value, mode))
        else:
            inputs.append(moved(value) if isinstance(value, torch.Tensor) else value)
    return inputs


def _move_nodes(gm: torch.fx.GraphModule, home: str) -> None:
    """Make the graph create its tensors on the GPU, and turn autocast on and off for it."""

    def moved(value: Any) -> Any:
        if isinstance(value, torch.device) and value.type == home:
            return CUDA
        return "cuda" if isinstance(value, str) and value == home else value

    for module in _graph_modules(gm):
        for node in module.graph.nodes:
            if node.op in ("call_function", "call_method"):
                node.args = torch.fx.node.map_aggregate(node.args, moved)
                node.kwargs = torch.fx.node.map_aggregate(node.kwargs, moved)
            _keep_logsumexp(node)
            if home == "cpu" and _relies_on_default_device(node):
                node.update_kwarg("device", CUDA)
        module.recompile()


def _keep_logsumexp(node: torch.fx.Node) -> None:
    """On the CPU, flex attention is told not to write what its backward reads. On a GPU it does under grad mode."""
    for position, options in enumerate(node.args):
        if isinstance(options, dict) and "OUTPUT_LOGSUMEXP" in options:
            results = pytree.tree_leaves(node.meta.get("example_value"))
            wanted = torch.is_grad_enabled() or any(getattr(result, "requires_grad", False) for result in results)
            node.update_arg(position, {**options, "OUTPUT_LOGSUMEXP": options["OUTPUT_LOGSUMEXP"] or wanted})


def _home_of(gm: torch.fx.GraphModule, example_inputs: Sequence[Any]) -> str:
    """The device that the program uses in place of the GPU. One that uses the meta device means the CPU by `cpu`."""
    values = [*example_inputs, *(node.meta.get("example_value") for node in gm.graph.nodes)]
    return "meta" if any(isinstance(value, torch.Tensor) and value.is_meta for value in values) else "cpu"


def _graph_modules(gm: torch.fx.GraphModule) -> Iterator[torch.fx.GraphModule]:
    return (module for module in gm.modules() if isinstance(module, torch.fx.GraphModule))


def _relies_on_default_device(node: torch.fx.Node) -> bool:
    """As `torch.arange(n)` does. A scalar may stay on the CPU, as it does in a program for a GPU."""
    if node.op != "call_function" or node.target not in _device_constructors() or node.kwargs.get("device"):
        return False
    made = node.meta.get("example_value")
    return isinstance(made, torch.Tensor) and made.dim() > 0


def _as_fake(tensor: torch.Tensor, mode: FakeTensorMode) -> torch.Tensor:
    """The fake tensor that AOTAutograd would make, with the symbols that Dynamo gave its sizes."""
    if isinstance(tensor, FakeTensor) and tensor.fake_mode is mode:
        return tensor
    tracing = TracingContext.try_get()
    symbols = tracing.tensor_to_context.get(tensor) if tracing else None
    if symbols is None:
        return mode.from_tensor(tensor, static_shapes=True)
    return mode.from_tensor(tensor, symbolic_context=symbols, source=symbols.tensor_source, trace=False)


def _on_cuda(fake: torch.Tensor, mode: FakeTensorMode) -> torch.Tensor:
    if is_traceable_wrapper_subclass(fake):
        moved = transform_subclass(fake, lambda _, inner: _on_cuda(inner, mode))
    else:
        with in_kernel_invocation_manager(mode):
            meta = fake.detach()
        moved = FakeTensor(mode, meta, CUDA)
    moved.requires_grad_(fake.requires_grad)
    if fake.is_leaf:
        return moved
    with mode, torch.enable_grad():  # a graph may change such an input in place, and may not change a leaf
        return torch._C._functions.DelayedError("the input's own history is outside the graph", 1)(moved)
