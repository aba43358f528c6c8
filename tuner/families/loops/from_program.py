"""A pointwise or reduction kernel that comes from a program which the tuner traces. Only workers import this."""

import contextlib
import functools
from typing import Any

import torch
from torch.utils import _pytree as pytree

from autotune_configs.errors import InputError
from autotune_configs.offers import MAX_AUTOTUNE, Mode
from tuner.families.hooks import kernel_key
from tuner.families.loops.hook import keeps_its_default, loop_traits_of
from tuner.families.loops.operands import Launcher, launched_once
from tuner.families.loops.types import LoopProblem
from tuner.inductor import setup
from tuner.inductor.binaries import Rejected, default_launcher
from tuner.inductor.codegen import MODE_SETTINGS, Generated, Stop, generated
from tuner.inductor.kernel import EagerProgram, Operands
from tuner.inductor.kernel_source import signature_of
from tuner.inductor.tracing import on_device, trace

_COMPILED_TOLERANCE = 0.05  # of each output element, through `torch.compile`
_WHOLE_PROGRAM_TOLERANCE = 0.1  # of an output's norm: rounding adds up over a model's layers


class FromProgram:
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
        self.source = self._code.sources[self._index]

    def autotuner(self, mode: Mode) -> Any:
        """None if plain compile generates another kernel, or one whose default no table replaces."""
        if mode == MAX_AUTOTUNE:
            return self._code.autotuner(self._index)
        code = generated(self._program, mode)
        if not self._is_in(code) or kernel_key(code.sources[self._index]) != kernel_key(self.source):
            return None
        autotuner = code.autotuner(self._index)
        return None if keeps_its_default(autotuner.inductor_meta) else autotuner

    def operands(self, device: torch.device) -> Operands:
        _check_program(self._program)
        seen: list[Operands] = []

        def on_launch(index: int, args: list[Any]) -> None:
            launch = _stock_launcher(self._program, index)
            if index != self._index:
                launch(args)
                return
            seen.append(launched_once(dict(zip(signature_of(self.source), args, strict=False)), launch, self.source))
            raise Stop

        with contextlib.suppress(Stop):
            self._code.run(self._code.traced.inputs(device), device, on_launch)
        return seen[0]

    def regenerated(self, mode: Mode) -> Any:
        return Generated(trace(self._program), MODE_SETTINGS[mode]).autotuner(self._index)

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


@functools.lru_cache(maxsize=256)
def _stock_launcher(program: str, index: int) -> Launcher:
    return default_launcher(generated(program).autotuner(index))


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
