"""Numbers as spreadsheets write them, in any locale."""

import re
from collections.abc import Iterable

from autotune_configs.errors import InputError

_PLAIN = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_SPACED_GROUPS = re.compile(r"(?<=\d)[\s'\u2019_](?=\d{3}(?!\d))")
_WITH_MARK = {
    ".": re.compile(r"[-+]?(\d*|\d{1,3}(,\d{2,3})*,\d{3})(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d*|\d{1,3}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?"),
}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first number that can be read only one way."""
    for cell in cells:
        if len(marks := _possible_marks(_SPACED_GROUPS.sub("", cell))) == 1:
            return marks[0]
    return None


def plain_number(text: str, mark: str | None, whole: bool) -> str:
    """`1.234,5` as `1234.5`. Where the file's `mark` is unknown, `whole` says that a fraction is not expected."""
    digits = _SPACED_GROUPS.sub("", text).replace("\u2212", "-")
    if either := _EITHER_WAY.fullmatch(digits):
        mark = mark or _likely_mark(text, either[1], whole)
    elif marks := _possible_marks(digits):
        mark = marks[0]
    else:
        return text
    return digits.replace(",", "") if mark == "." else digits.replace(".", "").replace(",", ".")


def is_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text))


def to_float(name: str, text: str) -> float:
    if not is_number(text):
        raise InputError(f"{name} is {shown(text)}, which is not a number")
    return float(text)


def to_int(name: str, text: str) -> int:
    """`4096.0` and `1e3` are whole too."""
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
    marks = [mark for mark, pattern in _WITH_MARK.items() if len(digits) < 64 and pattern.fullmatch(digits)]
    return [mark for mark in marks if mark in digits] if re.match(r"[-+]?0[.,]", digits) else marks


def _likely_mark(text: str, separator: str, whole: bool) -> str:
    if not text.endswith("000"):
        if whole:
            return "." if separator == "," else ","
        if separator == ",":
            return ","
    grouped, fraction = text.replace(separator, ""), float(text.replace(",", "."))
    raise InputError(f"{text} may mean {grouped} or {fraction:g}; write it without a thousands separator")
