"""Finds each graph's code in a log, and counts the problems in its calls."""

import re
from collections.abc import Sequence

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from tuner.families.reading import LoggedTemplate
from tuner.formats.log_scan import LineFormat
from tuner.formats.numbers import shown
from tuner.formats.tally import Skipped, Tally
from tuner.workloads.family_readers import call_readers, call_readers_by_op
from tuner.workloads.output_code.calls import LibraryCall, Wrapper
from tuner.workloads.output_code.module_text import ModuleText

_PREFIX_END = re.compile(r"__output_code(?:\]|: \[\w+\]) ?")  # the second is from before torch 2.3
_PROCESS = re.compile(r"(?:rank|pid|default)[ =]?\d+|^\s*\d+:\s|(?<=\d) \d+ (?=\S+:\d+\])", re.IGNORECASE)
_UNPREFIXED = "the lines without a prefix"
# What opens a file of generated code, or an excerpt of one.
_FIRST_LINE = re.compile(
    r"# AOT ID: |\s*(def (call|partition_\d+)\(|assert_size_stride|extern_kernels\.)"
    r"|\s*\w+ = (async_compile\.|empty_strided|extern_kernels\.)"
)
_BOUNDARY = ("Output code", "# AOT ID: ", "    compiled_module_main(")
_MAX_PROCESSES = 4096


class OutputCodeLog(LineFormat):
    """Processes that share a log are told apart by the rank and pid in each line's prefix."""

    NAME = "Inductor's output code"
    MARKERS = ("__output_code", "async_compile", "extern_kernels.", "assert_size_stride", "empty_strided")
    SIGNATURE = "__output_code"

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._readers = call_readers_by_op()
        self._aliases = {alias: op for reader in call_readers() for alias, op in reader.LIBRARY_ALIASES.items()}
        self._open: dict[str, ModuleText] = {}  # by process

    def read(self, text: str, line: int) -> bool:
        prefix_end = _PREFIX_END.search(text)
        if prefix_end:
            prefix = text[: prefix_end.start()]
            process, code = "".join(_PROCESS.findall(prefix[-200:])), text[prefix_end.end() :]
        elif _UNPREFIXED in self._open or _FIRST_LINE.match(text):
            process, code = _UNPREFIXED, text
        else:
            return False
        self._read_code(process, code.rstrip(), line)
        return True

    def expects_more(self) -> bool:
        return _UNPREFIXED in self._open

    def finish(self) -> None:
        for process in list(self._open):
            self._close(process)

    def _read_code(self, process: str, code: str, line: int) -> None:
        if code.startswith(_BOUNDARY) or (process in self._open and self._open[process].is_ended_by(code)):
            self._close(process)
        if code.startswith(_BOUNDARY[-1]):  # a module's last line
            return
        if process not in self._open:
            if len(self._open) > _MAX_PROCESSES:
                self.finish()
            self._open[process] = ModuleText()
        self._open[process].add(code, line)

    def _close(self, process: str) -> None:
        """Count a module's calls. That waits for its end, where its benchmark gives the inputs' dtypes and sizes."""
        text = self._open.pop(process, None)
        if text is None:
            return
        wrapper = Wrapper(text, {*self._readers, *self._aliases})
        for line, statement in wrapper.calls:
            try:
                call = wrapper.described(statement)
                for problem in self._of_library(call) if isinstance(call, LibraryCall) else [self._of_template(call)]:
                    self.tally.add(problem)
            except Skipped as reason:
                self.tally.skip(reason, line)
            except InputError as error:
                raise error.at(self.tally.path, line) from None
            else:
                if wrapper.has_symbolic_sizes:
                    self.tally.warn("symbolic sizes are taken at the values in the code's own benchmark")

    def _of_library(self, call: LibraryCall) -> Sequence[Problem]:
        name = self._aliases.get(call.op_name, call.op_name)
        reader = self._readers[name]
        # An input's dtype is stated only in the benchmark, which an excerpt lacks.
        stated = [reader.IMPLIED_DTYPES.get(name), *(tensor.dtype for tensor in call.tensors), call.output_dtype]
        usual = next(filter(None, stated), None) or self.tally.unstated_dtype()
        tensors = tuple(tensor._replace(dtype=tensor.dtype or usual) for tensor in call.tensors)
        problems = reader.problems(name, tensors, call.arguments)
        for problem in problems:
            reader.note_assumptions(problem, self.tally)
        return problems

    def _of_template(self, template: LoggedTemplate) -> Problem:
        for reader in call_readers():
            if problem := reader.stated_problem(template):
                reader.note_assumptions(problem, self.tally)
                return problem
        raise Skipped(f"{shown(re.sub(r'_[0-9]+$', '', template.name))} is not a template that is tuned")
