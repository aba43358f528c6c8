"""Inductor's own choices for a GEMM, got without lowering a whole graph. Only workers import this."""

import contextlib
from collections.abc import Iterator
from typing import Any

import sympy
import torch
from msgspec.structs import replace
from torch._inductor import config as inductor_config
from torch._inductor import ir
from torch._inductor.graph import GraphLowering
from torch._inductor.kernel_inputs import MMKernelInputs
from torch._inductor.virtualized import V

from autotune_configs.configs import Config
from autotune_configs.offers import USUAL_TEMPLATE
from tuner.families.amd_knobs import AMD_DEFAULTS
from tuner.families.gemm.competing import competing_choices, reaching, with_settings
from tuner.families.gemm.forwarding import added_by_forwarding, amd_knobs_forwarded
from tuner.families.gemm.lowering import compiled_config
from tuner.families.gemm.switches import SWITCHES
from tuner.families.gemm.templates import BLOCK_SCALINGS
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.inductor import setup
from tuner.inductor.binaries import Rejected


class StockChoices:
    """`operands` are meta tensors, as the usual `template` takes them. `options` go to Inductor's `MMKernelInputs`."""

    def __init__(
        self,
        problem: GemmProblem,
        template: Any,
        operands: list[torch.Tensor],
        out_dtype: torch.dtype,
        options: dict[str, Any],
    ) -> None:
        self.problem, self._template = problem, template
        self._operands, self._out_dtype, self._options = operands, out_dtype, options
        self._choices: list[Any] = []  # the usual template's
        self._first_choices: dict[str, Any] = {}
        graph = torch.fx.Graph()
        graph.output(())
        self._graph = GraphLowering(torch.fx.GraphModule({}, graph), example_inputs=[], is_inference=True)

    def configs(self) -> list[Config]:
        with self.lowering():
            return list(dict.fromkeys(map(compiled_config, self._stock_choices())))

    def switched_off(self) -> tuple[Config, ...]:
        """What each switch that is off would add."""
        in_use = {config.template() for config in self.configs()}
        configs: list[Config] = []
        for switch in SWITCHES:
            if in_use.isdisjoint(switch.templates):
                with self.lowering(), with_settings({switch.setting: switch.on_value}):
                    lists = self._competing_choices()
                    configs += [compiled_config(choice) for name in switch.templates for choice in lists.get(name, ())]
        return tuple(dict.fromkeys(configs))

    def with_named_knobs(self) -> tuple[Config, ...]:
        """Inductor's list with the AMD knobs that it names."""
        gpu = setup.role.gpu
        if not gpu.is_amd:
            return ()
        with self.lowering():
            named = list(dict.fromkeys(map(_as_named, self._stock_choices())))
        if not named:
            return ()
        return added_by_forwarding(named, self.configs(), self.problem, gpu)

    def _stock_choices(self) -> list[Any]:
        """Of every template that the user's settings allow. The usual one stands in where Inductor would use none."""
        lists = self._competing_choices()
        if USUAL_TEMPLATE in lists or not lists:
            lists[USUAL_TEMPLATE] = self._usual_choices()
        return [choice for name in sorted(lists) for choice in lists[name]]

    def first_choice(self, template: str) -> Any:
        """The choice that ours are copies of. Call it within `lowering`."""
        if template not in self._first_choices:
            with reaching(template):
                choices = self._competing_choices().get(template) if template else self._usual_choices()
            if not choices:
                kind = f"{template} template" if template else "Triton kernel"
                raise Rejected(f"Inductor has no {kind} for {self.problem}")
            self._first_choices[template] = choices[0]
        return self._first_choices[template]

    def _competing_choices(self) -> dict[str, list[Any]]:
        options = {"out_dtype": self._out_dtype} if self.problem.scaling else {}
        return competing_choices(self.problem.op, self._nodes(), **options)

    def _usual_choices(self) -> list[Any]:
        if not self._choices and self.problem.scaling not in BLOCK_SCALINGS:
            inputs = MMKernelInputs(self._nodes(), out_dtype=self._out_dtype, **self._options)
            self._choices = list(V.choices.get_ktc(inputs, self._template, self.problem.op))
            for choice in self._choices:
                choice.layout = inputs.output_layout(flexible=False)
        return self._choices

    def _nodes(self) -> list[Any]:
        return [self._node(f"arg{index}", tensor) for index, tensor in enumerate(self._operands)]

    def _node(self, name: str, tensor: torch.Tensor) -> Any:
        sizes, strides = ([sympy.Integer(value) for value in values] for values in (tensor.shape, tensor.stride()))
        layout = ir.FixedLayout(torch.device("cuda", 0), tensor.dtype, sizes, strides)
        buffer = self._graph.name_to_buffer[name] = ir.InputBuffer(name=name, layout=layout)
        return ir.TensorBox.create(buffer)

    @contextlib.contextmanager
    def lowering(self) -> Iterator[None]:
        with (
            V.set_graph_handler(self._graph),
            inductor_config.patch(max_autotune=True, max_autotune_gemm_search_space="DEFAULT"),
            setup.matmul_precision(self.problem.dtype),
            amd_knobs_forwarded(),
        ):
            yield


def _as_named(choice: Any) -> GemmConfig:
    """The config that one of Inductor's choices prints, whether or not its AMD knobs reach the compiler."""
    kwargs = choice.params.to_kwargs()
    amd = {name: kwargs.get(name, default) for name, default in AMD_DEFAULTS.items()}
    return replace(compiled_config(choice), **amd)
