"""Inductor's own grouped matmul template, rendered as its lowering renders it. Only workers import this."""

import functools
from typing import Any

import torch
from torch._inductor.codecache import PyCodeCache
from torch._inductor.virtualized import V
from torch.fx.experimental.proxy_tensor import make_fx

from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, Mode
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.grouped.hook import grouped_options_with, why_torch_lacks_grouped_template
from tuner.families.grouped.lowering import listed, lower
from tuner.families.grouped.operands import eager, exact, make_inputs
from tuner.families.grouped.types import GroupedProblem
from tuner.inductor import setup
from tuner.inductor.baseline import Baseline
from tuner.inductor.binaries import Rejected
from tuner.inductor.kernel import EagerProgram, Operands, Rendered
from tuner.inductor.kernel_source import heuristic_of
from tuner.inductor.tracing import Traced

_INTERPRETED_PROGRAMS = 3  # Inductor starts one for every CU, and the interpreter runs them one by one
_META = torch.device("meta")


class GroupedKernel:
    def __init__(self, problem: GroupedProblem) -> None:
        self.problem = problem
        self._eager = functools.partial(eager, problem)
        graph = make_fx(lambda *inputs: (self._eager(*inputs),))(*self._inputs(_META))
        self._traced = Traced(graph, self._inputs)
        self._stock = listed(self._traced, MAX_AUTOTUNE)

    def stock_configs(self) -> list[Config]:
        return [*self._stock.configs]

    def baseline(self) -> Baseline[Config]:
        """Plain compile calls the library, and Inductor's list names no AMD knob."""
        return Baseline()

    def render(self, config: TileConfig) -> Rendered:
        options = grouped_options_with(self._first_options(), config.knobs())
        if setup.role.device == torch.device("cpu"):
            options["NUM_SMS"] = _INTERPRETED_PROGRAMS
        with V.set_graph_handler(self._stock.graph):
            request = self._stock.template.generate(**options).bmreq
        module = PyCodeCache.load_by_key_path(request.module_cache_key, request.module_path)
        autotuner = getattr(module, request.kernel_name)
        return Rendered(autotuner, autotuner.configs[0], tuple(request.extra_args))

    def operands(self, device: torch.device) -> Operands:
        inputs = self._inputs(device)
        expected = self._expected(inputs)
        like = self._eager(*self._inputs(_META))  # on CUDA, its rows are padded
        output = torch.empty_strided(like.shape, like.stride(), dtype=like.dtype, device=device)
        return Operands(
            args=[*inputs, output],
            outputs=[output],
            expected=[expected],
            reset=lambda: output.fill_(float("nan")),
            library=lambda: self._eager(*inputs),
            check_types=inputs[0].dtype == self._dtype(_META),
        )

    def offered_by_inductor(self, mode: Mode = MAX_AUTOTUNE) -> list[Config]:
        return [*listed(self._traced, mode).configs]

    def as_emitted(self, config: TileConfig, fused: bool, mode: Mode = MAX_AUTOTUNE) -> Rendered:
        code = lower(self._traced, config, mode)
        heuristics = [heuristic_of(source) for source in code.sources]
        if "template" not in heuristics:
            raise Rejected("Inductor uses no template for this shape")
        autotuner = code.autotuner(heuristics.index("template"))
        return Rendered(autotuner, autotuner.configs[0])

    def program(self, device: torch.device) -> EagerProgram | None:
        """None in the interpreter, where a whole `torch.compile` would run a program for every CU with each config."""
        if device.type == "cpu" or not self._stock.options:
            return None
        inputs = self._inputs(device)
        return EagerProgram(self._eager, inputs, self._expected(inputs))

    def _first_options(self) -> dict[str, Any]:
        if not self._stock.options:
            cause = why_torch_lacks_grouped_template() or f"it has no Triton template for {self.problem} on this GPU"
            raise Rejected(f"Inductor calls the library for grouped matmuls, since {cause}")
        return self._stock.options[0]

    def _inputs(self, device: torch.device) -> list[torch.Tensor]:
        return make_inputs(self.problem, self._dtype(device), device)

    def _expected(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        with setup.matmul_precision("fp32"):
            return exact(self.problem, inputs)

    def _dtype(self, device: torch.device) -> torch.dtype:
        """Triton's interpreter has only the OCP format of fp8."""
        if self.problem.dtype != "fp8":
            return torch.bfloat16
        is_fnuz = setup.role.gpu.fp8_flavour == "fnuz" and device.type != "cpu"
        return torch.float8_e4m3fnuz if is_fnuz else torch.float8_e4m3fn
