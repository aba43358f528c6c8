"""Decompose-K as Inductor runs it: the library's bmm over slices of K, then a generated sum. Workers import this."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx

from autotune_configs.offers import PLAIN
from tuner.families.gemm.types import GemmProblem
from tuner.inductor.binaries import default_launcher
from tuner.inductor.codegen import MODE_SETTINGS, Generated
from tuner.inductor.kernel import FLOAT_DTYPES, Rendered
from tuner.inductor.setup import matmul_precision
from tuner.inductor.tracing import Traced


def render_split(problem: GemmProblem, slices: int) -> Rendered:
    """The sum's kernel stands for the config, since it is all that Triton compiles."""
    code = _sum_of_slices(problem, slices)
    autotuner = code.autotuner(0)
    return Rendered(autotuner, autotuner.configs[0], whole=functools.partial(_both_steps, problem, slices, code))


def _sum_of_slices(problem: GemmProblem, slices: int) -> Generated:
    """The code, in the mode in which Inductor benchmarks it."""

    def inputs(device: torch.device) -> list[Any]:
        return [torch.empty(slices, problem.m, problem.n, device=device)]

    def add_up(products: torch.Tensor) -> tuple[torch.Tensor]:
        return (products.sum(0).to(FLOAT_DTYPES[problem.dtype]),)

    with FakeTensorMode():
        graph = make_fx(add_up)(*inputs(torch.device("cpu")))
    return Generated(Traced(graph, inputs), MODE_SETTINGS[PLAIN])


def _both_steps(problem: GemmProblem, slices: int, code: Generated, args: list[Any]) -> Callable[[], None]:
    """A launch of the product and the sum. The wrapper runs once, here, so that its Python is not timed."""
    a, b, output = args
    a_slices, b_slices = a.unflatten(1, (slices, -1)).transpose(0, 1), b.unflatten(0, (slices, -1))
    products = torch.empty(slices, problem.m, problem.n, device=output.device)
    calls: list[tuple[int, list[Any]]] = []
    (total,) = code.run([products], output.device, lambda index, arguments: calls.append((index, arguments)))
    sums = [
        functools.partial(default_launcher(code.autotuner(index)), [output if arg is total else arg for arg in given])
        for index, given in calls
    ]

    def launch() -> None:
        with matmul_precision(problem.dtype):
            torch.bmm(a_slices, b_slices, out_dtype=torch.float32, out=products)
        for add_up in sums:
            add_up()

    return launch
