"""From the spooled graphs to their kernels and library calls, which workers list."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future

from msgspec.structs import replace

from roofline.gpus import Gpu
from tuner.captures.model import Argument, CapturedGraph, CapturedKernel, TensorSpec
from tuner.captures.spool import Launched, Spooled
from tuner.workers import specs
from tuner.workers.answers import Inventory, InventoryRow
from tuner.workers.devices import cores
from tuner.workers.pool import Pool
from tuner.workers.process import Task, TaskFailed, Worker
from tuner.workloads.captures import join_inventories

log = logging.getLogger(__name__)

_TIMEOUT_S = 1800
_CODE_FOR_A_WORKER = 1_000_000  # characters; with less, starting another worker takes longer than it saves


def list_kernels(spooled: Spooled, gpu: Gpu) -> Inventory:
    graphs = [graph for graph in spooled.graphs if graph.calls]
    log.info("Listing the kernels of %d %s", len(graphs), "graph" if len(graphs) == 1 else "graphs")
    launches: dict[tuple[str, str], list[Launched]] = defaultdict(list)
    for launch in spooled.launches:
        launches[launch.graph, launch.kernel].append(launch)
    workers = min(cores(), len(graphs), 1 + sum(len(graph.code) for graph in graphs) // _CODE_FOR_A_WORKER)
    inventories = []
    with Pool([Worker(specs.compiler(gpu)) for _ in range(workers)]) as pool:
        tasks = [Task("tuner.workers.tasks.inventory:take_inventory", (graph,), _TIMEOUT_S) for graph in graphs]
        for graph, future in zip(graphs, [pool.submit(task) for task in tasks], strict=True):
            inventory = _inventory(graph, future)
            kernels = [with_seen_bounds(kernel, launches[graph.key, kernel.name]) for kernel in inventory.kernels]
            inventories.append(replace(inventory, kernels=kernels))
    return join_inventories(inventories)


def with_seen_bounds(kernel: CapturedKernel, launches: Sequence[Launched]) -> CapturedKernel:
    """Give a kernel's integer tensors the bounds of a real launch. Those of other sizes could be out of range."""
    for launch in launches:
        if _sizes(launch.arguments) == _sizes(kernel.arguments):
            tensors = iter(_tensors(launch.arguments))
            arguments = [
                _with_bounds(argument, next(tensors)) if isinstance(argument, TensorSpec) else argument
                for argument in kernel.arguments
            ]
            return replace(kernel, arguments=tuple(arguments))
    return kernel


def _inventory(graph: CapturedGraph, future: Future[Inventory]) -> Inventory:
    try:
        return future.result()
    except TaskFailed as error:
        count = sum(call.count for call in graph.calls)
        reason = f"its kernels could not be listed: {error}"
        return Inventory([], [InventoryRow(f"graph {graph.key}", graph.pass_, count, None, reason)])


def _with_bounds(spec: TensorSpec, seen: TensorSpec) -> TensorSpec:
    return spec.with_values_of(seen) if seen.bounds else spec


def _tensors(arguments: Sequence[Argument]) -> list[TensorSpec]:
    return [argument for argument in arguments if isinstance(argument, TensorSpec)]


def _sizes(arguments: Sequence[Argument]) -> list[tuple[int, ...]]:
    return [tensor.size for tensor in _tensors(arguments)]
