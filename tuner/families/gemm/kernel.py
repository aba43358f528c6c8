"""Inductor's own GEMM templates, rendered as its lowerings render them. Only workers import this."""

from typing import Any, ClassVar

import torch
from torch._inductor import lowering  # noqa: F401 - importing the lowerings registers the templates
from torch._inductor.codecache import PyCodeCache
from torch._inductor.kernel.bmm import bmm_template
from torch._inductor.kernel.mm import mm_template
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx

from autotune_configs.configs import Config
from autotune_configs.errors import TunerError
from autotune_configs.offers import MAX_AUTOTUNE, Mode
from tuner.families.gemm.autotuning import GemmAutotuning
from tuner.families.gemm.forwarding import amd_knobs_forwarded
from tuner.families.gemm.hook import choice_with
from tuner.families.gemm.lowering import lower, lower_with, offered_configs
from tuner.families.gemm.rules import BATCHED_OPS
from tuner.families.gemm.split_k import render_split
from tuner.families.gemm.stock import StockChoices
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.inductor import setup
from tuner.inductor.baseline import Baseline
from tuner.inductor.binaries import Rejected
from tuner.inductor.codegen import Generated
from tuner.inductor.kernel import FLOAT_DTYPES, EagerProgram, Operands, Rendered, Workspace
from tuner.inductor.tracing import Traced


class Mm:
    template: ClassVar[Any] = mm_template
    input_options: ClassVar[dict[str, Any]] = {}

    def __init__(self, problem: GemmProblem) -> None:
        self.problem = problem
        self.stock = StockChoices(problem, self.template, self._template_inputs(), self.out_dtype, self.input_options)

    @property
    def dtype(self) -> torch.dtype:
        return FLOAT_DTYPES[self.problem.dtype]

    @property
    def out_dtype(self) -> torch.dtype:
        return self.dtype

    def inputs(self, device: torch.device | str) -> list[torch.Tensor]:
        """The arguments of `eager`."""
        m, n, k, layout = self.problem.m, self.problem.n, self.problem.k, self.problem.layout
        return [self._matrix(m, k, layout[0], device), self._matrix(k, n, layout[1], device)]

    def eager(self, *inputs: torch.Tensor) -> torch.Tensor:
        return torch.mm(*inputs)

    def exact(self, *inputs: torch.Tensor) -> torch.Tensor:
        """The expected output, computed in fp32.

        A vendor's library may round its partial sums, and refuses some shapes of fp8 and int8.
        """
        return self.eager(*(tensor.float() for tensor in inputs))

    def as_library_reads(self, inputs: list[torch.Tensor]) -> list[torch.Tensor]:
        return inputs

    def stock_configs(self) -> list[Config]:
        return self.stock.configs()

    def baseline(self) -> Baseline[Config]:
        """Plain compile calls the library, so all there is to add is what a patch or a setting would add to stock."""
        return Baseline(forwarded=self.stock.with_named_knobs(), switched_off=self.stock.switched_off())

    def render(self, config: GemmConfig) -> Rendered:
        if config.k_split:
            return render_split(self.problem, config.k_split)
        with self.stock.lowering():
            choice = choice_with(self.stock.first_choice(config.template()), config.knobs())
            if choice.choice is None:
                raise TunerError("Inductor's template does not take this shape")
            request = choice.choice.bmreq
        module = PyCodeCache.load_by_key_path(request.module_cache_key, request.module_path)
        autotuner = getattr(module, request.kernel_name)
        extra_args = [Workspace(request.workspace_size) if isinstance(arg, str) else arg for arg in request.extra_args]
        return Rendered(autotuner, autotuner.configs[0], tuple(extra_args))

    def render_fused(self, config: GemmConfig) -> Rendered:
        if reason := GemmAutotuning().why_unused(setup.role.gpu):
            raise Rejected(reason)
        if config.k_split:
            raise Rejected("decompose-K takes no epilogue")
        with self.stock.lowering():
            self.stock.first_choice(config.template())  # which refuses a template that Inductor lacks for the shape
        with amd_knobs_forwarded():
            code = lower_with(self.traced(fused=True), self.problem.dtype, config)
        return _template_in(code, fused=True)

    def operands(self, device: torch.device) -> Operands:
        inputs = self.inputs(device)
        with setup.matmul_precision("fp32"):
            expected = self.exact(*inputs)
        output = torch.empty(expected.shape, dtype=self.out_dtype, device=device)
        library_inputs = self.as_library_reads(inputs)

        def library() -> torch.Tensor:
            with setup.matmul_precision(self.problem.dtype):
                return self.eager(*library_inputs)

        poison = float("nan") if output.is_floating_point() else -(2**31)
        return Operands(
            args=[*inputs, output],
            outputs=[output],
            expected=[expected],
            reset=lambda: output.fill_(poison),
            tolerance=self._tolerance,
            library=library,
            check_types=True,
        )

    def offered_by_inductor(self, mode: Mode = MAX_AUTOTUNE) -> list[Config]:
        return offered_configs(self.traced(fused=False), self.problem.dtype, mode)

    def as_emitted(self, config: GemmConfig, fused: bool, mode: Mode = MAX_AUTOTUNE) -> Rendered:
        code = lower(self.traced(fused), self.problem.dtype, config, mode)
        return _sum_in(code, config.k_split) if config.k_split else _template_in(code, fused)

    def program(self, device: torch.device) -> EagerProgram:
        inputs = self.inputs(device)
        return EagerProgram(self.eager, inputs, self.exact(*inputs), self._tolerance)

    def traced(self, fused: bool) -> Traced:
        """The GEMM as a graph; if `fused`, with a GELU and a residual after it."""

        def inputs(device: torch.device) -> list[Any]:
            residual = torch.empty(self.problem.m, self.problem.n, dtype=self.out_dtype, device=device)
            return [residual, *self.inputs(device)]

        def function(residual: torch.Tensor, *operands: torch.Tensor) -> tuple[torch.Tensor]:
            product = self.eager(*operands)
            if not fused:
                return (product,)
            return (torch.nn.functional.gelu(product.float()).to(product.dtype) + residual,)

        with FakeTensorMode():
            return Traced(make_fx(function)(*inputs(torch.device("cpu"))), inputs)

    @property
    def _tolerance(self) -> float:
        return 1e-2 if self.problem.dtype == "tf32" else 0.0

    def _matrix(self, rows: int, columns: int, letter: str, device: torch.device | str) -> torch.Tensor:
        batch = (self.problem.batch,) if self.problem.op in BATCHED_OPS else ()
        shape = (*batch, columns, rows) if letter == "t" else (*batch, rows, columns)
        if self.dtype == torch.int8:
            values = torch.randint(-8, 8, shape, dtype=self.dtype, device=device)
        else:
            values = torch.randn(shape, device=device).to(self.dtype)
        return values.mT if letter == "t" else values

    def _template_inputs(self) -> list[torch.Tensor]:
        return self.inputs("meta")


class Addmm(Mm):
    input_options: ClassVar = {"scalars": {"alpha": 1, "beta": 1}}

    def inputs(self, device: torch.device | str) -> list[torch.Tensor]:
        shape = (self.problem.m, self.problem.n) if self.problem.bias == "full" else (self.problem.n,)
        return [torch.randn(shape, device=device).to(self.dtype), *super().inputs(device)]

    def eager(self, *inputs: torch.Tensor) -> torch.Tensor:
        return torch.addmm(*inputs)

    def _template_inputs(self) -> list[torch.Tensor]:
        bias, *matrices = self.inputs("meta")
        return [bias.expand(self.problem.m, self.problem.n), *matrices]


class Bmm(Mm):
    template = bmm_template

    def eager(self, *inputs: torch.Tensor) -> torch.Tensor:
        return torch.bmm(*inputs)


class Baddbmm(Mm):
    template = bmm_template
    input_options: ClassVar = Addmm.input_options

    def inputs(self, device: torch.device | str) -> list[torch.Tensor]:
        """A broadcast bias has one row for each matrix, as ALiBi's has."""
        rows = self.problem.m if self.problem.bias == "full" else 1
        bias = torch.randn(self.problem.batch, rows, self.problem.n, device=device)
        return [bias.to(self.dtype), *super().inputs(device)]

    def eager(self, *inputs: torch.Tensor) -> torch.Tensor:
        return torch.baddbmm(*inputs)

    def _template_inputs(self) -> list[torch.Tensor]:
        bias, *matrices = self.inputs("meta")
        return [bias.expand(-1, self.problem.m, -1), *matrices]


class IntMm(Mm):
    @property
    def dtype(self) -> torch.dtype:
        return torch.int8

    @property
    def out_dtype(self) -> torch.dtype:
        return torch.int32

    def eager(self, *inputs: torch.Tensor) -> torch.Tensor:
        return torch._int_mm(*inputs)

    def exact(self, *inputs: torch.Tensor) -> torch.Tensor:
        """The expected output. The values are small, so that their sums are whole numbers in fp32."""
        return torch.mm(*(tensor.float() for tensor in inputs)).int()


def _sum_in(code: Generated, slices: int) -> Rendered:
    if f"decompose_k_mm_{slices}_split" not in code.code:
        raise Rejected("Inductor does not split this product")
    autotuner = code.autotuner(0)
    return Rendered(autotuner, autotuner.configs[0])


def _template_in(code: Generated, fused: bool) -> Rendered:
    for index, source in enumerate(code.sources):
        if "heuristics.template(" in source:
            if fused and "erf" not in source:
                raise Rejected("Inductor did not fuse the epilogue")
            autotuner = code.autotuner(index)
            return Rendered(autotuner, autotuner.configs[0])
    raise Rejected("Inductor uses no template for this shape")
