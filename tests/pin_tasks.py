"""Worker tasks that compile small programs under a table with pins, and count what Inductor would time."""

import contextlib
import re
import runpy
from types import SimpleNamespace
from unittest import mock

import torch
from torch._dynamo.utils import counters
from torch._inductor import config
from torch._inductor.codegen.triton import TritonScheduling
from torch._inductor.fx_passes import pad_mm
from torch._inductor.select_algorithm import AlgorithmSelectorCache
from torch._inductor.utils import fresh_cache
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx

from tuner.families.hooks import kernel_key
from tuner.families.loops.kernel import as_loop_config
from tuner.inductor.binaries import compile_kernel, launcher
from tuner.inductor.codegen import Generated
from tuner.inductor.kernel import Rendered
from tuner.inductor.tracing import Traced

_SHARED = {"max_autotune_pointwise": False, "shape_padding": True, "triton.mix_order_reduction_non_strict_mode": True}
MODES = {"plain": _SHARED, "max-autotune": _SHARED | torch._inductor.list_mode_options("max-autotune-no-cudagraphs")}


def step(x, weight, bias, square, odd, row, batch, long):
    """Each result would make Inductor time something, in one mode or both."""
    hidden = torch.addmm(bias, x, weight.t())
    wide = hidden.float()
    mix_order = (wide - wide.mean(1, keepdim=True), wide.sum(0))
    sum_of_products = x @ square + hidden @ square
    return (
        *mix_order,
        sum_of_products,
        x @ odd,
        row @ square,
        (batch @ batch).relu(),
        torch.baddbmm(batch[:, :1], batch, batch),
        long.sum(1),
        x.t() + long[:, :64],
    )


def linear(x, weight):
    return ((x.relu() @ weight.t()).sigmoid(),)


def deep(x, weight):
    return (x @ weight.t(),)


def rows(x):
    return (x.sum(1),)


def transposed_operand(x, weight, bias):
    """The first operand's strides are settled only after the GEMM is lowered."""
    return (torch.addmm(bias, x.t() * 2, weight),)


SHAPES = {
    step: [(64, 32), (32, 32), (32,), (32, 32), (32, 30), (1, 32), (2, 16, 16), (32, 2048)],
    linear: [(64, 32), (48, 32)],
    deep: [(16, 1536), (16, 1536)],
    rows: [(32, 2048)],
    transposed_operand: [(32, 64), (32, 48), (48,)],
}


def traced(name):
    function = globals()[name]

    def inputs(device):
        return [torch.randn(shape, dtype=torch.float16, device=device) for shape in SHAPES[function]]

    with FakeTensorMode():
        return Traced(make_fx(function)(*inputs("cpu")), inputs)


@contextlib.contextmanager
def installed(path, **options):
    table = SimpleNamespace(**runpy.run_path(path))
    table.install(**options)
    try:
        yield table
    finally:
        table.uninstall()


@contextlib.contextmanager
def counted_benchmarks():
    """Stand in for each place where Inductor times something as it generates code, and note the visit."""
    timed, select = [], AlgorithmSelectorCache.__call__

    def select_first(self, name, choices, *args, **kwargs):
        if len(choices) > 1:
            timed.append(name)
        return select(self, name, choices[:1], *args, **kwargs)

    with (
        mock.patch.object(AlgorithmSelectorCache, "__call__", select_first),
        mock.patch.object(pad_mm, "is_mm_compute_bound", lambda *_: timed.append("padding")),
        mock.patch.object(TritonScheduling, "benchmark_codegened_module", lambda *_: timed.append("split") or (1, "")),
    ):
        yield timed


def would_time(autotuner):
    """Whether a kernel has rivals at its first launch. Inductor never runs coordinate descent on a template."""
    kind, meta = autotuner.heuristic_type.name, autotuner.inductor_meta
    descends = meta.get("coordinate_descent_tuning") and kind != "TEMPLATE"
    return bool(len(autotuner.configs) > 1 or descends or (kind == "REDUCTION" and meta["dynamic_scale_rblock"]))


def compiled(path, program, mode="plain", settings=None, options=None, run=False):
    """Generate a program's code under a table. With `run`, `error` is how far the interpreter is from eager."""
    with counted_benchmarks() as timed, installed(path, **options or {}) as table:
        code = Generated(traced(program), MODES[mode] | (settings or {}))
    autotuners = [code.autotuner(index) for index in range(len(code.sources))]
    kernels = [
        SimpleNamespace(
            op=autotuner.heuristic_type.name.lower(),
            key=kernel_key(source),
            configs=[as_loop_config(found) for found in autotuner.configs],
            source=source,
        )
        for source, autotuner in zip(code.sources, autotuners, strict=True)
    ]
    return SimpleNamespace(
        kernels=kernels,
        library=re.findall(r"^ +extern_kernels\.(\w+)\(", code.code, re.MULTILINE),
        timed=timed + [kernel.op for kernel, found in zip(kernels, autotuners, strict=True) if would_time(found)],
        report=table.pin_report(),
        decisions=table.decisions(),
        error=_error(code, autotuners) if run else None,
    )


def _error(code, autotuners):
    def launch(index, args):
        launcher(Rendered(autotuners[index], autotuners[index].configs[0]), None)(args)

    inputs = code.traced.inputs("cpu")
    pairs = zip(code.run(inputs, torch.device("cpu"), launch), code.traced.graph(*inputs), strict=True)
    return max(float((ours.float() - eager.float()).norm() / eager.float().norm()) for ours, eager in pairs)


def compiler_options(path, program):
    """What the compiler is given for each kernel, once the table is gone, as in Inductor's compile workers."""
    with installed(path):
        code = Generated(traced(program), MODES["plain"])
    autotuners = map(code.autotuner, range(len(code.sources)))
    return [compile_kernel(Rendered(found, found.configs[0])).knobs() for found in autotuners]


def through_torch_compile(path, dynamic=False):
    """`linear` through the real `torch.compile`, cold and then from Inductor's caches."""
    runs = []
    with fresh_cache(), config.patch(cpu_backend="triton"), torch.no_grad():
        for _ in range(2):
            counters.clear()
            inputs = [torch.randn(shape) for shape in SHAPES[linear]]
            with installed(path) as table:
                (ours,) = torch.compile(linear, dynamic=dynamic)(*inputs)
            error = float((ours - linear(*inputs)[0]).abs().max())
            was_cached = bool(counters["inductor"]["fxgraph_cache_hit"])
            runs.append(SimpleNamespace(report=table.pin_report(), error=error, was_cached=was_cached))
    return runs
