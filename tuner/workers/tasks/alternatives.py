"""Check the numbers of a graph that was lowered another way, and time the work that came and went."""

import functools
import pkgutil
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils import _pytree as pytree

from autotune_configs.errors import TunerError
from tuner.captures.model import CapturedGraph
from tuner.captures.store import named_graph, named_kernel
from tuner.families import OPS, family_of
from tuner.inductor import setup
from tuner.inductor.arguments import make_arguments
from tuner.inductor.binaries import compile_kernel, launcher
from tuner.inductor.graphs import StoredGraph
from tuner.inductor.kernel import Rendered
from tuner.inductor.kernel_source import load_kernel
from tuner.inductor.output_code import OutputCode
from tuner.results import Timing
from tuner.workers.lowerings import Runnable
from tuner.workers.tasks import measuring
from tuner.workers.tasks.turns import Launch, time_unlike_in_turns

# Of an output's norm. Sums in another order round differently, and that adds up over a model's layers.
_COARSE_TOLERANCE, _FINE_TOLERANCE = 0.05, 0.002
_SCALED_DTYPES = (torch.float16, torch.bfloat16, torch.float32, torch.float64)


def compile_as_written(key: str) -> None:
    """Fill Triton's cache, so that the GPU need not wait. The GPU's worker meets any failure again, and reports it."""
    kernel = named_kernel(key)
    compile_kernel(_as_written(kernel.name, kernel.source))


def why_numbers_differ(graph_key: str, stock_code: str, other_code: str, updated_inputs: Sequence[int]) -> str:
    """Run a graph both ways on the same made-up inputs. Empty if they agree."""
    graph = named_graph(graph_key)
    try:
        with measuring.noting_lack_of_memory():
            expected, actual = (_results(graph, code, updated_inputs) for code in (stock_code, other_code))
    except TunerError as error:
        return str(error)
    if not any(bool(_finite(tensor).any()) for tensor in expected):
        return "made-up inputs give only zeros or NaNs, so nothing can be checked"
    is_coarse = graph.tf32 or "float16" in stock_code or "float8" in stock_code
    tolerance = _COARSE_TOLERANCE if is_coarse else _FINE_TOLERANCE
    for number, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        if ours.shape != theirs.shape or _distance(ours, theirs) > tolerance:
            return f"wrong numbers: output {number} differs from the unchanged graph's"
    return ""


def time_together(runnables: Sequence[Runnable]) -> list[Timing]:
    """Time them in turns with one clock, so that their times can be added up and compared."""
    try:
        with measuring.noting_lack_of_memory():
            launches = [[_launch_of(each), *_follow_ups(each)] for each in runnables]
            problems = [each.problem for each in runnables if each.problem]
            floor_us = min((OPS[each.op].model.floor_us(each, setup.role.gpu) for each in problems), default=0.0)
            sample_us = measuring.clock().sampler(floor_us)
            timings = iter(time_unlike_in_turns(sample_us, [launch for steps in launches for launch in steps]))
    except TunerError as error:
        return [Timing(error=str(error))] * len(runnables)
    return [_added([next(timings) for _ in steps]) for steps in launches]


def _launch_of(runnable: Runnable) -> Launch:
    if runnable.problem and (runnable.config or not runnable.kernel_key):
        return measuring.launch_of(runnable.problem, runnable.config)
    kernel = named_kernel(runnable.kernel_key)
    launch = functools.partial(_launcher(kernel.name, kernel.source), make_arguments(kernel.arguments, setup.device()))
    launch()
    return launch


def _follow_ups(runnable: Runnable) -> list[Launch]:
    named = runnable.problem and runnable.kernel_key and family_of(runnable.problem.op).choices.FOLLOW_UPS
    return pkgutil.resolve_name(named)(named_kernel(runnable.kernel_key), setup.device()) if named else []


def _added(timings: list[Timing]) -> Timing:
    for timing in timings:
        if timing.error:
            return timing
    return Timing(sum(timing.time_us or 0.0 for timing in timings), sum(timing.noise_us for timing in timings))


def _as_written(name: str, source: str) -> Rendered:
    """A template has one config. Of any other kernel's, the first is plain compile's default."""
    autotuner = load_kernel(name, source)
    return Rendered(autotuner, autotuner.configs[0])


@functools.lru_cache(maxsize=1024)
def _launcher(name: str, source: str) -> Callable[[list[Any]], object]:
    rendered = _as_written(name, source)
    return launcher(rendered, compile_kernel(rendered) if setup.on_gpu() else None)


def _results(graph: CapturedGraph, text: str, updated_inputs: Sequence[int]) -> list[torch.Tensor]:
    code, device = OutputCode(text), setup.device()
    torch.manual_seed(0)
    inputs = StoredGraph(graph.graph).inputs(device, graph.calls[0].inputs)
    _keep_products_small(inputs)
    with torch.no_grad(), setup.matmul_precision("tf32" if graph.tf32 else "fp32"):
        outputs = code.run(inputs, device, lambda index, args: _launcher(code.names[index], code.sources[index])(args))
    leaves = pytree.tree_leaves([outputs, [inputs[index] for index in updated_inputs]])
    return [leaf for leaf in leaves if torch.is_tensor(leaf)]


def _keep_products_small(inputs: list[Any]) -> None:
    """Scale matrices as weights are initialised. Unscaled, a deep graph overflows, or magnifies every rounding."""
    scaled = set()
    for tensor in filter(torch.is_tensor, inputs):
        storage = tensor.untyped_storage()
        if tensor.dim() > 1 and tensor.numel() and tensor.dtype in _SCALED_DTYPES and storage.data_ptr() not in scaled:
            scaled.add(storage.data_ptr())
            tensor.new_empty(0).set_(storage).mul_(tensor.shape[-1] ** -0.5)


def _finite(tensor: torch.Tensor) -> torch.Tensor:
    """The values in fp32, with 0 for those that overflowed, and for a mask's huge ones."""
    values = (torch.view_as_real(tensor) if tensor.is_complex() else tensor).float()
    return torch.where(values.abs() < 1e15, values, 0.0)


def _distance(actual: torch.Tensor, expected: torch.Tensor) -> float:
    """As a share of the expected norm. Of integers, such as an argmax that a near tie flips, the share that differ."""
    if not (expected.is_floating_point() or expected.is_complex()):
        return float((actual != expected).sum()) / max(expected.numel(), 1)
    ours, theirs = _finite(actual), _finite(expected)
    return float((ours - theirs).norm()) / max(float(theirs.norm()), 1e-30)
