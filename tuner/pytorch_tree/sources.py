"""The files of a PyTorch tree that hold config lists."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.files import read_text

_FILES = (
    "heuristics/template/triton.py",  # from torch 2.14
    "heuristics/triton_codegen/pointwise.py",
    "heuristics/triton_codegen/reduction.py",
    "template_heuristics/triton.py",
    "template_heuristics.py",  # 2.8
    "runtime/triton_heuristics.py",
    "triton_heuristics.py",  # before 2.4
    "runtime/hints.py",
)
_MAX_BYTES = 8 << 20
_COMMENT = re.compile(r"""(?:[^#'"]|"[^"]*"|'[^']*')*(#.*)""")


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    text: str  # with the file's own line ends

    @cached_property
    def module(self) -> ast.Module:
        try:
            return ast.parse(self.text.encode(errors="surrogateescape"))
        except SyntaxError as error:
            raise InputError(f"not Python that can be parsed: {error.msg}", self.path, error.lineno) from None
        except (ValueError, RecursionError, MemoryError):
            raise InputError("not Python that can be parsed", self.path) from None

    @cached_property
    def lines(self) -> list[str]:
        return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", self.text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]

    def span(self, node: ast.expr) -> tuple[int, int]:
        """Where the node lies in `text`."""
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def _offset(self, line: int, byte: int) -> int:
        before = self.lines[line - 1].encode(errors="surrogateescape")[:byte]
        return self._line_starts[line - 1] + len(before.decode(errors="surrogateescape"))

    def comment_on(self, line: int) -> str:
        found = _COMMENT.match(self.lines[line - 1])
        return found[1].strip() if found else ""

    def comments_above(self, line: int) -> str:
        above = []
        while line > 1 and self.lines[line - 2].lstrip().startswith("#"):
            line -= 1
            above.append(self.comment_on(line))
        return " ".join(reversed(above))

    def definition(self, name: str) -> ast.ClassDef | ast.FunctionDef | None:
        return self._definitions.get(name)

    @cached_property
    def _definitions(self) -> dict[str, ast.ClassDef | ast.FunctionDef]:
        return {node.name: node for node in self.module.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}


@dataclass(frozen=True, eq=False)
class Sources:
    root: Path
    package: Path  # the `torch` folder
    files: tuple[Source, ...]

    def __iter__(self) -> Iterator[Source]:
        return iter(self.files)

    def definition(self, name: str) -> tuple[Source, ast.ClassDef | ast.FunctionDef] | None:
        """A class or function at the top of any of the files."""
        return next(((file, node) for file in self if name in file.text and (node := file.definition(name))), None)

    def with_text(self, source: Source, text: str) -> "Sources":
        return replace(self, files=tuple(Source(file.path, text) if file is source else file for file in self))

    @property
    def label(self) -> str:
        """A checkout keeps its version in `version.txt`, and an installed package in `version.py`."""
        places = (
            (self.package.parent / "version.txt", r"^(\d[\w.]*)"),
            (self.package / "version.py", r"= ['\"](\d[\w.]*)"),
        )
        for path, pattern in places:
            if path.is_file() and (found := re.search(pattern, read_text(path, _MAX_BYTES))):
                return f"torch {found[1]}"
        return "torch of unknown version"


def read_sources(root: Path) -> Sources:
    """`root` is a checkout, a site-packages folder, or the `torch` package itself."""
    if not root.is_dir():
        raise InputError("no such folder", root)
    package = next((folder for folder in (root / "torch", root) if (folder / "_inductor").is_dir()), None)
    if package is None:
        raise InputError("not a PyTorch tree: it has neither torch/_inductor nor _inductor", root)
    paths = [path for name in _FILES if (path := package / "_inductor" / name).is_file()]
    for path in paths:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"it is over the limit of {_MAX_BYTES >> 20} MB", path)
    return Sources(root, package, tuple(Source(p, p.read_bytes().decode(errors="surrogateescape")) for p in paths))
