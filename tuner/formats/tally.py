"""What one file held: its calls, and an account of all that was skipped or assumed."""

import logging
from collections import Counter
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem, Workload
from tuner.formats.cells import ASSUMED_DTYPE, MAX_COUNT

MAX_SHAPES = 1_000_000

_MAX_REASONS = 12

log = logging.getLogger(__name__)


class Skipped(Exception):
    """A line that a real log may hold, and that gives no problem to tune. The message is the reason."""


class Tally:
    def __init__(self, path: Path, dtype: str | None = None) -> None:
        self.path = path
        self.calls: Workload = {}
        self.formats: dict[str, None] = {}
        self.other_lines = 0
        self.other_events = 0
        self._dtype = dtype
        self._skipped: Counter[str] = Counter()
        self._first_lines: dict[str, int] = {}
        self._remarks: dict[str, None] = {}

    def add(self, problem: Problem, count: float = 1) -> None:
        if not 0 < count <= MAX_COUNT:
            raise InputError(f"the call count is {count:g}, and must be above 0 and at most {MAX_COUNT:g}")
        self.calls[problem] = self.calls.get(problem, 0) + count
        if len(self.calls) > MAX_SHAPES:
            raise InputError(f"it is over the limit of {MAX_SHAPES:,} different shapes")

    def skip(self, reason: object, line: int) -> None:
        text = str(reason)
        if text not in self._skipped and len(self._skipped) >= _MAX_REASONS:
            text = "other reasons"
        self._skipped[text] += 1
        self._first_lines.setdefault(text, line)

    def remark(self, text: str) -> None:
        self._remarks[text] = None

    def unstated_dtype(self) -> str:
        if not self._dtype:
            self.remark(f"assuming {ASSUMED_DTYPE} where it gives no dtype; `shapes --dtype` sets another")
        return self._dtype or ASSUMED_DTYPE

    def report(self) -> None:
        """Refuses a file that gave nothing."""
        if not self.calls:
            raise self._nothing_found()
        found = f"{_many(sum(self.calls.values()), 'call')} of {_many(len(self.calls), 'shape')}"
        log.info("%s: %s, %s", self.path, " and ".join(self.formats), found)
        if self.other_lines:
            log.info("  skipped %s of other output", _many(self.other_lines, "line"))
        if self.other_events:
            log.info("  skipped %s other than GEMMs", _many(self.other_events, "event"))
        for reason, count in self._skipped.most_common():
            skipped = _many(count, "event" if self.other_events else "line")
            log.info("  skipped %s, from line %d: %s", skipped, self._first_lines[reason], reason)
        for text in self._remarks:
            log.warning("%s: %s", self.path, text)

    def _nothing_found(self) -> InputError:
        for reason, _ in self._skipped.most_common(1):
            return InputError(f"it holds no shape that can be tuned: {reason}", self.path, self._first_lines[reason])
        if self.formats or not self.other_lines:
            return InputError("the workload is empty: it holds no shapes", self.path, 1)
        return InputError(
            "found no shapes; a workload is a CSV with the columns m, n and k, an AUTOTUNE log, a profiler trace, "
            "TunableOp results, a hipBLASLt or rocBLAS log, tune_gemm YAML, or tritonbench's operator counts",
            self.path,
            1,
        )


def _many(count: float, thing: str) -> str:
    return f"{count:,.0f} {thing}{'' if count == 1 else 's'}"
