"""Entries taken out of and put into a list display, leaving every other byte of the file as it was."""

import ast
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tuner.pytorch_tree.sources import Source

_WIDTH = 88  # PyTorch's formatter
_INDENT = "    "
_REST_OF_LINE = r"[ \t]*(?:#[^\r\n]*)?(?:\r?\n)?"
_AFTER_BRACKET = re.compile(_REST_OF_LINE)
_AFTER_ELEMENT = re.compile(r"(?:(?:[\s)]|#[^\r\n]*\n)*,)?" + _REST_OF_LINE)


@dataclass(frozen=True)
class NewEntry:
    """`callee(arguments)`, or without a callee the one argument alone."""

    callee: str
    arguments: list[str]
    comment: str = ""
    before: ast.expr | None = None  # the element that follows it; None for the list's end

    def lines(self, indent: str) -> list[str]:
        joined, comment = ", ".join(self.arguments), self.comment and f"  {self.comment}"
        whole = f"{indent}{self.callee}({joined})," if self.callee else f"{indent}{joined},"
        if len(whole) <= _WIDTH or not self.callee:
            return [whole + comment]
        inner = [indent + _INDENT + joined]
        if len(inner[0]) > _WIDTH:
            inner = [f"{indent}{_INDENT}{argument}," for argument in self.arguments]
        return [f"{indent}{self.callee}(", *inner, f"{indent}),{comment}"]


def splice(
    source: Source, display: ast.List, removed: Collection[ast.expr], added: Sequence[NewEntry] = (), guard: str = ""
) -> str:
    """The file's new text. With a `guard`, the added entries count only where that condition holds."""
    newline = "\r\n" if source.lines[0].endswith("\r\n") else "\n"
    head, chunks, tail = _one_to_a_line(source, display, newline)
    indent = _indentation(chunks[0].splitlines()[-1])
    parts = [head]
    for element, chunk in zip([*display.elts, None], [*chunks, ""], strict=True):
        lines = [line for entry in added if not guard and entry.before is element for line in entry.lines(indent)]
        if guard and element is None:
            lines = _guarded(added, guard, indent)
        parts += [line + newline for line in lines]
        if element not in removed:
            parts.append(chunk)
    start, end = source.span(display)
    return source.text[:start] + "".join(parts) + tail + source.text[end:]


def _guarded(entries: Sequence[NewEntry], guard: str, indent: str) -> list[str]:
    inner = indent + _INDENT
    listed = [line for entry in entries for line in entry.lines(inner + _INDENT)]
    return [f"{indent}*(", f"{inner}[", *listed, f"{inner}]", f"{inner}if {guard}", f"{inner}else []", f"{indent}),"]


def _one_to_a_line(source: Source, display: ast.List, newline: str) -> tuple[str, list[str], str]:
    """The opening line, whole lines for each element with its comments, and what closes the list."""
    text, (start, end) = source.text, source.span(display)
    cuts = [_end_of(_AFTER_BRACKET, text, start + 1, end - 1)]
    cuts += [_end_of(_AFTER_ELEMENT, text, source.span(element)[1], end - 1) for element in display.elts]
    head, chunks, tail = text[start : cuts[0]], [text[a:b] for a, b in pairwise(cuts)], text[cuts[-1] : end]
    last_end = source.span(display.elts[-1])[1]
    if "," not in text[last_end : cuts[-1]].partition("#")[0]:
        chunks[-1] = text[cuts[-2] : last_end] + "," + text[last_end : cuts[-1]]
    outer = _indentation(source.lines[display.lineno - 1])
    if all(part.endswith("\n") for part in (head, *chunks)):
        return head, chunks, tail
    return (
        head.rstrip() + newline,
        [outer + _INDENT + chunk.strip() + newline for chunk in chunks],
        outer + tail.lstrip(),
    )


def _end_of(pattern: re.Pattern[str], text: str, start: int, limit: int) -> int:
    found = pattern.match(text, start, limit)
    return found.end() if found else start


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
