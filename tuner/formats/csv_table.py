"""CSV as spreadsheets and people save it: any delimiter, letter case and locale, with titles and empty rows."""

import csv
import difflib
import io
import logging
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from autotune_configs.errors import InputError
from tuner.formats.numbers import decimal_mark, plain_number
from tuner.formats.stream import TextStream

MAX_TITLE_LINES = 50

_DELIMITERS = ",;\t| "
_NO_VALUE = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "\u2013", "\u2014"}
_FORMULA = re.compile(r"'*[-+=@]")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schema:
    is_header: Callable[[set[str]], bool]
    whole: Collection[str]
    fractional: Collection[str]
    words: Collection[str]
    texts: Collection[str]  # taken as written, even `none`
    aliases: Mapping[str, str]

    def column(self, title: str) -> str:
        """A known column's own name, or else the title as written."""
        name = re.sub(r"[\W_]+", "_", title.lower().replace("\u00b5", "u").replace("\u03bc", "u")).strip("_")
        name = self.aliases.get(name, name)
        return name if name in self.columns else title.strip()

    @property
    def columns(self) -> list[str]:
        return [*self.whole, *self.fractional, *self.words, *self.texts]


class Table:
    """Rows as `{column: text}`, with numbers in Python's spelling."""

    def __init__(self, stream: TextStream, schema: Schema, line: int, delimiter: str, columns: list[str]) -> None:
        self.path, self.header_line, self.columns = stream.path, line, columns
        self._stream, self._schema, self._delimiter = stream, schema, delimiter
        self._numeric = [name for name in columns if name in schema.whole or name in schema.fractional]
        self._words = [name for name in columns if name in schema.words]

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        self._check_columns()
        mark = self._decimal_mark()
        reader = _reader(islice(self._stream.lines(), self.header_line, None), self._delimiter)
        line = self.header_line + 1
        try:
            for row in reader:
                if row and (cells := self._cells([cell.strip() for cell in row], mark)):
                    yield line, cells
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"not valid CSV, perhaps for want of a closing quote: {error}", self.path, line) from None
        except InputError as error:
            raise error.at(self.path, line) from None

    def _cells(self, row: list[str], mark: str | None) -> dict[str, str] | None:
        if not any(row) or (row[0].startswith(("#", "```")) and self._is_comment(row)):
            return None
        if any(row[len(self.columns) :]):
            raise InputError(f"this row has {len(row)} cells, and the header has {len(self.columns)}")
        cells = dict(zip(self.columns, row, strict=False))
        for name in self._numeric:
            text = cells.get(name)
            if not text or (text.replace(".", "", 1) if mark == "." else text).isdecimal():
                continue
            if text[-1].isalpha() and self._schema.column(text) == name and self._is_header_again(row):
                return None
            cells[name] = "" if text.lower() in _NO_VALUE else plain_number(text, mark, name in self._schema.whole)
        for name in self._words:
            if cells.get(name, "").lower() in _NO_VALUE:
                cells[name] = ""
        return cells

    def _is_comment(self, row: list[str]) -> bool:
        """A spreadsheet's errors begin with # too, and so may the labels in a column of the user's own."""
        is_label = len(row) == len(self.columns) and self.columns[0] not in self._schema.columns
        return not (is_label or re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", row[0]))

    def _is_header_again(self, row: list[str]) -> bool:
        """As in files joined with `cat`."""
        return [self._schema.column(title.lstrip("\ufeff")) for title in row] == self.columns

    def _check_columns(self) -> None:
        known = self._schema.columns
        for name in self.columns:
            if name and self.columns.count(name) > 1:
                raise InputError(f"two columns are named {name!r}", self.path, self.header_line)
            near = [] if name in known else difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.8)
            if near and near[0] not in self.columns:
                log.warning("%s: the column %r is ignored; did you mean %s?", self.path, name, near[0])

    def _decimal_mark(self) -> str | None:
        places = [self.columns.index(name) for name in self._numeric]
        rows = (_split(line, self._delimiter) for line in self._stream.head.split("\n")[self.header_line : -1][:2000])
        cells = (row[place].strip() for row in rows for place in places if place < len(row))
        return decimal_mark(cell for cell in cells if not cell.isdecimal()) or ("." if self._delimiter == "," else None)


def find_table(stream: TextStream, schema: Schema) -> Table | None:
    for line, text in enumerate(islice(io.StringIO(stream.head), MAX_TITLE_LINES), 1):
        for delimiter in _DELIMITERS if len(text) < 10_000 else ():
            titles = _split(text, delimiter)
            columns = [schema.column(title) for title in titles]
            # A log's line may hold the same words, but among numbers or flags.
            if schema.is_header(set(columns)) and not any(re.match(r"\s*-*\d+\s*$|-\w", title) for title in titles):
                known = sum(name in schema.columns for name in columns)
                if delimiter != " " or 2 * known > len(columns):
                    return Table(stream, schema, line, delimiter, columns)
    return None


def as_cell(text: str) -> str:
    """On one line, and never a formula in a spreadsheet. `from_cell` undoes the leading quote."""
    text = re.sub(r"\s*[\x00-\x1f\x85\u2028\u2029]\s*", " ", text).strip()
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _reader(lines: Iterator[str], delimiter: str) -> Any:
    stripped = (f"{line.strip()}\n" for line in lines) if delimiter == " " else lines
    return csv.reader(stripped, delimiter=delimiter, skipinitialspace=True, strict=True)


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(_reader(iter([line]), delimiter), [])
    except csv.Error:
        return []
