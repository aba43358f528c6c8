"""Markdown in which a user's text stays text, on GitHub and in any CommonMark reader."""

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word, as in `sm_90`, is already plain, and reads better in a terminal without a backslash.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$&#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])(?=\s|$|[-=]+$)")
_SPAN_ESCAPE_OR_PIPE = re.compile(r"(`+).+?(?<!`)\1(?!`)|\\.|\|")
_NO_MENTION = "@&#8288;"  # with a word joiner, so that a PR comment notifies nobody whom a set happens to name


def text(value: object) -> str:
    """Escape a value so that it shows as plain text, on one line."""
    escaped = _MARKUP.sub(r"\\\g<0>", _one_line(value))
    escaped = _BLOCK_START.sub(r"\1\\\2", escaped)  # or it could start a list or underline a heading
    return re.sub(r"@(?=\w)", _NO_MENTION, escaped)


def code(value: object) -> str:
    """Put a value in a code span, fenced by more backticks than it holds."""
    content = _one_line(value)
    if not content:
        return ""
    longest_run = max(map(len, re.findall("`+", content)), default=0)
    fence = "`" * (longest_run + 1)
    padding = " " if "`" in content else ""
    return f"{fence}{padding}{content}{padding}{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], numeric: Iterable[str] = ()) -> str:
    """Lay out a table whose `numeric` columns align right.

    Cells are Markdown, so a user's text must go through `text` or `code` first.
    """
    right = set(numeric)
    rule = ["--:" if name in right else "---" for name in header]
    return "\n".join("| " + " | ".join(map(_cell, row)) + " |" for row in (header, rule, *rows))


def _cell(value: object) -> str:
    """A cell's content with its pipes escaped, since a pipe ends a cell even inside a code span."""
    if value is None:
        return ""
    return _SPAN_ESCAPE_OR_PIPE.sub(_escape_pipes, _one_line(value))


def _escape_pipes(found: re.Match[str]) -> str:
    is_escaped = found[0].startswith("\\")
    return found[0] if is_escaped else found[0].replace("|", "\\|")


def _one_line(value: object) -> str:
    printable = "".join(char if char.isprintable() else " " for char in str(value))
    return " ".join(printable.split())
