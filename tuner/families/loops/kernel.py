"""One pointwise or reduction kernel of a program, as Inductor generated it. Only workers import this."""

import contextlib
import functools
from typing import Any

import torch
import triton
from torch.utils import _pytree as pytree

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.families.loops.hook import config_arguments, keeps_its_default, knob_named, loop_traits_of
from tuner.families.loops.rivals import halved_rivals
from tuner.families.loops.types import LoopConfig, LoopProblem
from tuner.inductor import setup
from tuner.inductor.baseline import Baseline
from tuner.inductor.binaries import Rejected, compile_kernel, launcher
from tuner.inductor.codegen import MODE_SETTINGS, Generated, Stop, generated
from tuner.inductor.kernel import EagerProgram, Operands, Rendered
from tuner.inductor.tracing import on_device, trace

_COMPILED_TOLERANCE = 0.05  # of each output element, through `torch.compile`
_WHOLE_PROGRAM_TOLERANCE = 0.1  # of an output's norm: rounding adds up over a model's layers


class LoopKernel:
    """One kernel of a program.

    A fused kernel has no eager twin. So the whole program is checked against eager with Inductor's first configs, and
    what the kernel wrote in that run is what every other config must write.
    """

    def __init__(self, problem: LoopProblem) -> None:
        self._program, _, number = problem.kernel.rpartition("#")
        if not number.isdecimal():
            raise InputError(f"kernel {problem.kernel!r} names no generated kernel, so only --replay can tune it")
        self._problem, self._code, self._index = problem, generated(self._program), int(number)
        if not self._is_in(self._code):
            raise InputError(f"this torch and GPU generate another kernel for {problem}")
        self._autotuner = self._code.autotuner(self._index)

    def stock_configs(self) -> list[Config]:
        return list(dict.fromkeys(map(as_loop_config, self._autotuner.configs)))

    def baseline(self) -> Baseline[LoopConfig]:
        rivals = tuple(self._rivals(self._autotuner))
        plain = self._plain_autotuner()
        if plain is None:
            return Baseline(rivals=rivals)
        return Baseline((*map(as_loop_config, plain.configs), *self._rivals(plain)), rivals)

    def config_of(self, config: Any) -> LoopConfig:
        return as_loop_config(config)

    def render(self, config: LoopConfig) -> Rendered:
        named, warps, stages = config_arguments(config.knobs(), self._code.sources[self._index])
        return Rendered(self._autotuner, triton.Config(named, num_warps=warps, num_stages=stages))

    def operands(self, device: torch.device) -> Operands:
        _check_program(self._program)
        seen: list[Operands] = []

        def on_launch(index: int, args: list[Any]) -> None:
            if index != self._index:
                _stock_launcher(self._program, index)(args)
                return
            names = self._autotuner.fn.arg_names
            outputs = [arg for name, arg in zip(names, args, strict=False) if "out_ptr" in name or "ws_ptr" in name]
            before = [output.clone() for output in outputs]
            _stock_launcher(self._program, index)(args)
            after = [output.clone() for output in outputs]
            seen.append(Operands(args, outputs, after, lambda: list(map(torch.Tensor.copy_, outputs, before))))
            raise Stop

        with contextlib.suppress(Stop):
            self._code.run(self._code.traced.inputs(device), device, on_launch)
        return seen[0]

    def offered_by_inductor(self, mode: Mode = MAX_AUTOTUNE) -> list[Config]:
        return [as_loop_config(config) for config in self._fresh_autotuner(mode).configs]

    def as_emitted(self, config: LoopConfig, fused: bool, mode: Mode = MAX_AUTOTUNE) -> Rendered:
        autotuner = self._fresh_autotuner(mode)
        for offered in autotuner.configs:
            if as_loop_config(offered) == config:
                return Rendered(autotuner, offered)
        raise Rejected("Inductor is not offered it")

    def program(self, device: torch.device) -> EagerProgram:
        traced = trace(self._program)
        function, inputs = on_device(traced.graph, device), traced.inputs(device)
        expected = function(*pytree.tree_map_only(torch.Tensor, torch.clone, inputs))
        return EagerProgram(function, inputs, expected, _COMPILED_TOLERANCE)

    def _is_in(self, code: Generated) -> bool:
        if self._index >= len(code.sources):
            return False
        op, traits = loop_traits_of(code.sources[self._index]) or ("", {})
        # A workload need not give the loads and stores.
        return (op, traits | {"accesses": self._problem.accesses}) == (self._problem.op, self._problem.traits())

    def _plain_autotuner(self) -> Any:
        """None if plain compile generates another kernel, or one whose default no table replaces."""
        code = generated(self._program, PLAIN)
        if not self._is_in(code):
            return None
        autotuner = code.autotuner(self._index)
        if autotuner.fn.src != self._autotuner.fn.src or keeps_its_default(autotuner.inductor_meta):
            return None
        return autotuner

    def _rivals(self, autotuner: Any) -> list[LoopConfig]:
        if self._problem.op != "reduction":  # no other has a block to halve, so nothing need be compiled
            return []
        return [as_loop_config(config) for config in halved_rivals(autotuner)]

    def _fresh_autotuner(self, mode: Mode) -> Any:
        """Generate the kernel again, so that a table which is installed now takes effect."""
        return Generated(trace(self._program), MODE_SETTINGS[mode]).autotuner(self._index)


def as_loop_config(config: Any) -> LoopConfig:
    blocks = {knob: size for name, size in config.kwargs.items() if (knob := knob_named(name))}
    waves = config.kwargs.get("waves_per_eu", 0)
    return LoopConfig(
        **{"xblock": 1} | blocks, num_warps=config.num_warps, num_stages=config.num_stages, waves_per_eu=waves
    )


@functools.lru_cache(maxsize=256)
def _stock_launcher(program: str, index: int) -> Any:
    autotuner = generated(program).autotuner(index)
    rendered = Rendered(autotuner, autotuner.configs[0])
    return launcher(rendered, compile_kernel(rendered) if setup.on_gpu() else None)


@functools.cache
def _check_program(program: str) -> None:
    code, device = generated(program), setup.device()
    if "tl.rand" in code.code:  # Inductor draws other random numbers than eager does
        return
    inputs = code.traced.inputs(device)
    expected = on_device(code.traced.graph, device)(*pytree.tree_map_only(torch.Tensor, torch.clone, inputs))
    actual = code.run(inputs, device, lambda index, args: _stock_launcher(program, index)(args))
    tensors = ([leaf for leaf in pytree.tree_leaves(tree) if torch.is_tensor(leaf)] for tree in (actual, expected))
    for ours, theirs in zip(*map(reversed, tensors), strict=False):  # inputs updated in place come first, or not at all
        ours, theirs = (tensor.float().nan_to_num(0.0, 0.0, 0.0) for tensor in (ours, theirs))
        if (ours - theirs).norm() > _WHOLE_PROGRAM_TOLERANCE * theirs.norm():
            raise Rejected(f"wrong numbers: {program} differs from eager with Inductor's own configs")
