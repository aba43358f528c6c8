"""The problems in a call of ATen's convolution ops or in a launch of a template, whether captured or logged."""

from collections.abc import Mapping, Sequence
from typing import Any

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from tuner.families.conv.geometry import (
    CONTIGUOUS,
    CONV_BWD_INPUT,
    CONV_BWD_WEIGHT,
    CONV_DEPTHWISE,
    CONV_FORWARD,
    CONV_GRADIENTS,
    ConvGeometry,
    conv_geometry,
    conv_layout_of,
    conv_settings_in,
    forward_op_of,
    why_conv_has_no_template,
)
from tuner.families.conv.rules import CONV_DTYPES
from tuner.families.conv.shapes import checked
from tuner.families.conv.types import ConvProblem
from tuner.families.gemm.types import GemmProblem
from tuner.families.reading import LoggedTemplate, LoggedTensor, logged_dtype
from tuner.formats.tally import Skipped

SETTING_NAMES = ("stride", "padding", "dilation", "transposed", "output_padding", "groups")
FORWARD_ARGUMENTS = ("input", "weight", "bias", *SETTING_NAMES)
BACKWARD_ARGUMENTS = ("grad_output", "input", "weight", "bias_sizes", *SETTING_NAMES, "output_mask")
# Inductor's calls of the library for one gradient alone, each with its first keyword
GRADIENT_CALLS = {"call_aten_dx": "x_shape", "call_aten_dw": "w_shape"}

Settings = Mapping[str, Sequence[int]]  # by ATen's names; a lone number or truth value is a sequence of one


def unit_settings() -> Settings:
    """Those of a convolution without stride, padding, dilation or groups."""
    return dict(zip(SETTING_NAMES, ([1], [0], [1], [0], [0], [1]), strict=True))


def forward_problem(image: LoggedTensor, weight: LoggedTensor, settings: Settings, has_bias: bool = False) -> Problem:
    """Of `aten.convolution`."""
    dtype, geometry = dtype_of(image), _geometry(image.sizes, weight.sizes, settings, _layout_of(image, weight))
    if not settings["transposed"][0]:
        return problem_of(forward_op_of(geometry), dtype, geometry, has_bias)
    extra = list(settings["output_padding"]) * len(geometry.size)
    size = [least + more for least, more in zip(least_input_size(geometry), extra, strict=False)]
    result = (geometry.batch, weight.sizes[1] * settings["groups"][0], *size)
    undone = _geometry(result, weight.sizes, settings, geometry.layout)
    if undone.output_shape != image.sizes:
        raise Skipped("a transposed convolution whose output padding is not under its stride is not tuned")
    return problem_of(CONV_BWD_INPUT, dtype, undone)


def backward_problems(
    gradient: LoggedTensor, input_shape: Sequence[int], weight_shape: Sequence[int], settings: Settings
) -> list[Problem]:
    """Of `aten.convolution_backward`, one for each gradient that it computes.

    fp32 is taken as tf32, which PyTorch's default lets the backward templates use.
    """
    if settings["transposed"][0]:
        raise Skipped("Inductor has no template for the backward of a transposed convolution")
    geometry = _geometry(input_shape, weight_shape, settings, _layout_of(gradient))
    wanted = [op for op, is_wanted in zip(CONV_GRADIENTS, settings["output_mask"], strict=False) if is_wanted]
    if not wanted:
        raise Skipped("the gradient of a convolution's bias has no template")
    return [problem_of(op, dtype_of(gradient, allows_tf32=True), geometry) for op in wanted]


def gradient_call_problems(name: str, first: LoggedTensor, second: LoggedTensor, settings: Settings) -> list[Problem]:
    """Of one of `GRADIENT_CALLS`, whose settings have the shape that it writes."""
    written = settings[GRADIENT_CALLS[name]]
    if name == "call_aten_dx":
        return backward_problems(first, written, second.sizes, {**settings, "output_mask": [True, False]})
    return backward_problems(second, first.sizes, written, {**settings, "output_mask": [False, True]})


def template_problem(template: LoggedTemplate) -> Problem | None:
    """A template states its sizes and strides, whatever is fused into it. None for one of another family."""
    op = template_op(template.buffers)
    constants: Mapping[str, Any] = template.constants
    if op is None or not {"CONV_STRIDE", "STRIDE_H"} & constants.keys():
        return None
    operand = template.buffers["arg_dY" if op in CONV_GRADIENTS else "arg_X"]
    dtype = dtype_of(operand, allows_tf32=bool(constants.get("ALLOW_TF32")))
    known = {name: value for name, value in constants.items() if value is not None}
    try:
        if "CONV_STRIDE" in constants:
            shapes = [known["BATCH"], known["CHANNELS"], known["IN_L"]], [known["CHANNELS"], 1, known["KERNEL_SIZE"]]
            return problem_of(CONV_DEPTHWISE, dtype, conv_geometry(*shapes, *conv_settings_in(known), CONTIGUOUS))
        return problem_of(op, dtype, _stated_geometry(op, known))
    except (KeyError, ZeroDivisionError):
        raise Skipped(template.UNKNOWN_SIZES) from None


def template_op(parameters: Mapping[str, object]) -> str | None:
    """A kernel is known by the names of its operands. The 1D depthwise one has the forward kernel's."""
    if "arg_dY" in parameters:
        return CONV_BWD_INPUT if "arg_W" in parameters else CONV_BWD_WEIGHT
    return CONV_FORWARD if {"arg_X", "arg_W"} <= parameters.keys() else None


def problem_of(op: str, dtype: str, geometry: ConvGeometry, has_bias: bool = False) -> Problem:
    """The problem that max-autotune makes of a convolution, which may be a GEMM. Raises Skipped if there is none."""
    if reason := why_conv_has_no_template(op, geometry):
        raise Skipped(reason)
    try:
        problem = checked(ConvProblem.of(op, dtype, geometry))
    except InputError as error:
        raise Skipped(f"a convolution that is not tuned: {error.cause}") from None
    if op != CONV_FORWARD or not geometry.is_matmul:
        return problem
    product = problem.as_gemm()
    name, bias = ("addmm", "broadcast") if has_bias else ("mm", "")
    return GemmProblem(name, dtype, product.m, product.n, product.k, layout="nt", bias=bias)


def least_input_size(geometry: ConvGeometry) -> list[int]:
    """The smallest input whose output has the geometry's `size`. With a stride, a few larger ones have it too."""
    sides = zip(geometry.size, geometry.kernel, geometry.stride, geometry.padding, geometry.dilation, strict=True)
    return [(size - 1) * step - 2 * pad + gap * (kernel - 1) + 1 for size, kernel, step, pad, gap in sides]


def _stated_geometry(op: str, known: Mapping[str, int]) -> ConvGeometry:
    axes, groups = "DHW" if "IN_D" in known else "HW", known["GROUPS"]
    inputs = known["GROUP_IN_C"] * groups if op == CONV_BWD_INPUT else known["IN_C"]
    input_shape = [known["BATCH"], inputs, *(known[f"IN_{axis}"] for axis in axes)]
    weight_shape = [known["OUT_C"], inputs // groups, *(known[f"KERNEL_{axis}"] for axis in axes)]
    operand, side = ("dy", "OUT") if op in CONV_GRADIENTS else ("x", "IN")
    strides = [known[f"stride_{operand}{axis}"] for axis in f"nc{axes.lower()}"]
    layout = conv_layout_of([*input_shape[:2], *(known[f"{side}_{axis}"] for axis in axes)], strides)
    return conv_geometry(input_shape, weight_shape, *conv_settings_in(known), layout)


def _geometry(input_shape: Sequence[int], weight_shape: Sequence[int], settings: Settings, layout: str) -> ConvGeometry:
    dims = len(weight_shape) - 2
    if len(input_shape) == dims + 1:
        input_shape = (1, *input_shape)
    sides = settings["stride"], settings["padding"], settings["dilation"]
    if len(input_shape) != dims + 2 or not 1 <= dims <= 3 or any(len(side) not in (1, dims) for side in sides):
        raise Skipped("a convolution whose tensors and settings disagree on its dimensions")
    if 0 in (*input_shape, *weight_shape, *sides[0]):
        raise Skipped("it is empty")
    return conv_geometry(input_shape, weight_shape, *sides, layout)


def _layout_of(*tensors: LoggedTensor) -> str:
    """The library works channels-last if any operand is."""
    layouts = [conv_layout_of(tensor.sizes, tensor.strides) for tensor in tensors]
    return next((layout for layout in layouts if layout != CONTIGUOUS), CONTIGUOUS)


def dtype_of(tensor: LoggedTensor, allows_tf32: bool = False) -> str:
    dtype = logged_dtype(tensor.dtype)
    if dtype not in CONV_DTYPES:
        raise Skipped(f"Inductor has no template for a convolution of {dtype}")
    return "tf32" if dtype == "fp32" and allows_tf32 else dtype
