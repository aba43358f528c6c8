"""tritonbench's operator counts: `Operator: aten.mm.default`, then `cnt: 12, ((T([8, 768], f16), ...), {})`."""

import functools
import re

from tuner.families.gemm.types import GemmProblem
from tuner.formats.log_scan import LineFormat
from tuner.formats.numbers import to_float, to_int
from tuner.formats.tally import Skipped, Tally
from tuner.workloads.aten import GEMM_SIGNATURES, Tensor, aten_problem

_OPERATOR = re.compile(r"\s*operator:\s*\w+\._?(\w+)", re.IGNORECASE)
_COUNT = re.compile(r"\s*cnt:\s*([^,\s]+)\s*,", re.IGNORECASE)
_TENSOR = re.compile(r"T\(\[([^\[\]]*)\],\s*([\w.]+)(?:,\s*(?:stride=)?[(\[]([^()\[\]]*)[)\]])?")


class OperatorCounts(LineFormat):
    """The lines are Python expressions, and are matched as text, never evaluated."""

    NAME = "operator counts"
    MARKERS = ("operator:", "cnt:")

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._op: str | None = None

    def read(self, text: str, line: int) -> bool:
        if operator := _OPERATOR.match(text):
            self._op = operator[1].lower()
            return True
        count = _COUNT.match(text)
        if not count or self._op is None:
            return False
        if self._op not in GEMM_SIGNATURES:
            raise Skipped("not a GEMM")
        self.tally.add(_problem(self._op, text[count.end() :]), to_float("cnt", count[1]))
        return True


@functools.lru_cache(maxsize=1 << 12)
def _problem(op: str, arguments: str) -> GemmProblem:
    if not arguments.rstrip().endswith("})"):
        raise Skipped("it is cut short")
    found = _TENSOR.findall(arguments)
    return aten_problem(op, [Tensor(_numbers(sizes), _numbers(strides), dtype) for sizes, dtype, strides in found])


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(to_int("a size", number.strip()) for number in text.split(",") if number.strip())
