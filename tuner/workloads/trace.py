"""The PyTorch profiler's Chrome trace, eager or compiled, recorded with `record_shapes=True`."""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from tuner.families.reading import NO_STRIDES, CallReader, LoggedTensor, LoggedTensors
from tuner.formats.json_array import JsonArray
from tuner.formats.stream import TextStream
from tuner.formats.tally import Skipped, Tally
from tuner.workloads.family_readers import call_readers, call_readers_by_op
from tuner.workloads.graph_replays import GraphReplays

_TRACE_START = re.compile(r'\s*(\{\s*"schemaVersion"|\[\s*\{.{0,2000}?"ph"\s*:)', re.DOTALL)
_EVENTS = re.compile(r'"traceEvents"\s*:\s*\[')
_BARE_EVENTS = re.compile(r"\s*\[(?=\s*\{)")
_TEMPLATE_PREFIX = "triton_tem_"  # of the kernels that Inductor makes from a Triton template
_CPU_CATEGORIES = ("cpu_op", "operator")  # only these events have sizes; the GPU's repeat their names
_MAX_THREADS = 100_000
_MAIN_OPERANDS = 3  # an op's later tensors are optional, and may be empty


class _Call(NamedTuple):
    start: float
    end: float
    name: str
    problems: Sequence[Problem] | Skipped
    line: int

    def encloses(self, other: "_Call") -> bool:
        same_span = self.start == other.start and self.end == other.end
        return self.start <= other.start < self.end and other.end <= self.end and not same_span

    def counts_instead_of(self, other: "_Call") -> bool:
        """Whether the two are nested, and this is the one to count.

        That is the outer one, except under autocast, where an op calls itself again with the dtype that really runs.
        """
        if self.name == other.name:
            return other.encloses(self)
        return self.encloses(other)


def is_trace(head: str) -> bool:
    return bool(_EVENTS.search(head) or _TRACE_START.match(head))


def read_trace(stream: TextStream, tally: Tally) -> None:
    """Count the calls that some family reads. Of nested calls on one thread, only one counts."""
    tally.formats.append("a profiler trace")
    *others, last = (f"{reader.NOUN}s" for reader in call_readers())
    tally.wanted_events = f"{', '.join(others)} and {last}"
    events = JsonArray(stream, _BARE_EVENTS if _BARE_EVENTS.match(stream.head) else _EVENTS)
    event_reader = _EventReader(tally)
    op_events = event_reader.op_events
    replays = GraphReplays()
    uncounted: dict[str, _Call] = {}  # each thread's latest call, which the next may yet replace
    for event in events:
        # Most of a trace is other events, so this test is kept quick.
        name = event.get("name") if type(event) is dict else None
        is_wanted = type(name) is str and (name in op_events or name.startswith(_TEMPLATE_PREFIX))
        if not is_wanted or str(event.get("cat", "cpu_op")).lower() not in _CPU_CATEGORIES:
            tally.other_events += 1
            if type(name) is str:
                replays.see_event(event, name)
            continue
        try:
            call = event_reader.call(event, events.line)
        except InputError as error:
            raise error.at(stream.path, events.line) from None
        replays.see_op(call.start)
        thread = f"{event.get('pid')} {event.get('tid')}"[:64] if len(uncounted) < _MAX_THREADS else ""
        earlier = uncounted.get(thread)
        if earlier and earlier.counts_instead_of(call):
            continue
        if earlier and not call.counts_instead_of(earlier):
            _count(earlier, tally)
        uncounted[thread] = call
    for call in uncounted.values():
        _count(call, tally)
    replays.report(tally)


def _count(call: _Call, tally: Tally) -> None:
    if isinstance(call.problems, Skipped):
        tally.skip(call.problems, call.line)
        return
    try:
        for problem in call.problems:
            tally.add(problem)
    except InputError as error:
        raise error.at(tally.path, call.line) from None


class _EventReader:
    """Hands the event of an ATen op or of a Triton template to the family that reads it."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self.op_events: dict[str, tuple[CallReader, str]] = {}  # a reader and its op, by the event's name
        for op_name, reader in call_readers_by_op().items():
            self.op_events[f"aten::{op_name}"] = self.op_events[f"aten::_{op_name}"] = reader, op_name

    def call(self, event: dict[str, Any], line: int) -> _Call:
        problems: Sequence[Problem] | Skipped
        try:
            start = float(event.get("ts", 0))
            end = start + float(event.get("dur", 0))
            try:
                problems = self._problems(event["name"], event.get("args") or {})
            except Skipped as reason:
                problems = reason
        except (TypeError, ValueError, AttributeError, OverflowError):
            raise InputError("this event's times, sizes or types are not as the profiler writes them") from None
        return _Call(start, end, event["name"], problems, line)

    def _problems(self, name: str, arguments: dict[str, Any]) -> Sequence[Problem]:
        tensors = self._tensors(arguments)
        has_strides = bool(arguments.get("Input Strides"))
        if name in self.op_events:
            reader, op_name = self.op_events[name]
            problems = _op_problems(reader, op_name, tensors, tuple(map(str, arguments.get("Concrete Inputs", ()))))
            for problem in problems:
                reader.note_assumptions(problem, self._tally)
            return problems if has_strides else [reader.without_strides(each, self._tally) for each in problems]
        # One op's name can be part of another's, and an earlier family then takes the later one's kernel for its own.
        for reader in reversed(call_readers()):
            if reader.reads_template(name):
                if not has_strides:
                    self._tally.warn(NO_STRIDES)
                if reader.TEMPLATE_WARNING:
                    self._tally.warn(reader.TEMPLATE_WARNING)
                problem = _template_problem(reader, name, tensors)
                reader.note_assumptions(problem, self._tally)
                return [problem]
        raise Skipped("a fused Triton kernel whose name shows no op that is tuned")

    def _tensors(self, arguments: dict[str, Any]) -> LoggedTensors:
        all_sizes = arguments.get("Input Dims") or arguments.get("Input dims")
        if not all_sizes:
            raise Skipped("no sizes were recorded; profile with record_shapes=True")
        all_strides = arguments.get("Input Strides") or [()] * len(all_sizes)
        dtypes = arguments.get("Input type") or [self._tally.unstated_dtype()] * len(all_sizes)
        tensors = []
        for sizes, strides, dtype in zip(all_sizes, all_strides, dtypes, strict=True):
            if dtype != "Scalar":
                tensors.append(LoggedTensor(_whole_numbers(sizes), _whole_numbers(strides), dtype))
        return tuple(tensors)


def _whole_numbers(values: Sequence[Any]) -> tuple[int, ...]:
    """An argument's sizes or strides. For a list of tensors, they are those of the first."""
    if values and type(values[0]) is list:
        values = values[0]
    if not all(type(value) is int for value in values):
        raise TypeError
    return tuple(values)


@functools.lru_cache(maxsize=1 << 15)
def _op_problems(reader: CallReader, op_name: str, tensors: LoggedTensors, texts: tuple[str, ...]) -> Sequence[Problem]:
    _skip_empty(tensors)
    return reader.problems(op_name, tensors, texts)


@functools.lru_cache(maxsize=1 << 15)
def _template_problem(reader: CallReader, kernel_name: str, buffers: LoggedTensors) -> Problem:
    _skip_empty(buffers)
    return reader.template_problem(kernel_name, buffers)


def _skip_empty(tensors: LoggedTensors) -> None:
    if any(0 in tensor.sizes for tensor in tensors[:_MAIN_OPERANDS]):
        raise Skipped("a size is 0, as for an expert without tokens")
