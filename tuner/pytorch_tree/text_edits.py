"""Take elements out of a list literal and put new ones in, leaving every other byte of the file as it was."""

import ast
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tuner.families.source_lists.base import EntryCode
from tuner.families.source_lists.files import SourceFile

_WIDTH = 88  # of PyTorch's formatter
_INDENT = "    "
_REST_OF_LINE = r"[ \t]*(?:#[^\r\n]*)?(?:\r?\n)?"  # blanks, a comment and the line's end, each if it is there
_AFTER_BRACKET = re.compile(_REST_OF_LINE)
# An element's comma may come after closing parentheses and comments.
_AFTER_ELEMENT = re.compile(r"(?:(?:[\s)]|#[^\r\n]*\n)*,)?" + _REST_OF_LINE)


@dataclass(frozen=True)
class NewEntry:
    code: EntryCode
    comment: str = ""
    before: ast.expr | None = None  # the element that follows it; None for the list's end

    def lines(self, indent: str) -> list[str]:
        """Lay the entry out as PyTorch's formatter would."""
        callee, arguments = self.code
        joined = ", ".join(arguments)
        comment = f"  {self.comment}" if self.comment else ""
        if not callee:
            return [f"{indent}{joined},{comment}"]
        one_line = f"{indent}{callee}({joined}),"
        if len(one_line) <= _WIDTH:
            return [one_line + comment]
        argument_lines = [indent + _INDENT + joined]
        if len(argument_lines[0]) > _WIDTH:
            argument_lines = [f"{indent}{_INDENT}{argument}," for argument in arguments]
        return [f"{indent}{callee}(", *argument_lines, f"{indent}),{comment}"]


def splice(
    file: SourceFile,
    literal: ast.List,
    removed: Collection[ast.expr] = (),
    added: Sequence[NewEntry] = (),
    guard: str = "",
) -> str:
    """Give the file's text with one list edited. With a `guard`, the new entries go last, under that test."""
    newline = "\r\n" if file.lines[0].endswith("\r\n") else "\n"
    opening, element_texts, closing = _split_into_lines(file, literal, newline)
    indent = _indentation(element_texts[0].splitlines()[-1])

    def new_text_before(element: ast.expr | None) -> str:
        lines = []
        if not guard:
            for entry in added:
                if entry.before is element:
                    lines += entry.lines(indent)
        elif element is None:
            lines = _guarded_lines(added, guard, indent)
        return "".join(line + newline for line in lines)

    pieces = [opening]
    for element, text in zip(literal.elts, element_texts, strict=True):
        pieces.append(new_text_before(element))
        if element not in removed:
            pieces.append(text)
    pieces += [new_text_before(None), closing]
    start, end = file.span(literal)
    return file.text[:start] + "".join(pieces) + file.text[end:]


def plus_literal(file: SourceFile, assignment: ast.stmt, entry: NewEntry) -> str:
    """Give the file's text with a list of one entry added to an assignment's value."""
    assert isinstance(assignment, ast.Assign | ast.AnnAssign) and assignment.value
    newline = "\r\n" if file.lines[0].endswith("\r\n") else "\n"
    indent, end = _indentation(file.lines[assignment.lineno - 1]), file.span(assignment.value)[1]
    added = newline.join([" + [", *entry.lines(indent + _INDENT), f"{indent}]"])
    return file.text[:end] + added + file.text[end:]


def _guarded_lines(entries: Sequence[NewEntry], guard: str, indent: str) -> list[str]:
    """Lay out `*([entries] if guard else [])`."""
    inner = indent + _INDENT
    lines = [f"{indent}*(", f"{inner}["]
    for entry in entries:
        lines += entry.lines(inner + _INDENT)
    return [*lines, f"{inner}]", f"{inner}if {guard}", f"{inner}else []", f"{indent}),"]


def _split_into_lines(file: SourceFile, literal: ast.List, newline: str) -> tuple[str, list[str], str]:
    """Split a list into its opening line, whole lines for each element with its comments, and what closes it.

    If elements share a line, the list is laid out anew with one on each.
    """
    text = file.text
    start, end = file.span(literal)
    cuts = [_end_of_match(_AFTER_BRACKET, text, start + 1, end - 1)]
    for element in literal.elts:
        element_end = file.span(element)[1]
        cuts.append(_end_of_match(_AFTER_ELEMENT, text, element_end, end - 1))
    opening, closing = text[start : cuts[0]], text[cuts[-1] : end]
    element_texts = [text[first:last] for first, last in pairwise(cuts)]

    last_end = file.span(literal.elts[-1])[1]
    after_last = text[last_end : cuts[-1]]
    has_trailing_comma = "," in after_last.partition("#")[0]
    if not has_trailing_comma:
        element_texts[-1] = text[cuts[-2] : last_end] + "," + after_last

    if all(piece.endswith("\n") for piece in (opening, *element_texts)):
        return opening, element_texts, closing
    outer = _indentation(file.lines[literal.lineno - 1])
    one_to_a_line = [outer + _INDENT + piece.strip() + newline for piece in element_texts]
    return opening.rstrip() + newline, one_to_a_line, outer + closing.lstrip()


def _end_of_match(pattern: re.Pattern[str], text: str, start: int, limit: int) -> int:
    found = pattern.match(text, start, limit)
    return found.end() if found else start


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
