"""One side of the proof: compile a program's captured graphs in one way, and run them.

A worker holds inputs only during a task, so that the three sides together need the memory of one.
"""

import contextlib
import functools
import runpy
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch._inductor import config as inductor_config
from torch._inductor.async_compile import AsyncCompile
from torch.utils import _pytree as pytree

from autotune_configs.errors import TunerError
from autotune_configs.offers import PLAIN
from tuner.captures.model import GraphCall
from tuner.captures.store import named_graph
from tuner.inductor import setup
from tuner.inductor.benchmark_count import counting_benchmarks
from tuner.inductor.binaries import launcher
from tuner.inductor.codegen import MODE_SETTINGS, USUAL_BACKENDS, Generated
from tuner.inductor.graphs import NotReplayable, StoredGraph
from tuner.inductor.kernel import Rendered
from tuner.inductor.sketches import sketch
from tuner.inductor.tracing import Traced, trace_captured
from tuner.proof_results import MAX_AUTOTUNED, PLAIN_COMPILE, WITH_TABLE, Way
from tuner.workers.answers import CompiledGraph, Installation
from tuner.workers.tasks import measuring

Call = Callable[[list[Any]], Any]

_ON_EVERY_SIDE = {
    "triton.cudagraphs": False,
    "triton.unique_kernel_names": True,  # the profiler tells the kernels apart by them
    "max_autotune_gemm": False,
    "fx_graph_remote_cache": False,
    "autotune_remote_cache": False,
    "bundled_autotune_remote_cache": False,
}
_SETTINGS: dict[Way, dict[str, Any]] = {
    PLAIN_COMPILE: _ON_EVERY_SIDE | MODE_SETTINGS[PLAIN],
    MAX_AUTOTUNED: _ON_EVERY_SIDE | MODE_SETTINGS[PLAIN] | {"max_autotune": True, "coordinate_descent_tuning": True},
    WITH_TABLE: _ON_EVERY_SIDE | MODE_SETTINGS[PLAIN],
}
_FEWEST_SAMPLES, _MOST_SAMPLES, _ROUND_US = 3, 25, 50_000


@dataclass
class _Side:
    """What this process has done so far."""

    is_warm: bool = False
    table: dict[str, Any] | None = None
    install_s: float = 0.0  # until it is charged to a graph
    graph: StoredGraph | None = None
    call: Call | None = None


_side = _Side()


def get_ready(installation: Installation | None) -> None:
    """Pay for what a process does only once, so that no graph is charged for it. Only then install the table."""
    if setup.on_gpu():
        AsyncCompile.warm_pool()
        getattr(AsyncCompile, "wakeup", bool)()  # the compile workers go to sleep while the other sides work
        AsyncCompile.wait_pool_ready()
    if _side.is_warm:
        return
    if setup.on_gpu():
        with inductor_config.patch(_SETTINGS[PLAIN_COMPILE]):
            _warm_up(setup.device())
    if installation:
        started = time.perf_counter()
        _side.table = runpy.run_path(installation.table)
        _side.table["install"](installation.variant)
        _side.install_s = time.perf_counter() - started
    _side.is_warm = True


def compile_graph(key: str, way: Way) -> CompiledGraph:
    """Compile a graph and call it, which is when Inductor autotunes. It stays in the worker until the next one."""
    captured = named_graph(key)
    try:
        traced = trace_captured(captured)
    except NotReplayable as error:
        raise TunerError(str(error)) from None
    assert traced.stored
    _side.graph, unasked = traced.stored, 0
    with _inputs_of(captured.calls[0]) as inputs, counting_benchmarks() as benchmarks:
        _wait_for_device()
        started = time.perf_counter()
        if setup.on_gpu():
            _side.call = traced.stored.compile(_SETTINGS[way])
        else:
            _side.call, unasked = _interpreted(traced, _SETTINGS[way])
        _side.call(list(inputs))
        _wait_for_device()
        compile_s, _side.install_s = time.perf_counter() - started + _side.install_s, 0.0
    report = _side.table["pin_report"]() if _side.table else {"hits": [], "misses": []}
    hits, misses = ({(one["op"], one["key"]): one["name"] for one in report[kind]} for kind in ("hits", "misses"))
    return CompiledGraph(compile_s if measuring.can_time() else None, benchmarks.total + unasked, hits, misses)


def sketch_results(call: GraphCall) -> list[list[float]]:
    """A sketch of each output, and of each input that the graph updates in place."""
    assert _side.graph and _side.call
    with _inputs_of(call) as inputs, _filling_empty_tensors():
        outputs = pytree.tree_leaves(_side.call(list(inputs)))
        updated = [inputs[index] for index in _side.graph.updated_inputs]
        return [sketch(result) for result in (*outputs, *updated) if torch.is_tensor(result)]


def time_round(calls: Sequence[GraphCall]) -> float:
    """The time of all the calls together, in microseconds. Where the GPU waits for Python, that counts too."""
    total_us = 0.0
    for call in calls:
        with _repeatable(call) as (launch, restore):
            samples_us: list[float] = []
            while len(samples_us) < _FEWEST_SAMPLES or (
                setup.on_gpu() and len(samples_us) < _MOST_SAMPLES and sum(samples_us) < _ROUND_US
            ):
                restore()
                samples_us.append(measuring.clock().sample_us(launch, 1))
        total_us += call.count * statistics.median(samples_us)
    return total_us


def profile_triton(calls: Sequence[GraphCall]) -> tuple[float, float] | None:
    """Microseconds on the GPU in generated kernels, and in templates. None where the profiler sees no kernel."""
    if not setup.on_gpu():
        return None
    generated_us = templates_us = 0.0
    for call in calls:
        profile = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA])
        with _repeatable(call) as (launch, restore), profile:
            for _ in range(_FEWEST_SAMPLES):
                restore()
                launch()
            _wait_for_device()
        kernels = [event for event in profile.events() if event.device_type == torch.autograd.DeviceType.CUDA]
        if not kernels:
            return None
        for kernel in kernels:
            time_us = call.count * kernel.time_range.elapsed_us() / _FEWEST_SAMPLES
            if kernel.name.startswith("triton_tem_"):
                templates_us += time_us
            elif kernel.name.startswith("triton_"):
                generated_us += time_us
    return generated_us, templates_us


def _warm_up(device: torch.device) -> None:
    """Compile a GEMM, a reduction and a pointwise kernel, with sizes that no program shares."""

    def step(x: torch.Tensor) -> torch.Tensor:
        return ((x @ x).softmax(1) @ x).sin()

    x = torch.randn(67, 67, dtype=torch.float16, device=device, requires_grad=True)
    torch.compile(step)(x).sum().backward()


def _interpreted(traced: Traced, settings: dict[str, Any]) -> tuple[Call, int]:
    """The GPU's code in Triton's interpreter, with each kernel's first config, and how many a GPU would have timed."""
    # Without max-autotune nothing is timed, so an op that is pinned to Triton may have its template.
    backends = {} if settings["max_autotune"] else USUAL_BACKENDS
    code = Generated(traced, settings | backends)
    autotuners = [code.autotuner(index) for index in range(len(code.sources))]
    launchers = [launcher(Rendered(autotuner, autotuner.configs[0]), None) for autotuner in autotuners]
    call = functools.partial(code.run, device=setup.device(), on_launch=lambda index, args: launchers[index](args))
    return call, sum(len(autotuner.configs) for autotuner in autotuners if len(autotuner.configs) > 1)


@contextlib.contextmanager
def _inputs_of(call: GraphCall) -> Iterator[list[Any]]:
    """The same inputs and random seed on every side."""
    assert _side.graph
    torch.manual_seed(0)
    inputs = _side.graph.inputs(setup.device(), call.inputs)
    _tame(inputs)
    try:
        with torch.no_grad(), _side.graph.global_state():
            yield inputs
    finally:
        inputs.clear()
        if setup.on_gpu():
            torch.cuda.empty_cache()


def _tame(inputs: list[Any]) -> None:
    """Make random numbers more like a model's, or a deep one would overflow and blow up every rounding error.

    Matrices are scaled as weights are. The rest are often scales and variances, and so are made positive.
    """
    seen = set()
    for tensor in inputs:
        if not (torch.is_tensor(tensor) and tensor.is_floating_point() and tensor.itemsize > 1 and tensor.numel()):
            continue
        storage = tensor.untyped_storage()
        if storage.data_ptr() in seen:
            continue
        seen.add(storage.data_ptr())
        whole = tensor.as_strided((storage.nbytes() // tensor.itemsize,), (1,), 0)  # the tensor may overlap itself
        if tensor.dim() > 1 and tensor.shape[-1] > 1:
            whole.mul_(tensor.shape[-1] ** -0.5)
        else:
            whole.abs_()


@contextlib.contextmanager
def _repeatable(call: GraphCall) -> Iterator[tuple[Callable[[], object], Callable[[], None]]]:
    """A launch that has run once, and what restores its integer inputs: an index that it overwrites may be invalid."""
    with _inputs_of(call) as inputs:
        integers = [each for each in inputs if torch.is_tensor(each) and each.dtype in (torch.int32, torch.int64)]
        saved = [(tensor.untyped_storage(), tensor.untyped_storage().clone()) for tensor in integers]

        def restore() -> None:
            for storage, before in saved:
                storage.copy_(before)

        def launch() -> None:
            assert _side.call
            _side.call(list(inputs))

        if setup.on_gpu():
            launch()  # fills the allocator's cache
        yield launch, restore


@contextlib.contextmanager
def _filling_empty_tensors() -> Iterator[None]:
    """Some library calls leave part of an output unwritten. In deterministic mode torch fills it in."""
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def _wait_for_device() -> None:
    if setup.on_gpu():
        torch.cuda.synchronize()
