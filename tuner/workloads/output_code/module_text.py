"""Keeps those lines of a generated module that say something about its buffers, its library calls and its templates."""

import re
from dataclasses import dataclass, field

from tuner.formats.tally import Skipped

_ASSIGNED_KERNEL = re.compile(r"(\w+) = async_compile\.triton\(")
_SIGNATURE = re.compile(r"'signature': \{(.*?)\}")
_DEFINITION = re.compile(r"def (\w+)\((.*)\):")
_CONSTANT = re.compile(r"    (\w+)(?: ?: tl.constexpr)? += (.+)")
_STATEMENT = re.compile(
    r"\w+ = |assert_(size_stride|tensor_metadata)|extern_kernels\.|(torch\.ops\.)?aten\.|\w+\.run\("
)
_ENTRY_POINTS = ("def call(", "    def call(")


@dataclass
class KernelText:
    name: str = ""  # as the wrapper calls it
    is_template: bool = False
    parameters: list[str] | None = None  # None until its `def`
    types: list[str] = field(default_factory=list)  # Triton's, in the order of the parameters
    constants: dict[str, str] = field(default_factory=dict)  # the first formula that its body gives each name


class ModuleText:
    def __init__(self) -> None:
        self.statements: list[tuple[int, str]] = []  # each after its line number
        self.templates: dict[str, KernelText] = {}
        self._kernel: KernelText | None = None
        self._has_entry_point = False
        self._in_docstring = False  # it may hold code that launches each kernel once more, to autotune it

    def is_ended_by(self, code: str) -> bool:
        """Whether a line must be another module's. Excerpts may follow each other with nothing between them."""
        comes_first = code.startswith((*_ENTRY_POINTS, "def partition_0(")) or _ASSIGNED_KERNEL.match(code)
        return self._has_entry_point and bool(comes_first)

    def add(self, code: str, line: int) -> None:
        if code.startswith("Compile-time auto-tuning block") or (self._in_docstring and code == '"""'):
            self._in_docstring = not self._in_docstring
        if self._in_docstring or not code or self._add_to_kernel(code):
            return
        if code.startswith(_ENTRY_POINTS):
            self._has_entry_point = True
        elif code.startswith(("void inductor_entry_impl(", "void AOTInductorModel::run_impl(")):
            raise Skipped("a C++ wrapper, whose calls are not read")
        elif _STATEMENT.match(statement := code.lstrip()):
            self.statements.append((line, statement))

    def _add_to_kernel(self, code: str) -> bool:
        """Whether the line is part of a Triton kernel, whose body ends at the first line that is not indented."""
        if self._kernel and self._kernel.parameters is not None:
            if code.startswith((" ", "#")):
                if self._kernel.is_template and (constant := _CONSTANT.fullmatch(code)):
                    self._kernel.constants.setdefault(constant[1], constant[2])
                return True
            self._kernel = None
        if assigned := _ASSIGNED_KERNEL.match(code):
            self._kernel = KernelText(assigned[1])
        elif code.startswith(("@triton", "@template(")):
            self._kernel = self._kernel or KernelText()
            self._kernel.is_template |= "template(" in code
        elif code.startswith(("'''", *_ENTRY_POINTS)):  # its source was cut short
            self._kernel = None
        if self._kernel:
            self._add_to_heading(self._kernel, code)
        return self._kernel is not None

    def _add_to_heading(self, kernel: KernelText, code: str) -> None:
        if signature := _SIGNATURE.search(code):
            kernel.types = re.findall(r": '\*?(\w+)'", signature[1])
        # A function before the signature is a helper.
        if kernel.types and (definition := _DEFINITION.match(code)):
            kernel.parameters = [parameter.partition(":")[0].strip() for parameter in definition[2].split(",")]
            kernel.name = kernel.name or definition[1]
            if kernel.is_template:
                self.templates[kernel.name] = kernel
