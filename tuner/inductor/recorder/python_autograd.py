"""Autograd's backward pass in Python, for fake CUDA tensors.

The real engine asks the driver for streams, even if no tensor is real. This runs the same nodes in the same order, so
AOTAutograd traces the backward graph that it traces on a GPU. It runs no hooks, since Dynamo leaves none in a graph.
"""

import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd.function import BackwardCFunction
from torch.autograd.graph import GradientEdge
from torch.fx.experimental.symbolic_shapes import statically_known_true, sym_eq

Edge = tuple[Any, int]  # a node, and which of its incoming gradients


def run_backward(
    outputs: Sequence[Any],
    gradients: Sequence[Any],
    retain_graph: bool,
    create_graph: bool,
    inputs: Sequence[Any],
    allow_unused: bool = True,
    accumulate_grad: bool = False,
    **_: Any,
) -> tuple[torch.Tensor | None, ...]:
    """Takes the place of `torch.autograd._engine_run_backward`, for `torch.autograd.grad`."""
    if accumulate_grad:
        raise NotImplementedError("backward() inside a graph")
    roots, wanted = [_edge_of(output) for output in outputs], [_edge_of(tensor) for tensor in inputs]
    waiting_for = _count_dependencies([node for node, _ in roots])
    must_run = _nodes_leading_to({node for node, _ in wanted}, [node for node, _ in roots])
    arrived: dict[Any, dict[int, torch.Tensor]] = defaultdict(dict)
    ready: list[tuple[int, int, Any]] = []
    order = itertools.count()

    def make_ready(node: Any) -> None:
        heapq.heappush(ready, (-node._sequence_nr(), next(order), node))  # the latest op of the forward goes first

    with torch.set_grad_enabled(create_graph):
        for edge, gradient in zip(roots, gradients, strict=True):
            _send(gradient, edge, arrived)
        for node in dict.fromkeys(node for node, _ in roots):
            if not waiting_for[node]:
                make_ready(node)
        while ready:
            node = heapq.heappop(ready)[-1]
            if node not in must_run:
                continue
            for edge, gradient in zip(_edges_from(node), _apply(node, arrived[node]), strict=True):
                _send(gradient, edge, arrived)
                waiting_for[edge[0]] -= 1
                if not waiting_for[edge[0]]:
                    make_ready(edge[0])
    return tuple(arrived[node].get(position) for node, position in wanted)


def _edge_of(value: Any) -> Edge:
    edge = value if isinstance(value, GradientEdge) else torch.autograd.graph.get_gradient_edge(value)
    return edge.node, edge.output_nr


def _edges_from(node: Any) -> list[Edge]:
    return [edge for edge in node.next_functions if edge[0] is not None]


def _count_dependencies(roots: list[Any]) -> Counter[Any]:
    """For each node, how many gradients it is sent."""
    counts: Counter[Any] = Counter()
    seen, unvisited = set(roots), list(dict.fromkeys(roots))
    while unvisited:
        for following, _ in _edges_from(unvisited.pop()):
            counts[following] += 1
            if following not in seen:
                seen.add(following)
                unvisited.append(following)
    return counts


def _nodes_leading_to(targets: set[Any], roots: list[Any]) -> set[Any]:
    senders = defaultdict(list)
    for node in {*roots, *_count_dependencies(roots)}:
        for following, _ in _edges_from(node):
            senders[following].append(node)
    leading, unvisited = set(), list(targets)
    while unvisited:
        for sender in senders[unvisited.pop()]:
            if sender not in leading:
                leading.add(sender)
                unvisited.append(sender)
    return leading


def _apply(node: Any, arrived: dict[int, torch.Tensor]) -> list[torch.Tensor | None]:
    """Run a node. The result has a gradient for each of `_edges_from(node)`."""
    incoming = [arrived.get(position) for position in range(len(node._input_metadata))]
    if isinstance(node, BackwardCFunction):
        results = node.apply(*_with_zeros(incoming, node._input_metadata, arrived))
        is_sent = node.needs_input_grad
    else:
        results = node(*incoming)
        is_sent = [following is not None for following, _ in node.next_functions]
    return list(itertools.compress(results if isinstance(results, tuple | list) else [results], is_sent))


def _with_zeros(incoming: list[Any], expected: Sequence[Any], arrived: dict[int, torch.Tensor]) -> list[Any]:
    """A custom function gets zeros for an output that nothing used."""
    if not arrived:
        return incoming
    like = next(iter(arrived.values()))
    return [
        like.new_zeros(metadata.shape, dtype=metadata.dtype) if gradient is None and metadata.dtype else gradient
        for gradient, metadata in zip(incoming, expected, strict=True)
    ]


def _send(gradient: torch.Tensor | None, edge: Edge, arrived: dict[Any, dict[int, torch.Tensor]]) -> None:
    """Undo the forward's broadcasting and type promotion, and add to what the node already has."""
    if gradient is None:
        return
    node, position = edge
    expected = node._input_metadata[position]
    gradient = gradient.sum_to_size(expected.shape) if _was_broadcast(gradient, expected.shape) else gradient
    if gradient.dtype != expected.dtype:
        gradient = gradient.to(expected.dtype)
    earlier = arrived[node].get(position)
    arrived[node][position] = gradient if earlier is None else earlier + gradient


def _was_broadcast(gradient: torch.Tensor, shape: Sequence[Any]) -> bool:
    return gradient.dim() != len(shape) or not statically_known_true(sym_eq(tuple(gradient.shape), tuple(shape)))
