"""Inductor's own flex attention templates, from a built-in problem or from a capture. Only workers import this."""

import functools
from typing import Any

import torch

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.captures.kernel_names import graph_program, key_of_kernel
from tuner.captures.model import CapturedKernel
from tuner.captures.store import named_graphs, named_kernel
from tuner.families import clamped
from tuner.families.amd_knobs import AMD_DEFAULTS, knobs_that_torch_forwards
from tuner.families.flex.defaults import as_launched
from tuner.families.flex.hook import retries_with_one_stage, torch_can_run
from tuner.families.flex.lowering import Pick, inductors_entries, lower
from tuner.families.flex.operands import built_in_operands, captured_operands
from tuner.families.flex.programs import traced_program
from tuner.families.flex.rules import FlexRules, shrunk_to_mask
from tuner.families.flex.source import flex_key, flex_op_of
from tuner.families.flex.template import config_in, grid_of, with_config
from tuner.families.flex.tiles import FLEX_BLOCKS, FLEX_DECODE, LEAST_FLEX_TILE
from tuner.families.flex.types import CONFIG_TYPES, FlexProblem
from tuner.inductor import setup
from tuner.inductor.arguments import describe_arguments
from tuner.inductor.baseline import Baseline
from tuner.inductor.binaries import Rejected, compile_kernel, launcher
from tuner.inductor.codegen import Generated, Stop
from tuner.inductor.kernel import Operands, Rendered
from tuner.inductor.kernel_source import load_kernel, signature_of
from tuner.inductor.observing import Observer
from tuner.inductor.output_code import OutputCode
from tuner.inductor.tracing import Traced, trace

_INTERPRETED_SPLITS = 2  # Inductor would give decode a split for every CU, and the interpreter runs them one by one


class FlexKernel:
    def __init__(self, problem: FlexProblem) -> None:
        self.problem, self._gpu, self._config_type = problem, setup.role.gpu, CONFIG_TYPES[problem.op]
        self._template = named_kernel(key_of_kernel(problem.kernel) or "") if problem.kernel else self._built_in()

    def stock_configs(self) -> list[Config]:
        listed = [self._as_compiled(knobs) for knobs in inductors_entries(self.problem, MAX_AUTOTUNE)]
        return list(dict.fromkeys(filter(None, listed)))

    def baseline(self) -> Baseline[Config]:
        """Only the default is compiled with its AMD knobs as well, since a flex kernel takes seconds to compile."""
        problem = self.problem
        named = shrunk_to_mask(problem.op, inductors_entries(problem, PLAIN)[0], problem.mask_block)
        if not (default := self._as_compiled(named)):
            return Baseline()
        forwarded = clamped(self._config_type(**named), problem, self._gpu.arch)
        launched = as_launched(default, problem, self._gpu) if retries_with_one_stage() else default
        return Baseline(plain=(launched,), forwarded=(forwarded,) if forwarded != default else ())

    def render(self, config: Config) -> Rendered:
        if not torch_can_run(self.problem.op, config.knobs()):
            raise Rejected("this torch's decode cannot divide its rows among programs")
        source = with_config(self._template.source, self.problem, config, self._gpu.is_amd)
        autotuner = load_kernel(self._template.name, source)
        captured_grid: Any = self._template.arguments[-3:]
        return Rendered(autotuner, autotuner.configs[0], grid_of(self.problem, config, captured_grid))

    def operands(self, device: torch.device) -> Operands:
        source = self._template.source
        described = dict(zip(signature_of(source), self._template.arguments, strict=False))
        if not self.problem.kernel:
            return built_in_operands(self.problem, described, device)
        return captured_operands(self.problem, source, described, self._launch_a_safe_config, device)

    def offered_by_inductor(self, mode: Mode = MAX_AUTOTUNE) -> list[Config]:
        offered: list[Config] = []

        def note_and_stop(sources: list[str]) -> int:
            offered.extend(map(self._config_in, sources))
            raise Stop("", {})

        self._lowered(mode, note_and_stop)
        return offered

    def as_emitted(self, config: Config, fused: bool, mode: Mode = MAX_AUTOTUNE) -> Rendered:
        code = self._lowered(mode, lambda sources: list(map(self._config_in, sources)).index(config))
        for index, source in enumerate(code.sources):
            if self._is_this_kernel(source):
                autotuner = code.autotuner(index)
                return Rendered(autotuner, autotuner.configs[0])
        raise Rejected("Inductor uses another kernel for this shape")

    def program(self, device: torch.device) -> None:
        return None

    @functools.cached_property
    def _traced(self) -> Traced:
        if not self.problem.kernel:
            few_splits = self.problem.op == FLEX_DECODE and setup.role.device == torch.device("cpu")
            return traced_program(self.problem, {"SPLIT_KV": _INTERPRETED_SPLITS} if few_splits else None)
        for graph in named_graphs():
            if graph.graph and any(map(self._is_this_kernel, OutputCode(graph.code).sources)):
                return trace(graph_program(graph.key))
        raise InputError(f"no graph of the capture that holds {self._template.name} can be compiled again")

    def _built_in(self) -> CapturedKernel:
        code = lower(self._traced, self.problem, PLAIN, lambda _: 0)
        observer = Observer(code)
        observer.run(describe_arguments(self._traced.inputs(torch.device("meta"))))
        (launch,) = (each for each in observer.launches.values() if flex_op_of(each.source) == self.problem.op)
        return CapturedKernel("", launch.name, launch.source, launch.described)

    def _lowered(self, mode: Mode, pick: Pick) -> Generated:
        """A program's graph may hold other flex kernels, of which `pick` is not asked."""
        return lower(
            self._traced, self.problem, mode, lambda found: pick(found) if self._is_this_kernel(found[0]) else 0
        )

    def _is_this_kernel(self, source: str) -> bool:
        return flex_op_of(source) == self.problem.op and flex_key(source) == flex_key(self._template.source)

    def _config_in(self, source: str) -> Config:
        return config_in(source, self.problem, self._gpu.arch)

    def _as_compiled(self, knobs: dict[str, int]) -> Config | None:
        listed = FlexRules().as_inductor_lists(self._gpu.arch, self.problem.op, knobs, self.problem.traits())
        if listed is None:
            return None
        reaching = {name: knobs.get(name, AMD_DEFAULTS[name]) for name in knobs_that_torch_forwards()}
        return self._config_type(**listed, **reaching).without_ignored_knobs(self._gpu.arch)

    def _launch_a_safe_config(self, args: list[Any]) -> None:
        """The smallest tiles, which Inductor itself uses wherever it has no better default."""
        smallest = self._config_type(*[LEAST_FLEX_TILE] * len(FLEX_BLOCKS[self.problem.op]), 1, 4)
        rendered = self.render(smallest)
        launcher(rendered, compile_kernel(rendered) if setup.on_gpu() else None)(args)
