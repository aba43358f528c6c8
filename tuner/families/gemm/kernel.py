"""Inductor's own GEMM templates, rendered as its lowerings render them. Only workers import this."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any, ClassVar

import sympy
import torch
from msgspec.structs import replace
from torch._inductor import config as inductor_config
from torch._inductor import ir, lowering  # noqa: F401 - importing the lowerings registers the templates
from torch._inductor.codecache import PyCodeCache
from torch._inductor.graph import GraphLowering
from torch._inductor.kernel.bmm import bmm_template
from torch._inductor.kernel.mm import mm_template
from torch._inductor.kernel_inputs import MMKernelInputs
from torch._inductor.virtualized import V
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx

from autotune_configs.configs import Config
from autotune_configs.errors import TunerError
from autotune_configs.offers import MAX_AUTOTUNE, USUAL_TEMPLATE, Mode
from roofline.config_array import ConfigArray
from roofline.estimator import unbroken
from tuner.families import clamped
from tuner.families.amd_knobs import AMD_DEFAULTS, amd_knob_patches
from tuner.families.gemm import model
from tuner.families.gemm.autotuning import GemmAutotuning
from tuner.families.gemm.competing import competing_choices, reaching, with_settings
from tuner.families.gemm.hook import choice_with
from tuner.families.gemm.lowering import compiled_config, lower, lower_with, offered_configs
from tuner.families.gemm.rules import BATCHED_OPS
from tuner.families.gemm.split_k import render_split
from tuner.families.gemm.switches import SWITCHES
from tuner.families.gemm.templates import BLOCK_SCALINGS, SCALE_BLOCK, block_scale_sizes, least_blockwise_tile
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.inductor import setup
from tuner.inductor.baseline import Baseline
from tuner.inductor.binaries import Rejected
from tuner.inductor.block_scales import as_cublas_reads
from tuner.inductor.codegen import Generated
from tuner.inductor.kernel import FLOAT_DTYPES, EagerProgram, Operands, Rendered, Workspace
from tuner.inductor.tracing import Traced


class Mm:
    template: ClassVar[Any] = mm_template
    input_options: ClassVar[dict[str, Any]] = {}

    def __init__(self, problem: GemmProblem) -> None:
        self.problem = problem
        self._choices: list[Any] = []
        self._first_choices: dict[str, Any] = {}  # of the other templates
        graph = torch.fx.Graph()
        graph.output(())
        self._graph = GraphLowering(torch.fx.GraphModule({}, graph), example_inputs=[], is_inference=True)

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
        with self._lowering():
            return list(dict.fromkeys(map(compiled_config, self._stock_choices())))

    def baseline(self) -> Baseline[Config]:
        """Plain compile calls the library, so all there is to add is what a patch or a setting would add to stock."""
        return Baseline(forwarded=self._with_named_knobs(), switched_off=self._switched_off())

    def _switched_off(self) -> tuple[Config, ...]:
        in_use = {config.template() for config in self.stock_configs()}
        configs: list[Config] = []
        for switch in SWITCHES:
            if in_use.isdisjoint(switch.templates):
                with self._lowering(), with_settings({switch.setting: switch.on_value}):
                    lists = self._competing_choices()
                    configs += [compiled_config(choice) for name in switch.templates for choice in lists.get(name, ())]
        return tuple(dict.fromkeys(configs))

    def _with_named_knobs(self) -> tuple[Config, ...]:
        """Inductor's list with the AMD knobs that it names."""
        gpu = setup.role.gpu
        if not gpu.is_amd:
            return ()
        with self._lowering():
            named = list(dict.fromkeys(map(_as_named, self._stock_choices())))
        if not named:
            return ()
        legal = unbroken(model.hard_limits(ConfigArray.of(GemmConfig, named), self.problem, gpu), len(named))
        in_stock = {self._as_compiler_reads(config) for config in self.stock_configs()}
        forwarded = [
            clamped(config, self.problem, gpu.arch)
            for config in itertools.compress(named, legal)
            if self._as_compiler_reads(config) not in in_stock
        ]
        return tuple(dict.fromkeys(forwarded))

    def render(self, config: GemmConfig) -> Rendered:
        if config.k_split:
            return render_split(self.problem, config.k_split)
        with self._lowering():
            choice = choice_with(self._first_choice(config.template()), config.knobs())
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
        with self._lowering():
            self._first_choice(config.template())
        with _amd_knobs_forwarded():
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

    def _as_compiler_reads(self, config: Config) -> Config:
        """Equal for configs that differ only in a knob that the compiler ignores, or would have chosen itself."""
        return clamped(config.with_compiler_defaults(), self.problem, setup.role.gpu.arch)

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

    def _stock_choices(self) -> list[Any]:
        """Of every template that the user's settings allow. The usual one stands in where Inductor would use none."""
        lists = self._competing_choices()
        if USUAL_TEMPLATE in lists or not lists:
            lists[USUAL_TEMPLATE] = self._usual_choices()
        return [choice for name in sorted(lists) for choice in lists[name]]

    def _first_choice(self, template: str) -> Any:
        """The choice that ours are copies of."""
        if template not in self._first_choices:
            with reaching(template):
                choices = self._competing_choices().get(template) if template else self._usual_choices()
            if not choices:
                kind = f"{template} template" if template else "Triton kernel"
                raise Rejected(f"Inductor has no {kind} for {self.problem}")
            self._first_choices[template] = choices[0]
        return self._first_choices[template]

    def _competing_choices(self) -> dict[str, list[Any]]:
        options = {"out_dtype": self.out_dtype} if self.problem.scaling else {}
        return competing_choices(self.problem.op, self._nodes(self._template_inputs()), **options)

    def _usual_choices(self) -> list[Any]:
        if not self._choices and self.problem.scaling not in BLOCK_SCALINGS:
            inputs = MMKernelInputs(
                self._nodes(self._template_inputs()), out_dtype=self.out_dtype, **self.input_options
            )
            self._choices = list(V.choices.get_ktc(inputs, self.template, self.problem.op))
            for choice in self._choices:
                choice.layout = inputs.output_layout(flexible=False)
        return self._choices

    def _nodes(self, tensors: list[torch.Tensor]) -> list[Any]:
        return [self._node(f"arg{index}", tensor) for index, tensor in enumerate(tensors)]

    def _node(self, name: str, tensor: torch.Tensor) -> Any:
        sizes, strides = ([sympy.Integer(value) for value in values] for values in (tensor.shape, tensor.stride()))
        layout = ir.FixedLayout(torch.device("cuda", 0), tensor.dtype, sizes, strides)
        buffer = self._graph.name_to_buffer[name] = ir.InputBuffer(name=name, layout=layout)
        return ir.TensorBox.create(buffer)

    @contextlib.contextmanager
    def _lowering(self) -> Iterator[None]:
        with (
            V.set_graph_handler(self._graph),
            inductor_config.patch(max_autotune=True, max_autotune_gemm_search_space="DEFAULT"),
            setup.matmul_precision(self.problem.dtype),
            _amd_knobs_forwarded(),
        ):
            yield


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


class ScaledMm(Mm):
    input_options: ClassVar = {"mat1_idx": 0, "mat2_idx": 1}

    @property
    def dtype(self) -> torch.dtype:
        """Triton's interpreter has only the OCP format."""
        fnuz = setup.role.gpu.fp8_flavour == "fnuz" and setup.role.device != torch.device("cpu")
        return torch.float8_e4m3fnuz if fnuz else torch.float8_e4m3fn

    @property
    def out_dtype(self) -> torch.dtype:
        return torch.bfloat16

    def inputs(self, device: torch.device | str) -> list[torch.Tensor]:
        if self.problem.scaling in BLOCK_SCALINGS:
            return [*super().inputs(device), *self._block_scales(device)]
        shapes = [(self.problem.m, 1), (1, self.problem.n)] if self.problem.scaling == "rowwise" else [(), ()]
        return [*super().inputs(device), *(torch.rand(shape, device=device) + 0.5 for shape in shapes)]

    def eager(self, *inputs: torch.Tensor) -> torch.Tensor:
        return torch._scaled_mm(*inputs, out_dtype=self.out_dtype)

    def as_library_reads(self, inputs: list[torch.Tensor]) -> list[torch.Tensor]:
        """cuBLAS wants the scales of 1x128 blocks contiguous across K, where the template wants them along it."""
        if self.problem.scaling not in BLOCK_SCALINGS:
            return inputs
        a, b, scale_a, scale_b = inputs
        rows, columns, _ = least_blockwise_tile(self.problem.scaling)
        return [a, b, as_cublas_reads(scale_a, rows), as_cublas_reads(scale_b.T, columns).T]

    def exact(self, *inputs: torch.Tensor) -> torch.Tensor:
        a, b, scale_a, scale_b = inputs
        if self.problem.scaling not in BLOCK_SCALINGS:
            return a.float() @ b.float() * scale_a * scale_b
        rows, columns, _ = least_blockwise_tile(self.problem.scaling)
        return _scaled_by_blocks(a, scale_a, rows) @ _scaled_by_blocks(b.T, scale_b.T, columns).T

    def _block_scales(self, device: torch.device | str) -> list[torch.Tensor]:
        of_a, of_b = block_scale_sizes(self.problem.scaling, *self.problem.extent())
        return [torch.rand(of_a, device=device) + 0.5, (torch.rand(of_b[::-1], device=device) + 0.5).T]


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


def _scaled_by_blocks(matrix: torch.Tensor, scales: torch.Tensor, rows: int) -> torch.Tensor:
    """A matrix whose rows lie along K, in fp32, with each scale applied to `rows` rows and its part of K."""
    spread = scales.repeat_interleave(rows, 0).repeat_interleave(SCALE_BLOCK, 1)
    return matrix.float() * spread[: matrix.shape[0], : matrix.shape[1]]


@contextlib.contextmanager
def _amd_knobs_forwarded() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for owner, name, value in amd_knob_patches():
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield


def _as_named(choice: Any) -> GemmConfig:
    """The config that one of Inductor's choices prints, whether or not its AMD knobs reach the compiler."""
    kwargs = choice.params.to_kwargs()
    amd = {name: kwargs.get(name, default) for name, default in AMD_DEFAULTS.items()}
    return replace(compiled_config(choice), **amd)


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
