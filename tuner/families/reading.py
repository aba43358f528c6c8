"""What a family may declare so that its problems are read from profiler traces, logs and other tools' shape lists.

`tuner.workloads` scans the files, and hands each call or entry to the family that reads it. A reader raises `Skipped`
for what a real program may do but nobody can tune, and `InputError` for what no program could have done.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.names import canonical_dtype
from autotune_configs.problems import Problem
from tuner.formats.log_scan import LineFormat
from tuner.formats.numbers import shown
from tuner.formats.tally import Skipped, Tally

CountedProblem = tuple[Problem, float]  # a problem and its call count

NO_STRIDES = "assuming row-major operands where it gives no strides"

_EIGHT_BIT_FLOAT = re.compile(r"(torch\.|c10::)?(float8_?e[45]|f8|bf8)")
_NARROW_FLOAT = re.compile(r"(?:torch\.|c10::)?(?:float|mxfp|nvfp|fp|b?f)([46])(?!\d)")
_WHOLE_SETTING = re.compile(r"\b(\w+)=(\d{1,9})\b")


class LoggedTensor(NamedTuple):
    """A tensor as a trace or a log describes it."""

    sizes: tuple[int, ...]
    strides: tuple[int | None, ...] = ()  # empty when not recorded; None for a symbolic one
    dtype: str = ""  # as the file spells it; `logged_dtype` gives our name

    @classmethod
    def of(cls, tensor: Any) -> "LoggedTensor":
        """A torch tensor, as a log would describe it."""
        return cls(tuple(tensor.shape), tuple(tensor.stride()), str(tensor.dtype))


LoggedTensors = tuple[LoggedTensor, ...]


@dataclass(frozen=True)
class LoggedTemplate:
    """One launch of a Triton template in Inductor's output code."""

    UNKNOWN_SIZES: ClassVar = "symbolic sizes, whose values the file does not give"

    name: str
    buffers: Mapping[str, LoggedTensor]  # by parameter, in order; whole buffers, with no sizes where those are unknown
    constants: Mapping[str, int | None]  # what its body assigns, such as `M = 512`; None for what is no known number


class AutotuneChoice(Struct):
    """One line of an AUTOTUNE log, such as `triton_mm_3 0.0102 ms 100.0% BLOCK_K=32, BLOCK_M=64, ...`."""

    name: str
    time_ms: float
    description: str  # all that follows the time
    line: int

    def settings(self) -> dict[str, int]:
        """The whole-number settings of the description, with their names in lower case."""
        return {name.lower(): int(value) for name, value in _WHOLE_SETTING.findall(self.description)}


class CallReader(ABC):
    """Reads the calls in traces, AUTOTUNE logs, output code and operator counts. Only `problem` must be written."""

    NOUN: ClassVar[str]  # one call, for messages such as "not a GEMM"
    OP_NAMES: ClassVar[Collection[str]]  # as the files name them, without `aten::` or a leading underscore
    IMPLIED_DTYPES: ClassVar[Mapping[str, str]] = {}  # by op name, for an AUTOTUNE log that gives no dtypes
    LIBRARY_ALIASES: ClassVar[Mapping[str, str]] = {}  # one of OP_NAMES, by another name in `extern_kernels`
    ASSUMPTION: ClassVar[str] = ""  # what an AUTOTUNE log does not say of its problems
    TEMPLATE_WARNING: ClassVar[str] = ""  # what the user must know of a problem from `template_problem`

    @abstractmethod
    def problem(self, op_name: str, tensors: LoggedTensors) -> Problem:
        """The problem in a call of one of `OP_NAMES`. The answer is cached, so it may depend on nothing else."""

    def problems(self, op_name: str, tensors: LoggedTensors, arguments: Sequence[str]) -> Sequence[Problem]:
        """For an op whose other arguments matter, or that does the work of several kernels. It is cached too.

        `arguments` has the text of each in turn, such as `[2, 2]` or `stride=(2, 2)`. That of a tensor means nothing.
        """
        return [self.problem(op_name, tensors)]

    def without_strides(self, problem: Any, tally: Tally) -> Problem:
        """The problem of a call whose strides were not recorded. `tally` is told what is assumed."""
        tally.warn(NO_STRIDES)
        return problem

    def note_assumptions(self, problem: Any, tally: Tally) -> None:
        """Tell `tally` what a trace, output code or operator counts leave open about a problem that was read."""
        return

    def is_gpu_kernel(self, name: str) -> bool:
        """Whether a kernel in a trace's GPU events does the work of one call, for counting those inside graphs."""
        return False

    def reads_template(self, kernel_name: str) -> bool:
        """Whether a compiled trace's kernel, such as `triton_tem_fused_mm_relu_1`, is one of this family's."""
        return False

    def template_problem(self, kernel_name: str, buffers: LoggedTensors) -> Problem:
        """The problem of a kernel that `reads_template` took. It is cached, as `problem` is."""
        raise NotImplementedError

    def stated_problem(self, template: LoggedTemplate) -> Problem | None:
        """The problem of a template in output code, or None if it is not one of this family's."""
        return None

    def autotuned_problem(self, op_name: str, tensors: LoggedTensors, choices: Sequence[AutotuneChoice]) -> Problem:
        """The problem of an AUTOTUNE log's entry, whose choices may tell more than its tensors do."""
        return self.problem(op_name, tensors)

    def assumption(self, problem: Problem) -> str:
        """What an AUTOTUNE log does not say of this problem."""
        return self.ASSUMPTION

    def choice_config(self, problem: Problem, choice: AutotuneChoice, tally: Tally) -> Config | None:
        """The config that a choice timed, or None for the vendor library. With it, the log serves as a recording."""
        raise Skipped(f"the choices of {problem.op} are not read")


class EntryReader(ABC):
    """Reads shapes that another tool lists as named values, in YAML or CSV. Names and values come in lower case."""

    COLUMNS: ClassVar[Collection[str]]  # a CSV with any of these follows the other tool's conventions, not ours
    COLUMN_ALIASES: ClassVar[Mapping[str, str]] = {}  # by other titles, whose words are joined with underscores

    def takes_table(self, names: Collection[str], file_name: str) -> bool:
        """Whether a CSV with these columns is this reader's."""
        return any(name in self.COLUMNS for name in names)

    @abstractmethod
    def read(
        self, values: Mapping[str, str], tally: Tally, read_ours: Callable[[Mapping[str, str]], CountedProblem]
    ) -> CountedProblem | None:
        """Read one entry, or give None if it is not this reader's. `read_ours` reads values named as our columns.

        It names the values that it does not read to `tally`, as `read_ours` does with those that it is given.
        """


@dataclass(frozen=True, kw_only=True)
class Readers:
    """Where a family's problems can be read from, besides our own CSV."""

    calls: CallReader | None = None
    entries: EntryReader | None = None
    logs: tuple[type[LineFormat], ...] = ()  # formats that hold only this family's problems
    format_names: tuple[str, ...] = ()  # of `logs` and `entries`, for the message that lists what can be read


def logged_dtype(text: str) -> str:
    """Our name for a dtype as PyTorch or a vendor library logs it. Every 8-bit float is `fp8`."""
    name = text.strip().lower().replace("signed char", "int8")
    name = name.removesuffix("_r")  # ROCm's mark of a real type
    if _EIGHT_BIT_FLOAT.match(name):
        return "fp8"
    narrow = _NARROW_FLOAT.match(name)
    if narrow:
        raise Skipped(f"fp{narrow[1]} with block scaling is not tuned")
    try:
        return canonical_dtype(name)
    except InputError:
        raise Skipped(f"the dtype {shown(text)} is not tuned") from None
