"""Inductor's AUTOTUNE output: a heading, then strides and dtypes in newer versions, then a line for each choice."""

import functools
import re
from dataclasses import dataclass, field

from autotune_configs.configs import make_config
from autotune_configs.errors import InputError
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.formats.log_scan import LineFormat
from tuner.formats.numbers import shown, to_int
from tuner.formats.tally import Skipped, Tally
from tuner.records import Record
from tuner.results import Timing
from tuner.workloads.aten import GEMM_SIGNATURES, Tensor, aten_problem

_HEADING = re.compile(r"AUTOTUNE +([\w.]+)\(([^()]*)(\)?)")
_TIME = re.compile(r" (\d+\.\d+|inf)$")
_WRITER = re.compile(r"(?:rank|pid|default)[ =]?\d+|^\s*\d+:\s", re.IGNORECASE)
_TEMPLATE = re.compile(r"triton_(?:mm|bmm|scaled_mm)_\d+")
_LIBRARY = {"mm", "addmm", "bias_addmm", "bmm", "baddbmm", "_int_mm", "_scaled_mm"}
_MAX_ENTRY_LINES = 100_000
_MAX_WRITERS = 4096


@dataclass
class _Entry:
    line: int
    op: str
    sizes: str
    facts: dict[str, str] = field(default_factory=dict)
    choices: list[tuple[str, float, str, int]] = field(default_factory=list)  # name, ms, description and line
    slowest_ms: float = 0.0
    mixed: bool = False


class AutotuneLog(LineFormat):
    """Processes that share a log are told apart by their lines' prefix. With `records`, the times are kept too."""

    NAME = "an AUTOTUNE log"
    MARKERS = ("autotune ",)

    def __init__(self, tally: Tally, records: list[Record] | None = None) -> None:
        super().__init__(tally)
        self._records = records
        self._open: dict[str, _Entry] = {}

    def read(self, text: str, line: int) -> bool:
        if "AUTOTUNE " in text:
            return self._read_heading(text, line)
        if not self._open:
            return False
        before, found, description = text.partition(" ms ")
        if found and (time := _TIME.search(before[-24:])):
            prefix, _, name = before[: -len(time[0])].rpartition(" ")
            entry = self._open.get(_writer(prefix))
            if entry is None or not ("%" in description[:8] or description.startswith("<DIV")):
                return False
            time_ms = float(time[1])
            entry.mixed |= time_ms < entry.slowest_ms  # one entry's choices come fastest first
            entry.slowest_ms = time_ms
            if len(entry.choices) < _MAX_ENTRY_LINES:
                entry.choices.append((name, time_ms, description, line))
            return True
        for fact, start in (("strides: ", "["), ("dtypes: ", "torch.")):
            prefix, found, value = text.partition(fact)
            if found and value.startswith(start) and (entry := self._open.get(_writer(prefix))) and not entry.choices:
                entry.mixed |= entry.facts.setdefault(fact[:-2], value) != value
                return True
        return False

    def expects_more(self) -> bool:
        return bool(self._open)

    def finish(self) -> None:
        for writer in list(self._open):
            self._close(writer)

    def _read_heading(self, text: str, line: int) -> bool:
        heading = _HEADING.search(text)
        writer = _writer(text[: text.index("AUTOTUNE ")])
        if not heading and " takes " not in text:
            return False
        self._close(writer)
        if len(self._open) > _MAX_WRITERS:
            self.finish()
        if heading:
            self._open[writer] = _Entry(line, heading[1].lstrip("_"), heading[2] if heading[3] else "?")
        return True

    def _close(self, writer: str) -> None:
        if entry := self._open.pop(writer, None):
            try:
                problem = self._problem(entry)
                self.tally.add(problem)
            except Skipped as reason:
                self.tally.skip(reason, entry.line)
            except InputError as error:
                raise error.at(self.tally.path, entry.line) from None
            else:
                if self._records is not None:
                    self._records += self._timed(entry, problem)

    def _problem(self, entry: _Entry) -> GemmProblem:
        if entry.op not in GEMM_SIGNATURES:
            raise Skipped(f"{shown(entry.op)} is not an op that is tuned")
        if entry.mixed:
            raise Skipped("the lines of several processes are mixed; give each its own log")
        if "strides" not in entry.facts:
            self.tally.remark("assuming row-major operands where it gives no strides")
        only = {"int_mm": "int8", "scaled_mm": "fp8"}.get(entry.op)
        dtypes = entry.facts.get("dtypes") or only or self.tally.unstated_dtype()
        if "float32" in dtypes and any("ALLOW_TF32=True" in description for _, _, description, _ in entry.choices):
            dtypes = dtypes.replace("torch.float32", "tf32")
        broadcast = any(name == "bias_addmm" for name, *_ in entry.choices)
        return _problem(entry.op, entry.sizes, entry.facts.get("strides", ""), dtypes, broadcast)

    def _timed(self, entry: _Entry, problem: GemmProblem) -> list[Record]:
        records: dict[GemmConfig | None, Record] = {}
        for name, time_ms, description, line in entry.choices:
            try:
                config = None if name in _LIBRARY else _config(name, description)
                if not time_ms:
                    raise Skipped("a time of zero")
            except (Skipped, InputError) as reason:
                self.tally.skip(reason, line)
                continue
            if config and "matrix_instr_nonkdim" in description:
                self.tally.remark("Inductor prints the three AMD knobs, but may not have given them to the compiler")
            timing = Timing(error="failed") if time_ms == float("inf") else Timing(round(time_ms * 1000, 6))
            records.setdefault(config, Record(problem, config, timing, line=line))
        return list(records.values())


def _writer(prefix: str) -> str:
    return "".join(_WRITER.findall(prefix[:200])) if prefix.strip() else ""


@functools.lru_cache(maxsize=1 << 15)
def _problem(op: str, sizes: str, strides: str, dtypes: str, broadcast: bool) -> GemmProblem:
    if not re.fullmatch(r"[-\dx, ]*", sizes):
        raise Skipped("the sizes are symbolic or cut short")
    shapes = [tuple(to_int("a size", size) for size in shape.strip().split("x") if size) for shape in sizes.split(",")]
    steps = [
        tuple(int(step) if step.strip().isdecimal() and len(step) < 20 else None for step in group.split(","))
        for group in re.findall(r"\[([^\[\]]*)\]", strides)
    ]
    names = dtypes.split(",") if "," in dtypes else [dtypes] * len(shapes)
    if len(names) != len(shapes) or len(steps) not in (0, len(shapes)):
        raise Skipped("the strides or dtypes do not match the sizes")
    if not steps:  # an old log: only a broadcast bias has the choice bias_addmm, and fp8 takes one layout
        steps = [(0, 1) if broadcast else (), (1, 0) if op == "scaled_mm" else (), *[()] * len(shapes)]
    return aten_problem(op, [Tensor(*parts) for parts in zip(shapes, steps, names, strict=False)])


def _config(name: str, description: str) -> GemmConfig:
    if not _TEMPLATE.fullmatch(name):
        raise Skipped("a choice that is not Inductor's plain template")
    settings = {key.lower(): int(value) for key, value in re.findall(r"\b(\w+)=(\d{1,9})\b", description)}
    knobs = {knob: settings[knob] for knob in GemmConfig.__struct_fields__ if knob in settings}
    if not knobs:
        raise Skipped("a choice without its config, which older versions do not print")
    return make_config(GemmConfig, knobs)
