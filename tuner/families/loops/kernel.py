"""One pointwise or reduction kernel, as Inductor generated it. Only workers import this."""

from typing import Any

import torch
import triton

from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.captures.kernel_names import key_of_kernel
from tuner.families.loops.from_capture import FromCapture
from tuner.families.loops.from_program import FromProgram
from tuner.families.loops.hook import config_arguments, knob_named
from tuner.families.loops.rivals import halved_rivals
from tuner.families.loops.types import LoopConfig, LoopProblem
from tuner.inductor.baseline import Baseline
from tuner.inductor.binaries import Rejected
from tuner.inductor.kernel import EagerProgram, Operands, Rendered


class LoopKernel:
    """One kernel of a capture, or of a program. The two differ only in where the source and the operands come from."""

    def __init__(self, problem: LoopProblem) -> None:
        key = key_of_kernel(problem.kernel)
        self._problem = problem
        self._origin = FromCapture(key) if key else FromProgram(problem)
        self._autotuner = self._origin.autotuner(MAX_AUTOTUNE)

    def stock_configs(self) -> list[Config]:
        return list(dict.fromkeys(map(as_loop_config, self._autotuner.configs)))

    def baseline(self) -> Baseline[LoopConfig]:
        rivals = tuple(self._rivals(self._autotuner))
        plain = self._origin.autotuner(PLAIN)
        if plain is None:
            return Baseline(rivals=rivals)
        return Baseline((*map(as_loop_config, plain.configs), *self._rivals(plain)), rivals)

    def config_of(self, config: Any) -> LoopConfig:
        return as_loop_config(config)

    def render(self, config: LoopConfig) -> Rendered:
        named, warps, stages = config_arguments(config.knobs(), self._origin.source)
        return Rendered(self._autotuner, triton.Config(named, num_warps=warps, num_stages=stages))

    def operands(self, device: torch.device) -> Operands:
        return self._origin.operands(device)

    def offered_by_inductor(self, mode: Mode = MAX_AUTOTUNE) -> list[Config]:
        """The kernel is generated again, so that a table which is installed now takes effect."""
        return [as_loop_config(config) for config in self._origin.regenerated(mode).configs]

    def as_emitted(self, config: LoopConfig, fused: bool, mode: Mode = MAX_AUTOTUNE) -> Rendered:
        autotuner = self._origin.regenerated(mode)
        for offered in autotuner.configs:
            if as_loop_config(offered) == config:
                return Rendered(autotuner, offered)
        raise Rejected("Inductor is not offered it")

    def program(self, device: torch.device) -> EagerProgram | None:
        return self._origin.program(device)

    def _rivals(self, autotuner: Any) -> list[LoopConfig]:
        if self._problem.op != "reduction":  # no other has a block to halve, so nothing need be compiled
            return []
        return [as_loop_config(config) for config in halved_rivals(autotuner)]


def as_loop_config(config: Any) -> LoopConfig:
    """The reverse of `config_arguments`."""
    knobs = {knob: size for name, size in config.kwargs.items() if (knob := knob_named(name))}
    waves = config.kwargs.get("waves_per_eu", 0)
    return LoopConfig(
        **{"xblock": 1} | knobs, num_warps=config.num_warps, num_stages=config.num_stages, waves_per_eu=waves
    )
