"""Find the grouped matmuls of a program: its calls of the library, and its templates. Only workers import this."""

import re
from typing import Any

import torch

from tuner.families.flex.template import stated_size
from tuner.families.grouped.readers import TEMPLATE_FLAGS, TEMPLATE_SIZES, problem_of_call, problem_of_template
from tuner.families.grouped.types import GroupedProblem
from tuner.families.reading import LoggedTensor
from tuner.formats.tally import Skipped
from tuner.inductor.observing import AtenCall, Launch, LibraryCall


def grouped_in(call: Launch | LibraryCall, reference: str) -> GroupedProblem | str | None:
    """The problem of a call; or why it cannot be tuned; or None if it is no grouped matmul."""
    try:
        return _of_template(call) if isinstance(call, Launch) else _of_library(call)
    except Skipped as reason:
        return str(reason)


def _of_library(call: LibraryCall) -> GroupedProblem | None:
    for aten in call.aten_calls:
        if aten.name == "_scaled_grouped_mm_v2":
            raise Skipped("Inductor has a template for torch._scaled_grouped_mm, but none for F.scaled_grouped_mm")
        if aten.name in ("_grouped_mm", "_scaled_grouped_mm"):
            arguments = _by_name(aten)
            tensors = tuple(LoggedTensor.of(value) for value in arguments.values() if torch.is_tensor(value))
            return problem_of_call(aten.name.lstrip("_"), tensors, bool(arguments.get("use_fast_accum")))
    return None


def _of_template(launch: Launch) -> GroupedProblem | None:
    """A template states its sizes and its form, whatever has been fused into it."""
    if "arg_a_ptr" not in launch.args or TEMPLATE_FLAGS[0] not in launch.source:
        return None
    source = re.sub(r" ?: tl\.constexpr =", " =", launch.source)
    constants = {name: stated_size(source, name, launch.args) for name in (*TEMPLATE_SIZES, *TEMPLATE_FLAGS)}
    buffers = {name: LoggedTensor.of(value) for name, value in launch.args.items() if torch.is_tensor(value)}
    return problem_of_template(buffers, constants)


def _by_name(call: AtenCall) -> dict[str, Any]:
    names = [argument.name for argument in call.op._schema.arguments]
    return dict(zip(names, call.args, strict=False)) | call.kwargs
