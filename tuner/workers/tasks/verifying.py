"""With a table installed: what Inductor offers for a problem, and what it compiles."""

import contextlib
import runpy
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import torch
from torch._inductor import config as inductor_config
from torch._inductor.choices import InductorChoices
from torch._inductor.utils import fresh_cache
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils import _pytree as pytree

from autotune_configs.configs import Config, GemmConfig
from autotune_configs.problems import GemmProblem, LoopProblem, Problem
from tuner.families.gemm.hook import compiled_knobs
from tuner.families.gemm.kernel import Mm, precision
from tuner.families.loops.kernel import as_loop_config
from tuner.inductor import setup
from tuner.inductor.binaries import Rejected, check_binary, compile_kernel
from tuner.inductor.codegen import Generated
from tuner.inductor.compare_outputs import check_output
from tuner.inductor.kernel import Rendered
from tuner.inductor.tracing import Traced, on_device, trace
from tuner.results import Built, Installation
from tuner.workers.tasks.compiling import kernel_for

_TRITON_ONLY = {"max_autotune_gemm": True, "max_autotune_gemm_backends": "TRITON"}
# So that CPU tensors go through Inductor's Triton kernels.
_THROUGH_INTERPRETER = {"cpu_backend": "triton", "benchmark_epilogue_fusion": False, "force_disable_caches": True}


@contextlib.contextmanager
def installed(installation: Installation | None) -> Iterator[None]:
    """The table is one that this program has just generated."""
    if installation is None:
        yield
        return
    table = runpy.run_path(installation.table)
    table["install"](installation.variant, replace=installation.replace)
    try:
        yield
    finally:
        table["uninstall"]()


def offered(installation: Installation | None, problem: Problem) -> list[Config]:
    """The Triton configs that Inductor's own lowering comes up with."""
    with installed(installation):
        if isinstance(problem, LoopProblem):
            return [as_loop_config(config) for config in _loop_autotuner(problem).configs]
        return _lower_gemm(problem, None, fused=False)[0]


def built(installation: Installation, problem: Problem, config: Config, fused: bool) -> Built:
    """Generate the code that `torch.compile` would emit if this config won, and compile that."""
    with installed(installation):
        if isinstance(problem, LoopProblem):
            autotuner = _loop_autotuner(problem)
            chosen = next(candidate for candidate in autotuner.configs if as_loop_config(candidate) == config)
        else:
            code = _lower_gemm(problem, config, fused)[1]
            index = next(index for index, source in enumerate(code.sources) if "heuristics.template(" in source)
            if fused and "erf" not in code.sources[index]:
                return Built(error="Inductor did not fuse the epilogue")
            autotuner = code.autotuner(index)
            chosen = autotuner.configs[0]
        try:
            compiled = compile_kernel(Rendered(autotuner, chosen))
            check_binary(compiled, config, setup.role.gpu)
        except Rejected as error:
            return Built(error=str(error))
    return Built(compiled.knobs(), compiled.binary())


def run_compiled(installation: Installation, problem: Problem) -> str:
    """Run `torch.compile` in max-autotune mode. Returns what is wrong with its numbers, or nothing."""
    device = setup.device()
    if isinstance(problem, GemmProblem):
        kernel = _gemm(problem)
        function: Callable[..., Any] = kernel.eager
        inputs = kernel.inputs(device)
        expected = kernel.exact(*inputs)
    else:
        traced = trace(problem.kernel.rpartition("#")[0])
        function, inputs = on_device(traced.graph, device), traced.inputs(device)
        expected = function(*pytree.tree_map_only(torch.Tensor, torch.clone, inputs))
    with installed(installation), max_autotune(_TRITON_ONLY), precision(problem.dtype):
        actual = torch.compile(function, mode="max-autotune-no-cudagraphs", dynamic=False)(*inputs)
    try:
        for ours, theirs in zip(pytree.tree_leaves(actual), pytree.tree_leaves(expected), strict=True):
            check_output(ours, theirs, 0.05 if isinstance(problem, LoopProblem) else 0.01 * (problem.dtype == "tf32"))
    except Rejected as error:
        return str(error)
    return ""


@contextlib.contextmanager
def max_autotune(settings: dict[str, Any]) -> Iterator[None]:
    """Empty caches, and the settings for this worker's kind of device."""
    torch._dynamo.reset()
    extra = {} if setup.on_gpu() else _THROUGH_INTERPRETER | _TRITON_ONLY
    with fresh_cache(), inductor_config.patch(settings | extra), torch.no_grad():
        yield


def _gemm(problem: GemmProblem) -> Mm:
    kernel = kernel_for(problem)
    assert isinstance(kernel, Mm)
    return kernel


def _loop_autotuner(problem: LoopProblem) -> Any:
    program, _, index = problem.kernel.rpartition("#")
    return Generated(trace(program)).autotuner(int(index))


def _lower_gemm(problem: GemmProblem, winner: Config | None, fused: bool) -> tuple[list[Config], Generated]:
    """Given one choice, Inductor takes it without timing anything."""
    seen: list[Config] = []
    stock_choices = InductorChoices.get_template_configs

    def one_choice(*args: Any, **kwargs: Any) -> list[Any]:
        listed = [(choice.annotations["ktc"], choice) for choice in stock_choices(*args, **kwargs)]
        ours = [(GemmConfig(**compiled_knobs(ktc)), c) for ktc, c in listed if ktc.template is _gemm(problem).template]
        seen.extend(config for config, _ in ours)
        return [choice for config, choice in ours if winner in (None, config)][:1]

    with mock.patch.object(InductorChoices, "get_template_configs", one_choice), precision(problem.dtype):
        code = Generated(_traced_gemm(_gemm(problem), fused), _TRITON_ONLY | {"pattern_matcher": False})
    return seen, code


def _traced_gemm(kernel: Mm, fused: bool) -> Traced:
    """The epilogue is a GELU and a residual."""

    def inputs(device: torch.device) -> list[Any]:
        residual = torch.empty(kernel.problem.m, kernel.problem.n, dtype=kernel.out_dtype, device=device)
        return [residual, *kernel.inputs(device)]

    def function(residual: torch.Tensor, *operands: torch.Tensor) -> tuple[torch.Tensor]:
        product = kernel.eager(*operands)
        return (torch.nn.functional.gelu(product.float()).to(product.dtype) + residual if fused else product,)

    with FakeTensorMode():
        return Traced(make_fx(function)(*inputs(torch.device("cpu"))), inputs)
