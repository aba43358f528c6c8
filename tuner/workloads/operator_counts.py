"""tritonbench's operator counts: `Operator: aten.NAME.default`, then `cnt: 12, ((T([8, 768], f16), ...), {})`."""

import functools
import re
from collections.abc import Sequence

from autotune_configs.problems import Problem
from tuner.families.reading import CallReader, LoggedTensor
from tuner.formats.log_scan import LineFormat
from tuner.formats.numbers import to_float, to_int
from tuner.formats.tally import Skipped, Tally
from tuner.workloads.family_readers import call_readers, call_readers_by_op

_OPERATOR = re.compile(r"\s*operator:\s*\w+\._?(\w+)", re.IGNORECASE)
_COUNT = re.compile(r"\s*cnt:\s*([^,\s]+)\s*,", re.IGNORECASE)
# Its groups are the sizes, the dtype and any strides.
_TENSOR = re.compile(r"T\(\[([^\[\]]*)\],\s*([\w.]+)(?:,\s*(?:stride=)?[(\[]([^()\[\]]*)[)\]])?")
_ARGUMENT = re.compile(r"T\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|[\w.-]+")  # a tensor, a list or a word


class OperatorCounts(LineFormat):
    """Counts the calls of the ops that some family reads. The lines are Python, but are matched as text, never run."""

    NAME = "operator counts"
    MARKERS = ("operator:", "cnt:")

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._readers = call_readers_by_op()
        self._wanted = " or ".join(reader.NOUN for reader in call_readers())
        self._op_name: str | None = None

    def read(self, text: str, line: int) -> bool:
        operator = _OPERATOR.match(text)
        if operator:
            self._op_name = operator[1].lower()
            return True
        count = _COUNT.match(text)
        if not count or self._op_name is None:
            return False
        reader = self._readers.get(self._op_name)
        if reader is None:
            raise Skipped(f"not a {self._wanted}")
        for problem in _problems(reader, self._op_name, text[count.end() :]):
            reader.note_assumptions(problem, self.tally)
            self.tally.add(problem, to_float("cnt", count[1]))
        return True


@functools.lru_cache(maxsize=1 << 12)
def _problems(reader: CallReader, op_name: str, arguments: str) -> Sequence[Problem]:
    if not arguments.rstrip().endswith("})"):
        raise Skipped("it is cut short")
    found = _TENSOR.findall(arguments)
    tensors = tuple(LoggedTensor(_numbers(sizes), _numbers(strides), dtype) for sizes, dtype, strides in found)
    return reader.problems(op_name, tensors, _ARGUMENT.findall(arguments))


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(to_int("a size", number.strip()) for number in text.split(",") if number.strip())
