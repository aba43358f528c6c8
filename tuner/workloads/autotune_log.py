"""Inductor's AUTOTUNE output. Older versions print neither the strides, the dtypes nor the configs of an entry:

AUTOTUNE op(96x64, 64x320)
strides: [64, 1], [1, 64]
dtypes: torch.bfloat16, torch.bfloat16
  a_choice 0.0102 ms 100.0% KNOB=32, num_warps=8
  another_choice 0.0110 ms 92.7%
SingleProcess AUTOTUNE benchmarking takes 0.5 seconds
"""

import functools
import math
import re
from dataclasses import dataclass, field

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from tuner.families.reading import AutotuneChoice, LoggedTensor, LoggedTensors
from tuner.formats.log_scan import LineFormat
from tuner.formats.numbers import shown, to_int
from tuner.formats.tally import Skipped, Tally
from tuner.records import Record
from tuner.results import Timing
from tuner.workloads.family_readers import call_readers_by_op

_HEADING = re.compile(r"AUTOTUNE +(?P<op>[\w.]+)\((?P<sizes>[^()]*)(?P<closed>\)?)")
_TIME = re.compile(r" (\d+\.\d+|inf)$")
_PROCESS = re.compile(r"(?:rank|pid|default)[ =]?\d+|^\s*\d+:\s", re.IGNORECASE)
_DETAILS = (("strides: ", "["), ("dtypes: ", "torch."))  # each line's label, and how its value begins
_MAX_CHOICES = 100_000
_MAX_PROCESSES = 4096


@dataclass
class _Entry:
    """The lines read so far of one op's tuning."""

    line: int
    op_name: str
    sizes: str
    details: dict[str, str] = field(default_factory=dict)  # by their labels in `_DETAILS`
    choices: list[AutotuneChoice] = field(default_factory=list)
    last_time_ms: float = 0.0
    mixed: bool = False  # it holds a line of another process's entry


class AutotuneLog(LineFormat):
    """Counts each entry's problem and, if given a list of `records`, adds each choice's time to it.

    Processes that share a log are told apart by the rank or pid that prefixes their lines.
    """

    NAME = "an AUTOTUNE log"
    MARKERS = ("autotune ",)
    SIGNATURE = "AUTOTUNE "

    def __init__(self, tally: Tally, records: list[Record] | None = None) -> None:
        super().__init__(tally)
        self._records = records
        self._readers = call_readers_by_op()
        self._open: dict[str, _Entry] = {}  # by process

    def read(self, text: str, line: int) -> bool:
        if "AUTOTUNE " in text:
            return self._read_start_or_end(text, line)
        if not self._open:
            return False
        before, has_unit, description = text.partition(" ms ")
        time = _TIME.search(before[-24:]) if has_unit else None
        if time:
            return self._read_choice(before[: -len(time[0])], float(time[1]), description, line)
        return self._read_detail(text)

    def expects_more(self) -> bool:
        return bool(self._open)

    def finish(self) -> None:
        for process in list(self._open):
            self._close(process)

    def _read_start_or_end(self, text: str, line: int) -> bool:
        """Read a heading, or the line that says how long the tuning took. Either ends the process's open entry."""
        heading = _HEADING.search(text)
        if not heading and " takes " not in text:
            return False
        process = _process_in(text[: text.index("AUTOTUNE ")])
        self._close(process)
        if len(self._open) > _MAX_PROCESSES:
            self.finish()
        if heading:
            sizes = heading["sizes"] if heading["closed"] else "?"
            self._open[process] = _Entry(line, heading["op"].lstrip("_"), sizes)
        return True

    def _read_choice(self, before_time: str, time_ms: float, description: str, line: int) -> bool:
        prefix, _, name = before_time.rpartition(" ")
        entry = self._open.get(_process_in(prefix))
        has_percentage = "%" in description[:8] or description.startswith("<DIV")  # as in <DIVIDED BY ZERO ERROR>
        if entry is None or not has_percentage:
            return False
        if time_ms < entry.last_time_ms:  # one entry's choices come fastest first
            entry.mixed = True
        entry.last_time_ms = time_ms
        if len(entry.choices) < _MAX_CHOICES:
            entry.choices.append(AutotuneChoice(name, time_ms, description, line))
        return True

    def _read_detail(self, text: str) -> bool:
        """Read a line of strides or of dtypes. Both come before the choices."""
        for label, value_start in _DETAILS:
            prefix, _, value = text.partition(label)
            if not value.startswith(value_start):
                continue
            entry = self._open.get(_process_in(prefix))
            if entry and not entry.choices:
                first_value = entry.details.setdefault(label, value)
                if value != first_value:
                    entry.mixed = True
                return True
        return False

    def _close(self, process: str) -> None:
        entry = self._open.pop(process, None)
        if entry is None:
            return
        try:
            problem = self._problem(entry)
            self.tally.add(problem)
        except Skipped as reason:
            self.tally.skip(reason, entry.line)
            return
        except InputError as error:
            raise error.at(self.tally.path, entry.line) from None
        if self._records is not None:
            self._records += self._timed_rows(entry, problem)

    def _problem(self, entry: _Entry) -> Problem:
        reader = self._readers.get(entry.op_name)
        if reader is None:
            raise Skipped(f"{shown(entry.op_name)} is not an op that is tuned")
        if entry.mixed:
            raise Skipped("the lines of several processes are mixed; give each its own log")
        strides = entry.details.get("strides: ", "")
        dtypes = entry.details.get("dtypes: ") or reader.IMPLIED_DTYPES.get(entry.op_name)
        tensors = _tensors(entry.sizes, strides, dtypes or self.tally.unstated_dtype())
        problem = reader.autotuned_problem(entry.op_name, tensors, entry.choices)
        if assumed := reader.assumption(problem):
            self.tally.warn(assumed)
        return problem if strides else reader.without_strides(problem, self.tally)

    def _timed_rows(self, entry: _Entry, problem: Problem) -> list[Record]:
        """A row for each config and one for the library, each from its fastest choice."""
        reader = self._readers[entry.op_name]
        rows: dict[Config | None, Record] = {}
        for choice in entry.choices:
            try:
                config = reader.choice_config(problem, choice, self.tally)
                timing = _timing(choice.time_ms)
            except (Skipped, InputError) as reason:
                self.tally.skip(reason, choice.line)
            else:
                rows.setdefault(config, Record(problem, config, timing, line=choice.line))
        return list(rows.values())


def _process_in(prefix: str) -> str:
    """The rank or pid in what stands before a line's own text. It is empty if there is none."""
    if not prefix.strip():
        return ""
    return "".join(_PROCESS.findall(prefix[:200]))


def _timing(time_ms: float) -> Timing:
    if time_ms == 0:
        raise Skipped("a time of zero")
    if time_ms == math.inf:
        return Timing(error="failed")
    return Timing(round(time_ms * 1000, 6))


@functools.lru_cache(maxsize=1 << 15)
def _tensors(sizes_text: str, strides_text: str, dtypes_text: str) -> LoggedTensors:
    """Read an entry's tensors. There may be no strides, and a single dtype serves for all."""
    if not re.fullmatch(r"[-\dx, ]*", sizes_text):
        raise Skipped("the sizes are symbolic or cut short")
    sizes = [_sizes(text) for text in sizes_text.split(",")]
    strides = [_strides(text) for text in re.findall(r"\[([^\[\]]*)\]", strides_text)]
    if not strides:
        strides = [()] * len(sizes)
    dtypes = _dtypes(dtypes_text, len(sizes))
    if not len(sizes) == len(strides) == len(dtypes):
        raise Skipped("the strides or dtypes do not match the sizes")
    return tuple(map(LoggedTensor, sizes, strides, dtypes))


def _sizes(text: str) -> tuple[int, ...]:
    return tuple(to_int("a size", size) for size in text.strip().split("x") if size)


def _strides(text: str) -> tuple[int | None, ...]:
    strides: list[int | None] = []
    for stride in text.split(","):
        is_symbolic = not stride.strip().isdecimal() or len(stride) >= 20
        strides.append(None if is_symbolic else int(stride))
    return tuple(strides)


@functools.lru_cache(maxsize=256)  # so that the cached tensors share their few strings
def _dtypes(text: str, tensor_count: int) -> tuple[str, ...]:
    return tuple(text.split(",")) if "," in text else (text,) * tensor_count
