"""The items of one huge JSON array, each with its line.

The standard decoder, an item at a time, is faster than the streaming libraries, and they cannot tell the line.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from autotune_configs.errors import InputError
from tuner.formats.stream import TextStream

MAX_ITEM_CHARS = 16 << 20

_GAP = re.compile(r"[\s,]*")
_OVERLAP = 256


class JsonArray:
    """The array that opens where `opening` first matches."""

    def __init__(self, stream: TextStream, opening: re.Pattern[str]) -> None:
        self._stream, self._opening = stream, opening
        self._text, self._start = "", 0
        self._line, self._counted = 1, 0

    @property
    def line(self) -> int:
        """Of the item last given. Lines are counted only when asked for."""
        self._line += self._text.count("\n", self._counted, self._start)
        self._counted = self._start
        return self._line

    def __iter__(self) -> Iterator[Any]:
        while not (opening := self._opening.search(self._text)):
            self._start = max(len(self._text) - _OVERLAP, 0)
            self._read_more("it holds no list of events")
        decode, gap = json.JSONDecoder(strict=False).raw_decode, _GAP.match
        end = opening.end()
        while True:
            self._start = gap(self._text, end).end()  # type: ignore[union-attr]
            try:
                item, end = decode(self._text, self._start)
            except json.JSONDecodeError as error:
                if self._text.startswith("]", self._start):
                    return
                if error.pos < len(self._text) - _OVERLAP and not error.msg.startswith("Unterminated"):
                    self._start = error.pos
                    raise self._refusal(f"not valid JSON: {error.msg}") from None
                self._read_more("the JSON is cut short or damaged here")
                end = 0
            except (RecursionError, ValueError):
                raise self._refusal("this event is over the limit of nesting, or of digits in a number") from None
            else:
                yield item

    def _read_more(self, cause_at_end: str) -> None:
        chunk = next(self._stream.chunks, None)
        if chunk is None:
            raise self._refusal(cause_at_end)
        if len(self._text) - self._start > MAX_ITEM_CHARS:
            raise self._refusal(f"this event is over the limit of {MAX_ITEM_CHARS >> 20} MB")
        self._line = self.line
        self._text, self._start, self._counted = self._text[self._start :] + chunk, 0, 0

    def _refusal(self, cause: str) -> InputError:
        return InputError(cause, self._stream.path, self.line)
