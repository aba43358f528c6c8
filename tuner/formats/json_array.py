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

_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_EDGE_CHARS = 256  # this near the end of what has been read, a token may be cut in two


class JsonArray:
    """Iterates over the array that opens where `opening` first matches, holding only a part of the file at a time."""

    def __init__(self, stream: TextStream, opening: re.Pattern[str]) -> None:
        self._stream = stream
        self._opening = opening
        self._text = ""  # the part of the file in hand
        self._start = 0  # where in it the current item starts
        self._counted = 0  # how far into it lines have been counted
        self._line = 1  # the line at that place

    @property
    def line(self) -> int:
        """The line on which the current item starts. Lines are counted only when this is asked for."""
        self._line += self._text.count("\n", self._counted, self._start)
        self._counted = self._start
        return self._line

    def __iter__(self) -> Iterator[Any]:
        decode = json.JSONDecoder(strict=False).raw_decode
        end = self._find_opening()
        while True:
            self._start = _BETWEEN_ITEMS.match(self._text, end).end()  # type: ignore[union-attr]
            try:
                item, end = decode(self._text, self._start)
            except json.JSONDecodeError as error:
                if self._text.startswith("]", self._start):
                    return
                may_continue = error.pos >= len(self._text) - _EDGE_CHARS or error.msg.startswith("Unterminated")
                if not may_continue:
                    self._start = error.pos
                    raise self._refusal(f"not valid JSON: {error.msg}") from None
                self._read_more("the JSON is cut short or damaged here")
                end = 0
            except (RecursionError, ValueError):
                raise self._refusal("this event is over the limit of nesting, or of digits in a number") from None
            else:
                yield item

    def _find_opening(self) -> int:
        """Read up to the array, and give the place just inside it."""
        while True:
            opening = self._opening.search(self._text)
            if opening:
                return opening.end()
            self._start = max(len(self._text) - _EDGE_CHARS, 0)
            self._read_more("it holds no list of events")

    def _read_more(self, cause_at_end: str) -> None:
        """Drop the text before the current item and add the next chunk. At the end of the file, refuse it."""
        chunk = next(self._stream.chunks, None)
        if chunk is None:
            raise self._refusal(cause_at_end)
        if len(self._text) - self._start > MAX_ITEM_CHARS:
            raise self._refusal(f"this event is over the limit of {MAX_ITEM_CHARS >> 20} MB")
        self._line = self.line
        self._text = self._text[self._start :] + chunk
        self._start = self._counted = 0

    def _refusal(self, cause: str) -> InputError:
        return InputError(cause, self._stream.path, self.line)
