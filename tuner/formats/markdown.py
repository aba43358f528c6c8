"""Markdown in which a user's text stays text, on GitHub and in any CommonMark reader."""

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word, as in `sm_90`, is already plain, and reads better in a terminal without a backslash.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$&#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])(?=\s|$|[-=]+$)")
_UNESCAPED_PIPE = re.compile(r"(`+).+?(?<!`)\1(?!`)|\\.|\|")
_NO_MENTION = "@&#8288;"  # with a word joiner, so that a PR comment notifies nobody whom a set happens to name


def text(value: object) -> str:
    """Prose on one line, with no markup of its own."""
    escaped = _MARKUP.sub(r"\\\g<0>", _one_line(value))
    return re.sub(r"@(?=\w)", _NO_MENTION, _BLOCK_START.sub(r"\1\\\2", escaped))


def code(value: object) -> str:
    """A code span, fenced by more backticks than it holds."""
    content = _one_line(value)
    if not content:
        return ""
    fence = "`" * (1 + max(map(len, re.findall("`+", content)), default=0))
    padding = " " if "`" in content else ""
    return f"{fence}{padding}{content}{padding}{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], numeric: Iterable[str] = ()) -> str:
    """Cells are Markdown, so a user's text goes through `text` or `code` first. `numeric` columns align right."""
    right = set(numeric)
    rule = ["--:" if name in right else "---" for name in header]
    return "\n".join("| " + " | ".join(map(_cell, row)) + " |" for row in (header, rule, *rows))


def _cell(value: object) -> str:
    """A pipe ends a cell even inside a code span."""
    content = "" if value is None else _one_line(value)
    return _UNESCAPED_PIPE.sub(lambda found: found[0] if found[0][0] == "\\" else found[0].replace("|", "\\|"), content)


def _one_line(value: object) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in str(value)).split())
