"""How a family declares one of the config lists that are hard-coded in Inductor's source."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from roofline.gpus import Gpu
from tuner.families.source_lists.files import InductorSource, SourceFile

KNOWN_RELEASES = "torch 2.11 to 2.16"


@dataclass(frozen=True)
class Fragment:
    """One piece of the code that builds a list: a `[...]` literal, or the one entry of an `append` or comprehension."""

    file: SourceFile
    node: ast.expr
    statement: ast.stmt  # that holds the node
    conditions: tuple[str, ...] = ()  # the tests around it whose outcome is known only when Inductor runs

    @property
    def is_literal(self) -> bool:
        return isinstance(self.node, ast.List)

    @property
    def comprehension(self) -> ast.ListComp | None:
        """The comprehension whose entry this is. An entry that was written out keeps its place in the file."""
        for node in ast.walk(self.statement):
            if isinstance(node, ast.ListComp) and self.file.span(node.elt) == self.file.span(self.node):
                return node
        return None

    @property
    def elements(self) -> list[ast.expr]:
        """Its entries, without nested lists, which are fragments of their own."""
        if not isinstance(self.node, ast.List):
            return [self.node]
        return [element for element in self.node.elts if not is_nested_list(element)]


class EntryCode(NamedTuple):
    """The code of a new entry: `callee(arguments)`, or without a callee the one argument alone."""

    callee: str
    arguments: list[str]


class Extension(NamedTuple):
    """Says that a list holds only what some kernels get on top of another list."""

    base: "SourceList"
    test: str  # Python that is true for those kernels, where the list is built


class LiteralSite(NamedTuple):
    """Where a new statement, `variable += [...]`, can add to a list."""

    source: InductorSource  # with any edits that make room for it
    file: SourceFile
    after: ast.stmt
    variable: str
    stands_apart: bool = False  # by a blank line
    max_autotune_test: str = ""  # Python that is true there under max-autotune alone


@dataclass(frozen=True)
class SourceList(ABC):
    """One flat list of configs, as one vendor's build of PyTorch has it under max-autotune.

    A family must say how to find the list, and how to read and write an entry. The rest has defaults.
    """

    vendor: str  # `cuda` or `rocm`
    op: str  # whose stock file holds it. Other ops share it if their `Rules.stock_list_of` names this one

    FILES: ClassVar[tuple[str, ...]]  # under torch/_inductor, in any release; those that a tree lacks are skipped

    @abstractmethod
    def find(self, source: InductorSource) -> list[Fragment]:
        """Find the pieces of code that build the list, in order. None are found in a tree of an unknown layout."""

    @abstractmethod
    def is_config_call(self, node: ast.AST) -> bool:
        """Whether the node is a call that makes one of this family's configs."""

    @abstractmethod
    def read(self, node: ast.expr, file: SourceFile, source: InductorSource) -> Config:
        """Read an entry. Raise InputError with the reason if it is not made of constants."""

    @abstractmethod
    def write(self, config: Any, into: Fragment, source: InductorSource) -> EntryCode:
        """Give the code of a new entry. Raise InputError if this tree has no way to say it."""

    # Reading

    @property
    def name_in_source(self) -> str:
        """The list's name in Inductor, if it has one. Imported sets cite it."""
        return ""

    def outcome_of(self, test: str) -> bool | None:
        """Whether a test in Inductor's code holds for this list's kernels, or None if that is unknown.

        Tests of the vendor, and `and`, `or` and `not`, are decided before this is asked.
        """
        return None

    def substitute(self, node: ast.expr, source: InductorSource) -> ast.expr | None:
        """Another expression to read in place of an argument that is no plain number, if one is known."""
        return None

    def claims(self, call: ast.Call, scope: str) -> bool:
        """Whether a tagged call outside every known list belongs to this op.

        `scope` joins the names of the classes, functions and variables around the call, in lower case.
        """
        return False

    # Writing

    @property
    def is_sorted(self) -> bool:
        """Whether a new entry goes in at its sorted place. Otherwise it goes last."""
        return True

    def can_grow(self, fragment: Fragment) -> bool:
        """Whether new entries may go into this fragment."""
        return fragment.is_literal

    def writable(self, config: Any) -> Config:
        """The config without the knobs that this list has no way to say."""
        return config

    @property
    def in_plain_compile(self) -> "SourceList | None":
        """The same list as plain compile builds it. None if only max-autotune reads the list."""
        return None

    def site_for_literal(self, source: InductorSource) -> LiteralSite | None:
        """Where to start a new literal, if every present one also feeds another list."""
        return None

    def caveats(self, added: Sequence[Any], source: InductorSource) -> Iterable[str]:
        """Warn of what Inductor will still do to these new configs."""
        return ()

    # What an entry really compiles to

    def as_entry(self, config: Any, source: InductorSource) -> Config:
        """The entry to write for a set's config: one that asks for nothing that this tree would drop or rewrite."""
        return self.writable(config)

    def as_compiled(self, config: Any, source: InductorSource, node: ast.expr | None = None) -> Config:
        """What this tree makes of an entry on every shape. `node` is its code, unless it is yet to be written."""
        return config

    def with_forwarded_knobs(self, fitted: Any, compiled: Any, gpu: Gpu) -> Config | None:
        """Give an entry that was fitted to a shape the knobs that it had `as_compiled`. None if it is then dropped."""
        return fitted

    # For an op that has several lists

    @property
    def suffix(self) -> str:
        """What tells this list from the op's others, in messages and in the names of imported sets."""
        return ""

    @property
    def when(self) -> Condition:
        """The shapes that Inductor uses the list for."""
        return {}

    @property
    def extension(self) -> Extension | None:
        return None

    def takes_set(self, when: Condition) -> bool:
        """Whether a set with this `when` goes into this list."""
        return True

    def takes_config(self, config: Any) -> bool:
        return not config.template()

    # The same for every family

    @property
    def name(self) -> str:
        return self.op + self.suffix

    @property
    def vendor_name(self) -> str:
        return "ROCm" if self.vendor == "rocm" else "CUDA"

    @property
    def of_other_vendor(self) -> "SourceList":
        return replace(self, vendor="cuda" if self.vendor == "rocm" else "rocm")

    def unknown_layout(self, source: InductorSource) -> InputError:
        cause = f"unknown layout: {self} is not as {KNOWN_RELEASES} write it; nothing changed"
        return InputError(cause, source.root)

    def __str__(self) -> str:
        return f"the {self.vendor_name} {self.name} list"


def is_nested_list(element: ast.expr) -> bool:
    """Whether an element unpacks another list, as in `*([...] if test else [])`."""
    return isinstance(element, ast.Starred) and any(isinstance(node, ast.List) for node in ast.walk(element))
