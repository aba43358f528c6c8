"""Find the convolutions of a program: its calls of the library, and its templates. Only workers import this."""

import re
from typing import Any

import torch
from torch._inductor.kernel import conv
from torch._inductor.select_algorithm import TritonTemplate

from autotune_configs.problems import Problem
from tuner.families.conv.autotuning import ConvAutotuning
from tuner.families.conv.calls import (
    BACKWARD_ARGUMENTS,
    FORWARD_ARGUMENTS,
    GRADIENT_CALLS,
    SETTING_NAMES,
    backward_problems,
    forward_problem,
    gradient_call_problems,
    template_op,
    template_problem,
    unit_settings,
)
from tuner.families.conv.geometry import CONV_OPS_BY_TEMPLATE
from tuner.families.conv.types import ConvProblem
from tuner.families.reading import LoggedTemplate, LoggedTensor
from tuner.formats.tally import Skipped
from tuner.inductor import setup
from tuner.inductor.kernel_source import heuristic_of
from tuner.inductor.observing import Launch, LibraryCall

_ASSIGNMENT = re.compile(r"^    (\w+) *(?:: tl.constexpr )?= (.+)$", re.MULTILINE)
_SIZE_NAME = re.compile(r"[A-Z_0-9]+|stride_\w+")


def convolutions_in(call: Launch | LibraryCall, reference: str) -> list[Problem] | str | None:
    """The problems of a call; or why it cannot be tuned; or None if it is no convolution."""
    try:
        problems = _of_launch(call) if isinstance(call, Launch) else _of_library(call)
    except Skipped as reason:
        return str(reason)
    for problem in problems:
        if isinstance(problem, ConvProblem) and (why := _why_library_only(problem)):
            return why
    return problems or None


def _why_library_only(problem: ConvProblem) -> str | None:
    templates = [value.name for value in vars(conv).values() if isinstance(value, TritonTemplate)]
    if problem.op not in map(CONV_OPS_BY_TEMPLATE.get, templates):
        return f"torch {torch.__version__} has no template for {problem.op}"
    return ConvAutotuning().why_no_template(problem, setup.role.gpu)


def _of_library(call: LibraryCall) -> list[Problem]:
    """Inductor's own wrappers of the library are known by name, since they do not run on meta tensors."""
    name = call.name.removeprefix("extern_kernels.")
    if name == "conv1x1_via_mm":
        return [forward_problem(LoggedTensor.of(call.args[0]), LoggedTensor.of(call.args[1]), unit_settings())]
    if name in GRADIENT_CALLS:
        given = dict(zip((GRADIENT_CALLS[name], *SETTING_NAMES), call.args[2:], strict=False))
        return gradient_call_problems(
            name, LoggedTensor.of(call.args[0]), LoggedTensor.of(call.args[1]), _as_sequences(given)
        )
    for aten in call.aten_calls:
        if aten.name == "convolution":
            given = dict(zip(FORWARD_ARGUMENTS, aten.args, strict=True))
            return [
                forward_problem(LoggedTensor.of(given["input"]), LoggedTensor.of(given["weight"]), _as_sequences(given))
            ]
        if aten.name == "convolution_backward":
            given = dict(zip(BACKWARD_ARGUMENTS, aten.args, strict=True))
            shapes = given["input"].shape, given["weight"].shape
            return backward_problems(LoggedTensor.of(given["grad_output"]), *shapes, _as_sequences(given))
    return []


def _of_launch(launch: Launch) -> list[Problem]:
    if heuristic_of(launch.source) != "template" or not template_op(launch.args):
        return []
    buffers = {name: LoggedTensor.of(value) for name, value in launch.args.items() if torch.is_tensor(value)}
    problem = template_problem(LoggedTemplate(launch.name, buffers, _constants(launch)))
    return [problem] if problem else []


def _constants(launch: Launch) -> dict[str, int | None]:
    """The sizes that a template assigns. Each is a number, or a formula of the symbolic sizes that it takes."""
    symbols = {name: value for name, value in launch.args.items() if isinstance(value, int)}
    constants: dict[str, int | None] = {}
    for name, formula in _ASSIGNMENT.findall(launch.source):
        if name not in constants and _SIZE_NAME.fullmatch(name):
            formula = formula.replace("triton_helpers.div_floor_integer", "floordiv")
            try:
                constants[name] = int(eval(formula, {"floordiv": int.__floordiv__}, symbols))
            except (NameError, TypeError, ValueError):
                constants[name] = None
    return constants


def _as_sequences(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: [value] if isinstance(value, int) else value for name, value in arguments.items()}
