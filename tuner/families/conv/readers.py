"""The convolutions in profiler traces, AUTOTUNE logs, output code and operator counts."""

import re
from collections.abc import Sequence

from autotune_configs.configs import Config, make_config
from autotune_configs.problems import Problem
from tuner.families.conv.calls import (
    BACKWARD_ARGUMENTS,
    FORWARD_ARGUMENTS,
    GRADIENT_CALLS,
    SETTING_NAMES,
    Settings,
    backward_problems,
    dtype_of,
    forward_problem,
    gradient_call_problems,
    least_input_size,
    problem_of,
    template_problem,
    unit_settings,
)
from tuner.families.conv.geometry import (
    CONV_BWD_INPUT,
    CONV_BWD_WEIGHT,
    CONV_GRADIENTS,
    CONV_OPS_BY_TEMPLATE,
    ConvGeometry,
    conv_geometry,
    conv_layout_of,
    conv_settings_in,
)
from tuner.families.conv.shapes import with_unstated_layout
from tuner.families.conv.types import ConvProblem, config_type_of
from tuner.families.reading import AutotuneChoice, CallReader, LoggedTemplate, LoggedTensors, Readers
from tuner.formats.tally import Skipped, Tally

_TEMPLATE_CHOICE = re.compile(r"triton_(\w+?)_\d+")
_LIBRARY_CHOICES = ("convolution", *GRADIENT_CALLS)
_LITERAL = re.compile(r"[\[(]?((?:\d{1,9}|True|False)(?:, ?(?:\d{1,9}|True|False))*),?[\])]?")
_NO_SETTINGS = "a convolution whose stride and padding are not in the file"


class ConvCalls(CallReader):
    NOUN = "convolution"
    # ATen's two ops, the names under which Inductor autotunes the gradients, and its wrappers of the library
    OP_NAMES = (*_LIBRARY_CHOICES, "convolution_backward", *CONV_GRADIENTS, "conv1x1_via_mm")

    def problem(self, op_name: str, tensors: LoggedTensors) -> Problem:
        raise Skipped(_NO_SETTINGS)

    def problems(self, op_name: str, tensors: LoggedTensors, arguments: Sequence[str]) -> list[Problem]:
        if len(tensors) < (3 if op_name == "convolution_backward" else 2):
            raise Skipped("a convolution without its operands")
        first, second = tensors[:2]
        if op_name == "conv1x1_via_mm":
            return [forward_problem(first, second, unit_settings())]
        if op_name == "convolution":
            has_bias = len(tensors) > 2 and len(tensors[2].sizes) == 1
            return [forward_problem(first, second, _settings(arguments, FORWARD_ARGUMENTS), has_bias)]
        if op_name in GRADIENT_CALLS:
            return gradient_call_problems(op_name, first, second, _settings(arguments, (), GRADIENT_CALLS[op_name]))
        settings = _settings(arguments, BACKWARD_ARGUMENTS, "output_mask")
        return backward_problems(first, second.sizes, tensors[2].sizes, settings)

    def without_strides(self, problem: ConvProblem, tally: Tally) -> Problem:
        return with_unstated_layout(problem, tally)

    def reads_template(self, kernel_name: str) -> bool:
        return "convolution" in kernel_name.split("_")

    def template_problem(self, kernel_name: str, buffers: LoggedTensors) -> Problem:
        raise Skipped("a fused Triton convolution, whose stride and padding a trace lacks; an eager trace has them")

    def stated_problem(self, template: LoggedTemplate) -> Problem | None:
        return template_problem(template)

    def autotuned_problem(self, op_name: str, tensors: LoggedTensors, choices: Sequence[AutotuneChoice]) -> Problem:
        """Only a Triton choice prints the stride and the padding. Its name tells a transposed convolution."""
        choice = next(filter(_op_of_choice, choices), None)
        if choice is None:
            raise Skipped(_NO_SETTINGS)
        if len(tensors) < 2 or len(tensors[0].sizes) != len(tensors[1].sizes) or 0 in tensors[1].sizes:
            raise Skipped("a convolution without its operands")
        op, constants = _op_of_choice(choice), {name.upper(): value for name, value in choice.settings().items()}
        try:
            geometry = _logged_geometry(op, tensors, constants)
        except (KeyError, ValueError, ZeroDivisionError):
            raise Skipped(_NO_SETTINGS) from None
        return problem_of(op, dtype_of(tensors[0], "ALLOW_TF32=True" in choice.description), geometry)

    def assumption(self, problem: Problem) -> str:
        if isinstance(problem, ConvProblem) and problem.op == CONV_BWD_INPUT and max(problem.geometry.stride) > 1:
            return f"assuming that the stride divides the image of a {CONV_BWD_INPUT}, whose size a log does not give"
        return ""

    def choice_config(self, problem: Problem, choice: AutotuneChoice, tally: Tally) -> Config | None:
        if choice.name in _LIBRARY_CHOICES:
            return None
        if _op_of_choice(choice) != problem.op:
            raise Skipped("a choice that is neither Inductor's template nor the library's convolution")
        config_type, settings = config_type_of(problem.op), choice.settings()
        if "matrix_instr_nonkdim" in settings:
            tally.warn("Inductor prints the three AMD knobs, but may not have given them to the compiler")
        return make_config(
            config_type, {name: settings[name] for name in config_type.__struct_fields__ if name in settings}
        )


def _settings(arguments: Sequence[str], positional: Sequence[str], *also_needed: str) -> Settings:
    """The arguments that are numbers, truth values or lists of them, by name."""
    settings = {}
    for position, text in enumerate(arguments):
        keyword, _, value = text.rpartition("=")
        literal = _LITERAL.fullmatch(value)
        if literal and (keyword or position < len(positional)):
            numbers = literal[1].replace("True", "1").replace("False", "0")
            settings[keyword or positional[position]] = [int(number) for number in numbers.split(",")]
    if not settings.keys() >= {*SETTING_NAMES, *also_needed}:
        raise Skipped(_NO_SETTINGS)
    return settings


def _op_of_choice(choice: AutotuneChoice) -> str:
    """Empty unless it is one of the convolution templates."""
    named = _TEMPLATE_CHOICE.fullmatch(choice.name)
    return CONV_OPS_BY_TEMPLATE.get(named[1], "") if named else ""


def _logged_geometry(op: str, tensors: LoggedTensors, constants: dict[str, int]) -> ConvGeometry:
    first, second = tensors[0].sizes, tensors[1].sizes
    settings = *conv_settings_in(constants), conv_layout_of(first, tensors[0].strides)
    if len(settings[0]) != len(first) - 2:
        raise ValueError("the template has other dimensions than its tensors")
    if op == CONV_BWD_WEIGHT:
        weight_shape = second[1], first[1] // constants["GROUPS"], constants["KERNEL_H"], constants["KERNEL_W"]
        return conv_geometry(first, weight_shape, *settings)
    if op != CONV_BWD_INPUT:
        return conv_geometry(first, second, *settings)
    least = least_input_size(conv_geometry(first, second, *settings))
    size = [-(-side // step) * step for side, step in zip(least, settings[0], strict=True)]
    return conv_geometry((first[0], second[1] * constants["GROUPS"], *size), second, *settings)


READERS = Readers(calls=ConvCalls())
