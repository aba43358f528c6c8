"""Numbers as spreadsheets write them, in any locale."""

import re
from collections.abc import Iterable

from autotune_configs.errors import InputError

_PLAIN = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # 1.234 is a fraction in one locale and over 1000 in another
_GROUP_SPACE = re.compile(r"(?<=\d)[\s'\u2019_](?=\d{3}(?!\d))")  # as in 16 384 or 16'384
_LEADING_ZERO = re.compile(r"[-+]?0[.,]")
_NUMBER_BY_MARK = {
    ".": re.compile(r"[-+]?(\d*|\d{1,3}(,\d{2,3})*,\d{3})(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d*|\d{1,3}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?"),
}
_MAX_NUMBER_CHARS = 64


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first number that can be read only one way, or None if there is no such number."""
    for cell in cells:
        marks = _possible_marks(_GROUP_SPACE.sub("", cell))
        if len(marks) == 1:
            return marks[0]
    return None


def plain_number(text: str, mark: str | None, whole: bool) -> str:
    """Spell a number as Python does: `1.234,5` becomes `1234.5`. Text that is no number stays as it is.

    `mark` is the file's decimal mark. Where that is unknown, `whole` says that a fraction is not expected.
    """
    digits = _GROUP_SPACE.sub("", text).replace("\u2212", "-")
    ambiguous = _EITHER_WAY.fullmatch(digits)
    if ambiguous:
        mark = mark or _likely_mark(text, ambiguous[1], whole)
    else:
        marks = _possible_marks(digits)
        if not marks:
            return text
        mark = marks[0]
    if mark == ".":
        return digits.replace(",", "")
    return digits.replace(".", "").replace(",", ".")


def is_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text))


def to_float(name: str, text: str) -> float:
    """Read a number. `name` is the value's name in the error."""
    if not is_number(text):
        raise InputError(f"{name} is {shown(text)}, which is not a number")
    return float(text)


def to_int(name: str, text: str) -> int:
    """Read a whole number, which may be written as `4096.0` or `1e3`. `name` is the value's name in the error."""
    if text.isdecimal() and len(text) < 20:
        return int(text)
    value = to_float(name, text)
    if abs(value) > 2**63:
        raise InputError(f"{name} is {shown(text)}, which is far too large")
    if not value.is_integer():
        raise InputError(f"{name} is {shown(text)}, which is not a whole number")
    return int(value)


def shown(text: str) -> str:
    """A user's text for a message: quoted, on one line, and short."""
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def _possible_marks(digits: str) -> list[str]:
    """The decimal marks with which the text is a number."""
    if len(digits) >= _MAX_NUMBER_CHARS:
        return []
    marks = [mark for mark, number in _NUMBER_BY_MARK.items() if number.fullmatch(digits)]
    if _LEADING_ZERO.match(digits):  # what follows a lone 0 is no thousands separator
        return [mark for mark in marks if mark in digits]
    return marks


def _likely_mark(text: str, separator: str, whole: bool) -> str:
    """The decimal mark for a number such as `4.096` in a file that shows none. One that stays unclear is refused."""
    if not text.endswith("000"):
        if whole:  # so the separator groups thousands
            return "." if separator == "," else ","
        if separator == ",":
            return ","
    grouped, fraction = text.replace(separator, ""), float(text.replace(",", "."))
    raise InputError(f"{text} may mean {grouped} or {fraction:g}; write it without a thousands separator")


def counted(count: float, noun: str) -> str:
    """`1 shape`, or `1,200 shapes`."""
    return f"1 {noun}" if count == 1 else f"{count:,.0f} {noun}s"
