"""The grouped matmuls in profiler traces, AUTOTUNE logs, output code and operator counts."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace

from autotune_configs.configs import Config, make_config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.grouped.hook import grouped_layout
from tuner.families.grouped.rules import GROUPED_DTYPES, GROUPED_MM
from tuner.families.grouped.shapes import ASSUMED_ROUTING, checked, with_unstated_layout
from tuner.families.grouped.types import GroupedProblem
from tuner.families.reading import (
    AutotuneChoice,
    CallReader,
    LoggedTemplate,
    LoggedTensor,
    LoggedTensors,
    Readers,
    logged_dtype,
)
from tuner.formats.tally import Skipped, Tally

# The constants in which a rendered template states its problem.
TEMPLATE_SIZES = ("G", "M", "N", "K")
TEMPLATE_FLAGS = ("A_IS_2D", "B_IS_2D", "A_IS_K_MAJOR", "B_IS_K_MAJOR", "USE_FAST_ACCUM")

_SCALED = "scaled_grouped_mm"
_TRITON_CHOICE = re.compile(r"triton_(?:scaled_)?grouped_mm_\d+")
_UNCLEAR_BUFFERS = "a fused grouped matmul whose buffers do not tell its sizes"


class GroupedCalls(CallReader):
    NOUN = "grouped matmul"
    OP_NAMES = (GROUPED_MM, _SCALED)
    IMPLIED_DTYPES: ClassVar = {GROUPED_MM: "bf16", _SCALED: "fp8"}
    ASSUMPTION = "Inductor times a grouped matmul on even groups, so those are assumed"
    TEMPLATE_WARNING = "the shapes of Triton's grouped matmuls are inferred from their buffers; an eager trace is exact"

    def problem(self, op_name: str, tensors: LoggedTensors) -> Problem:
        return problem_of_call(op_name, tensors)

    def without_strides(self, problem: GroupedProblem, tally: Tally) -> Problem:
        return with_unstated_layout(problem, tally)

    def note_assumptions(self, problem: GroupedProblem, tally: Tally) -> None:
        if problem.ragged:
            tally.warn(ASSUMED_ROUTING)
        if problem.dtype == "fp8" and not problem.fast_accum:
            tally.warn("assuming use_fast_accum=False for grouped matmuls of fp8; a capture tells its value")

    def is_gpu_kernel(self, name: str) -> bool:
        return name.startswith("triton_tem_") and self.reads_template(name)

    def reads_template(self, kernel_name: str) -> bool:
        return GROUPED_MM in kernel_name

    def template_problem(self, kernel_name: str, buffers: LoggedTensors) -> Problem:
        """The buffers are A, B, any scales, the offsets, any inputs of an epilogue, and the output.

        They are whole buffers and not views, so only the output tells which way round each operand is.
        """
        inputs = buffers[: 5 if _SCALED in kernel_name else 3]
        if len(buffers) <= len(inputs) or len(inputs[-1].sizes) != 1 or len(buffers[-1].sizes) < 2:
            raise Skipped(_UNCLEAR_BUFFERS)
        a, b, *scales_and_offsets = inputs
        m, n = buffers[-1].sizes[-2:]
        k = math.prod(a.sizes[-2:]) // max(m, 1)
        op_name = _SCALED if _SCALED in kernel_name else GROUPED_MM
        views = (_view(a, m, k, is_usually_transposed=False), _view(b, k, n, is_usually_transposed=True))
        return problem_of_call(op_name, (*views, *scales_and_offsets))

    def stated_problem(self, template: LoggedTemplate) -> Problem | None:
        if "arg_a_ptr" not in template.buffers or not template.constants.keys() >= {*TEMPLATE_FLAGS, *TEMPLATE_SIZES}:
            return None
        return problem_of_template(template.buffers, template.constants)

    def autotuned_problem(self, op_name: str, tensors: LoggedTensors, choices: Sequence[AutotuneChoice]) -> Problem:
        fast_accum = any("USE_FAST_ACCUM=True" in choice.description for choice in choices)
        return checked(replace(problem_of_call(op_name, tensors, fast_accum), routing="even"))

    def choice_config(self, problem: Problem, choice: AutotuneChoice, tally: Tally) -> Config | None:
        if choice.name.lstrip("_") in self.OP_NAMES:
            return None
        if not _TRITON_CHOICE.fullmatch(choice.name):
            raise Skipped("a choice that is not Inductor's Triton template")
        settings = choice.settings()
        knobs = {name: settings[name] for name in TileConfig.__struct_fields__ if name in settings}
        if not knobs:
            raise Skipped("a choice without its config, which older versions do not print")
        return make_config(TileConfig, knobs)


def problem_of_call(op_name: str, tensors: LoggedTensors, fast_accum: bool = False) -> GroupedProblem:
    """The tensors are A and B, then any scales, then the offsets. Raises Skipped."""
    if len(tensors) < 2 or any(len(tensor.sizes) not in (2, 3) for tensor in tensors[:2]):
        raise Skipped(f"{op_name} lacks the sizes of its two operands")
    a, b = tensors[:2]
    if a.sizes[-1] != b.sizes[-2]:
        raise Skipped(f"the sizes of {op_name}'s operands do not fit each other")
    scales = tensors[2:4] if op_name == _SCALED else ()
    if any("e8m0" in scale.dtype.lower() for scale in scales):
        raise Skipped("a grouped matmul with block scaling, and only rowwise scales are tuned")
    has_strides = len(a.strides) >= 2 and len(b.strides) >= 2
    layout = grouped_layout(a.strides, b.strides) if has_strides else "nt"
    sizes = (_groups(a, b, tensors[2 + len(scales) :]), a.sizes[-2], b.sizes[-1], a.sizes[-1])
    return _problem(a.dtype, sizes, f"{len(a.sizes)}d{len(b.sizes)}d", layout, fast_accum)


def problem_of_template(buffers: Mapping[str, LoggedTensor], constants: Mapping[str, int | None]) -> GroupedProblem:
    """`constants` has TEMPLATE_SIZES and TEMPLATE_FLAGS. Raises Skipped."""
    sizes = [size for size in map(constants.get, TEMPLATE_SIZES) if size is not None]
    if len(sizes) < len(TEMPLATE_SIZES):
        raise Skipped(LoggedTemplate.UNKNOWN_SIZES)
    a_is_2d, b_is_2d, a_along_k, b_along_k, fast_accum = (bool(constants[name]) for name in TEMPLATE_FLAGS)
    operands = ("2d" if a_is_2d else "3d") + ("2d" if b_is_2d else "3d")
    layout = ("n" if a_along_k else "t") + ("t" if b_along_k else "n")
    return _problem(buffers["arg_a_ptr"].dtype, sizes, operands, layout, fast_accum)


def _view(buffer: LoggedTensor, rows: int, columns: int, is_usually_transposed: bool) -> LoggedTensor:
    """The operand that the template sees in a buffer. A square one is taken as a forward pass has it."""
    last_two = buffer.sizes[-2:]
    if last_two not in ((rows, columns), (columns, rows)):
        raise Skipped(_UNCLEAR_BUFFERS)
    is_column_major = len(buffer.strides) >= 2 and buffer.strides[-1] != 1
    if rows == columns:
        is_transposed = is_column_major or is_usually_transposed
    else:
        is_transposed = is_column_major != (last_two == (columns, rows))
    strides = (1, rows) if is_transposed else (columns, 1)
    return LoggedTensor((*buffer.sizes[:-2], rows, columns), strides, buffer.dtype)


def _groups(a: LoggedTensor, b: LoggedTensor, later: LoggedTensors) -> int:
    counts = {operand.sizes[0] for operand in (a, b) if len(operand.sizes) == 3}
    if later and len(later[0].sizes) == 1:
        counts.add(later[0].sizes[0])
    if len(counts) != 1:
        raise Skipped("a grouped matmul whose tensors do not tell one number of groups")
    return counts.pop()


def _problem(dtype: str, sizes: Sequence[int], operands: str, layout: str, fast_accum: bool) -> GroupedProblem:
    """`sizes` are the groups, m, n and k."""
    dtype = logged_dtype(dtype)
    if dtype not in GROUPED_DTYPES:
        raise Skipped(f"grouped matmuls of {dtype} are not tuned")
    groups, m, n, k = sizes
    try:
        return checked(GroupedProblem(GROUPED_MM, dtype, groups, m, n, k, operands, layout, fast_accum))
    except InputError as error:
        raise Skipped(f"a grouped matmul that is not tuned: {error.cause}") from None


READERS = Readers(calls=GroupedCalls())
