"""Make up a captured kernel's operands from their description. Only workers import this."""

from collections.abc import Callable
from typing import Any

import torch
from msgspec.structs import replace

from tuner.captures.model import Argument, CapturedKernel, TensorSpec
from tuner.families.loops.indices import Indices
from tuner.inductor.arguments import make_arguments
from tuner.inductor.binaries import Rejected
from tuner.inductor.kernel import Operands
from tuner.inductor.kernel_source import heuristic_of, is_written, signature_of

Launcher = Callable[[list[Any]], object]

# Ranges of floats, tried in turn until every output is finite. None is the normal distribution. A variance or a
# divisor must be positive, a probability below 1, and a step count above it.
_FRACTIONS = (0.25, 0.75)
_FLOAT_RANGES = (None, _FRACTIONS, (1.25, 2.0))
_PLAIN_INTEGERS = (1, 100)  # for those that are no indices: zeros would make a sum or a product easy to get right
_ALIGNMENT = 256  # elements; only the remainder of an offset matters to a kernel


def made_up_operands(kernel: CapturedKernel, launch_default: Launcher, device: torch.device) -> Operands:
    """Operands, and what Inductor's own default config writes for them. Raises Rejected if that is nothing but NaN."""
    described = dict(zip(signature_of(kernel.source), kernel.arguments, strict=False))
    indices = Indices(kernel.source)
    specs = [_bounded(name, described, indices) for name in described]
    # A fraction that becomes an index gives 0, or stays below the size that it is scaled by.
    has_float_index = any("float" in getattr(described.get(name), "dtype", "") for name in indices.buffers)
    ranges = (_FRACTIONS,) if has_float_index else _FLOAT_RANGES

    def attempt(floats: tuple[float, float] | None) -> Operands:
        args = dict(zip(described, make_arguments(specs, device, floats), strict=True))
        return launched_once(args, launch_default, kernel.source)

    shares = []
    for floats in ranges:
        operands = attempt(floats)
        shares.append(_finite_share(operands))
        if shares[-1] == 1:
            return operands
        del operands  # to make room for the next
    operands = attempt(ranges[shares.index(max(shares))])
    if any(output.is_floating_point() and output.float().isnan().all() for output in operands.expected):
        raise Rejected("its numbers cannot be checked: an output is all NaN for every made-up input")
    return operands


def launched_once(args: dict[str, Any], launch_default: Launcher, source: str) -> Operands:
    """Launch the default config on these arguments, and keep what it wrote and how to undo that."""
    written = {name: value for name, value in args.items() if is_written(name)}
    # The blocks of a split scan signal to each other through its workspace, which must start at zero.
    signals = written.pop("ws_ptr") if heuristic_of(source) == "split_scan" else None
    prepare = None if signals is None else signals.zero_
    outputs = list(written.values())
    before = [output.clone() for output in outputs]
    if prepare:
        prepare()
    launch_default(list(args.values()))
    expected = [output.clone() for output in outputs]

    def reset() -> None:
        for output, values in zip(outputs, before, strict=True):
            output.copy_(values)

    return Operands(list(args.values()), outputs, expected, reset, before_launch=prepare)


def _bounded(name: str, described: dict[str, Argument], indices: Indices) -> Argument:
    spec = described[name]
    if not isinstance(spec, TensorSpec):
        return spec
    if spec.storage is None:
        spec = replace(spec, offset=spec.offset % _ALIGNMENT)
    if "int" not in spec.dtype:
        return spec
    if name not in indices.buffers:
        return replace(spec, bounds=spec.bounds or _PLAIN_INTEGERS)
    limit = indices.limit(name, {key: value for key, value in described.items() if isinstance(value, int)})
    low, high = spec.bounds or (0, (limit or 1) - 1)
    if limit:
        high = min(high, limit - 1)
    # A negative value is a marker, such as the label to ignore, and the values between it and 0 need not be valid.
    high = max(high, 0)
    return replace(spec, bounds=(min(max(low, 0), high), high))


def _finite_share(operands: Operands) -> float:
    """The mean over its outputs, so that a small one counts as much as a large one."""
    floats = [output for output in operands.expected if output.is_floating_point()]
    comparable = [output if output.element_size() > 1 else output.half() for output in floats]  # fp8 has no isfinite
    shares = [int(output.isfinite().sum()) / output.numel() for output in comparable if output.numel()]
    return sum(shares) / len(shares) if shares else 1.0
