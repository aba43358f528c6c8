"""The PyTorch profiler's Chrome trace, eager or compiled, recorded with `record_shapes=True`."""

import functools
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from autotune_configs.errors import InputError
from tuner.families.gemm.types import GemmProblem
from tuner.formats.json_array import JsonArray
from tuner.formats.stream import TextStream
from tuner.formats.tally import Skipped, Tally
from tuner.workloads.aten import GEMM_SIGNATURES, Tensor, aten_problem

_IS_TRACE = re.compile(r'\s*(\{\s*"schemaVersion"|\[\s*\{.{0,2000}?"ph"\s*:)', re.DOTALL)
_EVENTS = re.compile(r'"traceEvents"\s*:\s*\[')
_BARE_EVENTS = re.compile(r"\s*\[(?=\s*\{)")
# Only the ops that do the work: aten::linear and aten::matmul call one of these.
_OPS = {f"aten::{prefix}{op}": op for op in GEMM_SIGNATURES for prefix in ("", "_")}
_TEMPLATE = "triton_tem_"
_MAX_THREADS = 100_000


class _Call(NamedTuple):
    start: float
    end: float
    name: str
    problem: GemmProblem | Skipped
    line: int

    def holds(self, other: "_Call") -> bool:
        return self.start <= other.start < self.end and other.end <= self.end and self[:2] != other[:2]

    def stands_for(self, other: "_Call") -> bool:
        """Under autocast an op calls itself again, with the real dtype. Any other inner op is part of the outer."""
        return other.holds(self) if self.name == other.name else self.holds(other)


def is_trace(head: str) -> bool:
    return bool(_EVENTS.search(head) or _IS_TRACE.match(head))


def read_trace(stream: TextStream, tally: Tally) -> None:
    tally.formats["a profiler trace"] = None
    events = JsonArray(stream, _BARE_EVENTS if _BARE_EVENTS.match(stream.head) else _EVENTS)
    latest: dict[str, _Call] = {}
    for event in events:
        name = event.get("name") if type(event) is dict else None
        if type(name) is not str or not (name in _OPS or name.startswith(_TEMPLATE)):
            tally.other_events += 1
            continue
        if str(event.get("cat", "cpu_op")).lower() not in ("cpu_op", "operator"):
            tally.other_events += 1
            continue
        try:
            call = _call(event, events.line, tally)
        except InputError as error:
            raise error.at(stream.path, events.line) from None
        thread = f"{event.get('pid')} {event.get('tid')}"[:64] if len(latest) < _MAX_THREADS else ""
        earlier = latest.get(thread)
        if earlier and earlier.stands_for(call):
            continue
        if earlier and not call.stands_for(earlier):
            _count(earlier, tally)
        latest[thread] = call
    for call in latest.values():
        _count(call, tally)


def _count(call: _Call, tally: Tally) -> None:
    if isinstance(call.problem, Skipped):
        tally.skip(call.problem, call.line)
        return
    try:
        tally.add(call.problem)
    except InputError as error:
        raise error.at(tally.path, call.line) from None


def _call(event: dict[str, Any], line: int, tally: Tally) -> _Call:
    try:
        name, start = event["name"], float(event.get("ts", 0))
        end = start + float(event.get("dur", 0))
        try:
            return _Call(start, end, name, _problem(name, _tensors(event.get("args") or {}, tally), tally), line)
        except Skipped as reason:
            return _Call(start, end, name, reason, line)
    except (TypeError, ValueError, AttributeError, OverflowError):
        raise InputError("this event's times, sizes or types are not as the profiler writes them") from None


def _tensors(arguments: dict[str, Any], tally: Tally) -> tuple[Tensor, ...]:
    sizes = arguments.get("Input Dims") or arguments.get("Input dims")
    if not sizes:
        raise Skipped("no sizes were recorded; profile with record_shapes=True")
    strides = arguments.get("Input Strides")
    if not strides:
        tally.remark("assuming row-major operands where it gives no strides")
    dtypes = arguments.get("Input type") or [tally.unstated_dtype()] * len(sizes)
    columns = zip(sizes, strides or [()] * len(sizes), dtypes, strict=True)
    return tuple(Tensor(_flat(size), _flat(stride), dtype) for size, stride, dtype in columns if dtype != "Scalar")


def _flat(values: Sequence[Any]) -> tuple[int, ...]:
    """A list of tensors stands for its first."""
    flat = tuple(values[0] if values and type(values[0]) is list else values)
    if not all(type(value) is int for value in flat):
        raise TypeError
    return flat


def _problem(name: str, tensors: tuple[Tensor, ...], tally: Tally) -> GemmProblem:
    if name not in _OPS:
        tally.remark("the shapes of fused Triton GEMMs are inferred from their buffers; an eager trace is exact")
    return _known_problem(name, tensors)


@functools.lru_cache(maxsize=1 << 15)
def _known_problem(name: str, tensors: tuple[Tensor, ...]) -> GemmProblem:
    if any(0 in tensor.sizes for tensor in tensors[:3]):
        raise Skipped("a size is 0, as for an expert without tokens")
    return aten_problem(_OPS[name], tensors) if name in _OPS else _template_problem(name, tensors)


def _template_problem(name: str, tensors: tuple[Tensor, ...]) -> GemmProblem:
    """A template gets whole buffers, not views: an addmm's bias, the operands, an epilogue's inputs, the output."""
    words = set(name.split("_"))
    bias = tensors[:1] if "addmm" in words and tensors and len(tensors[0].sizes) == 1 else ()
    if words & {"mm", "addmm"} and len(tensors) >= len(bias) + 3 and tensors[-1].sizes:
        (a, b), out = tensors[len(bias) : len(bias) + 2], tensors[-1]
        n, m = out.sizes[-1], math.prod(out.sizes[:-1])
        k = math.prod(a.sizes) // m
        if math.prod(a.sizes) == m * k and b.sizes in ((n, k), (k, n)) and a.sizes[-1:] in ((k,), (m,)):
            # A square operand could be either way round: take it as nn.Linear has it.
            views = _view(a, (m, k), a.sizes[-1] != k), _view(b, (k, n), b.sizes == (n, k))
            scales = tensors[2:4] if "scaled" in words else ()
            return aten_problem("addmm" if bias else "mm", (*bias, *views, *scales))
    raise Skipped("a fused Triton kernel whose buffers do not tell m, n and k")


def _view(buffer: Tensor, sizes: tuple[int, int], transposed: bool) -> Tensor:
    column_major = buffer.strides[-2:-1] == (1,) and buffer.strides[-1] != 1
    flipped = column_major if sizes[0] == sizes[1] and column_major else transposed != column_major
    return Tensor(sizes, (1, sizes[0]) if flipped else (sizes[1], 1), buffer.dtype)
