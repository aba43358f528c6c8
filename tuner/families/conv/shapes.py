"""Reading convolutions from CSV rows and from pins' keys, and making them up for checks."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence

from msgspec.structs import replace

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.names import one_of
from autotune_configs.problems import Problem
from autotune_configs.regions import ends
from autotune_configs.sets import Pin
from roofline.gpus import Gpu
from tuner.families.base import Op, Shapes, size_within
from tuner.families.conv.geometry import (
    CHANNELS_LAST,
    CONTIGUOUS,
    CONV_DEPTHWISE,
    CONV_FORWARD,
    CONV_GRADIENTS,
    ConvGeometry,
    conv_key,
    why_conv_has_no_template,
)
from tuner.families.conv.model.access import accesses
from tuner.families.conv.rules import (
    CONV_ALIGNMENT,
    CONV_AXES,
    CONV_DTYPES,
    CONV_LAYOUTS,
    usual_conv_dims,
    why_conv_config_cannot_run,
)
from tuner.families.conv.types import ConvProblem, canonical_layout
from tuner.formats.cells import check_sizes, complete_cells
from tuner.formats.numbers import to_int
from tuner.formats.tally import Tally

_LARGEST_SIZE = 1 << 24
_MOST_GROUPS = 65_535  # they are the grid's third dimension
_SHORTHANDS = {"kernel_size": "kernel", "stride": "stride", "padding": "padding", "dilation": "dilation"}
_SIDES = r"(\d{1,9}(?:x\d{1,9}){0,4})"
_KEY = re.compile(
    rf"(\w+) {_SIDES} to (\d{{1,9}}) k{_SIDES}(?: s{_SIDES})?(?: p{_SIDES})?(?: d{_SIDES})?"
    r"(?: g(\d{1,9}))? (\w+) (\w+)"
)


class ConvShapes(Shapes):
    EXTRA_COLUMNS = tuple(_SHORTHANDS)  # each gives one value for all dimensions

    def parse(self, op: str | None, dtype: str, cells: Mapping[str, str]) -> ConvProblem:
        assert op
        given = {name: text for name, text in cells.items() if text} | {"op": op, "dtype": dtype}
        given.setdefault("dims", str(usual_conv_dims(op, "depth" in given)))
        dims = to_int("dims", given["dims"])
        check_sizes({"dims": dims}, len(CONV_AXES))
        for shorthand, setting in _SHORTHANDS.items():
            if shorthand in given:
                value = str(to_int(shorthand, given[shorthand]))
                given = {f"{setting}_{letter}": value for _, letter in CONV_AXES[-dims:]} | given
        if op == CONV_DEPTHWISE and "in_channels" in given:
            given = dict.fromkeys(("out_channels", "groups"), given["in_channels"]) | given
        needed = [column for name, letter in CONV_AXES[-dims:] for column in (name, f"kernel_{letter}")]
        if missing := [column for column in needed if column not in given]:
            raise InputError(f"the row lacks {', '.join(missing)}; kernel_size gives every side of the kernel")
        if given.get("dilation_d", "1") != "1":
            raise InputError("Inductor has no template for a dilated 3D convolution")
        problem = ConvProblem(**complete_cells(ConvProblem, given))
        return checked(replace(problem, layout=canonical_layout(problem.layout)))

    def completed(self, problem: ConvProblem, cells: Mapping[str, str], tally: Tally) -> Problem:
        return problem if cells.get("layout") else with_unstated_layout(problem, tally)

    def probes(self, op: Op, when: Condition, gpu: Gpu, configs: Sequence[Config]) -> list[Problem]:
        """One shape for each dtype. Aligned channels-last loads are pipelined, and take the most shared memory."""
        geometry = _probe_geometry(op.name, when)
        dtypes = [dtype for dtype in op.dtypes if dtype in when.get("dtype", op.dtypes)]
        return [ConvProblem.of(op.name, dtype, geometry) for dtype in dtypes]

    def usual_sizes(self, problem: ConvProblem) -> Mapping[str, tuple[int, int]]:
        if problem.op == CONV_DEPTHWISE:
            return {"batch": (1, 64), "in_channels": (64, 4096), "width": (128, 8192)}
        sizes = {"batch": (1, 128), "in_channels": (32, 1024), "out_channels": (32, 1024)}
        return sizes | {name: (8, 64) for name, _ in CONV_AXES[-problem.dims :]}

    def resized(self, problem: ConvProblem, sizes: dict[str, int], when: Condition) -> Problem:
        problem = replace(problem, **sizes)
        if problem.op == CONV_DEPTHWISE:
            return replace(problem, out_channels=problem.in_channels, groups=problem.in_channels)
        inputs = _channels(problem.in_channels, problem.groups, when.get("in_aligned"))
        outputs = _channels(problem.out_channels, problem.groups, when.get("out_aligned"))
        return replace(problem, in_channels=inputs, out_channels=outputs)

    def code_key(self, problem: ConvProblem) -> Hashable:
        """The kernel, and how wide its loads are. The sizes themselves are only constants in the code."""
        kernel = problem.op, problem.dims, problem.dtype, problem.layout, problem.geometry.taps == 1
        if problem.op == CONV_DEPTHWISE:
            return *kernel, problem.stride_w == 1
        return *kernel, *(math.gcd(access.vector, CONV_ALIGNMENT) for access in accesses(problem))

    def roominess(self, problem: ConvProblem) -> tuple[int, ...]:
        """Prefer a long K loop, as a short one would hide the pipeline's buffers."""
        product = problem.as_gemm()
        return min(product.k, 1024), min(product.m, product.n, 256), product.k, product.m, product.n

    def pin_key(self, problem: ConvProblem) -> str:
        return conv_key(problem.op, problem.dtype, problem.geometry)

    def problem_of_pin(self, pin: Pin) -> ConvProblem | None:
        problem = _problem_of_key(pin.key)
        return problem if problem and self.pin_key(problem) == pin.key else None

    def why_pin_is_void(self, op: str, pin: Pin, gpu: Gpu) -> str | None:
        problem = self.problem_of_pin(pin)
        if problem is None or problem.op != op:
            example = conv_key(op, "bf16", _probe_geometry(op, {}))
            return f"no {op} has the key {pin.key!r}; one is written like {example!r}"
        if pin.config is None:
            return None
        return why_conv_config_cannot_run(
            gpu.arch, op, pin.config.knobs(), problem.traits(), gpu.shared_bytes_per_block
        )

    def identity_sample(self, problem: ConvProblem) -> tuple[str, Problem]:
        """One template serves all of an op's shapes that have so many dimensions."""
        geometry = _probe_geometry(problem.op, {"dims": {"min": problem.dims, "max": problem.dims}})
        return f"{problem.op} {problem.dims}D", ConvProblem.of(problem.op, "fp16", geometry)


def checked(problem: ConvProblem) -> ConvProblem:
    """Raise InputError for a problem that PyTorch refuses, or that no template of its op computes."""
    one_of("dtype", problem.dtype, CONV_DTYPES)
    sizes = {name: getattr(problem, name) for name in ConvProblem.__struct_fields__}
    unchecked = ("op", "dtype", "layout", "padding")
    check_sizes({name: size for name, size in sizes.items() if not name.startswith(unchecked)}, _LARGEST_SIZE)
    if reason := _why_refused(problem):
        raise InputError(reason)
    return problem


def with_unstated_layout(problem: ConvProblem, tally: Tally) -> ConvProblem:
    """`--layout` is for GEMMs, so it has no say."""
    if problem.dims > 1:
        tally.warn("assuming that a convolution is contiguous, and not channels_last, where it gives no layout")
    return problem


def _why_refused(problem: ConvProblem) -> str | None:
    geometry = problem.geometry
    if problem != ConvProblem.of(problem.op, problem.dtype, geometry):
        return f"dims is {problem.dims}, and the row has sizes for a further dimension"
    if problem.in_channels % problem.groups or problem.out_channels % problem.groups:
        return f"groups is {problem.groups}, which does not divide both in_channels and out_channels"
    if min(geometry.out_size) < 1:
        return "the kernel is larger than the padded input"
    if problem.op not in CONV_GRADIENTS and (problem.op == CONV_DEPTHWISE) != (problem.dims == 1):
        return f"{CONV_FORWARD} is 2D or 3D, and {CONV_DEPTHWISE} is 1D"
    if problem.dims == 1 and problem.layout != CONTIGUOUS:
        return f"Inductor makes the input of a 1D convolution {CONTIGUOUS}"
    if problem.dims > 1 and problem.groups > _MOST_GROUPS:
        return f"groups is {problem.groups:,}, and a launch allows {_MOST_GROUPS:,}"
    return why_conv_has_no_template(problem.op, geometry)


def _probe_geometry(op: str, when: Condition) -> ConvGeometry:
    dims = _nearest(when, "dims", usual_conv_dims(op, ends(when.get("depth", {}))[0] > 1))
    axes = CONV_AXES[-dims:]
    kernel = _sides(when, "kernel", _nearest(when, "taps", 3 ** len(axes)), axes)
    stride = _sides(when, "stride", _nearest(when, "subsampling", 1), axes)
    size = tuple(size_within(when, name, 2048 if op == CONV_DEPTHWISE else 32) for name, _ in axes)
    inputs, outputs = (size_within(when, name, 512) for name in ("in_channels", "out_channels"))
    if op == CONV_DEPTHWISE:
        groups, outputs, layout = inputs, inputs, CONTIGUOUS
    else:
        groups = _nearest(when, "groups", 1)
        inputs = _channels(inputs, groups, when.get("in_aligned"))
        outputs = _channels(outputs, groups, when.get("out_aligned"))
        layout = CHANNELS_LAST if CHANNELS_LAST in when.get("layout", CONV_LAYOUTS) else CONTIGUOUS
    padding = tuple(side // 2 for side in kernel)
    batch = _nearest(when, "batch", 32)
    return ConvGeometry(batch, inputs, outputs, size, kernel, stride, padding, (1,) * len(axes), groups, layout)


def _sides(when: Condition, setting: str, product: int, axes: Sequence[tuple[str, str]]) -> tuple[int, ...]:
    """A kernel's or a stride's sides: equal ones where the product has them, and else a single row."""
    side = round(product ** (1 / len(axes)))
    sides = [side] * len(axes) if side ** len(axes) == product else [*[1] * (len(axes) - 1), product]
    return tuple(_nearest(when, f"{setting}_{letter}", usual) for (_, letter), usual in zip(axes, sides, strict=True))


def _channels(wanted: int, groups: int, aligned: bool | None) -> int:
    """A number of channels near `wanted` that the groups divide, aligned in each group or not if that is asked."""
    in_a_group = max(wanted // groups, 1)
    if aligned:
        in_a_group = max(in_a_group // CONV_ALIGNMENT, 1) * CONV_ALIGNMENT
    elif aligned is False and in_a_group % CONV_ALIGNMENT == 0:
        in_a_group -= 1
    return in_a_group * groups


def _nearest(when: Condition, name: str, typical: int) -> int:
    least, most = ends(when.get(name, {}))
    return max(min(typical, most), least)


def _problem_of_key(key: str) -> ConvProblem | None:
    """Read a pin's key, leniently: it is sound only if the problem has that very key."""
    found = _KEY.fullmatch(key)
    if not found:
        return None
    op, input_shape, outputs, kernel, stride, padding, dilation, groups, layout, dtype = found.groups()
    dims = input_shape.count("x") - 1

    def sides(text: str | None, usual: int = 1) -> tuple[int, ...]:
        return tuple(map(int, text.split("x"))) if text else (usual,) * dims

    settings = sides(kernel), sides(stride), sides(padding, 0), sides(dilation)
    if layout not in CONV_LAYOUTS or any(len(setting) != dims for setting in settings):
        return None
    batch, inputs, *size = sides(input_shape)
    geometry = ConvGeometry(batch, inputs, int(outputs), tuple(size), *settings, int(groups or 1), layout)
    try:
        return checked(ConvProblem.of(op, dtype, geometry))
    except InputError:
        return None
