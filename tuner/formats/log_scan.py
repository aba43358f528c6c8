"""One pass over a log, in which the lines of any known format may stand amid other output."""

import re
from typing import ClassVar

from autotune_configs.errors import InputError
from tuner.formats.stream import TextStream
from tuner.formats.tally import Skipped, Tally

_MAX_ENTRY_CHARS = 4000  # of a line's end; what a progress bar left before that is of no interest
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


class LineFormat:
    NAME: ClassVar[str]
    MARKERS: ClassVar[tuple[str, ...]]  # a megabyte without any of these is passed over unread

    def __init__(self, tally: Tally) -> None:
        self.tally = tally

    def read(self, text: str, line: int) -> bool:
        """Whether the line was this format's."""
        raise NotImplementedError

    def expects_more(self) -> bool:
        """Whether lines without a marker may continue an entry."""
        return False

    def finish(self) -> None:
        pass


def scan(stream: TextStream, formats: list[LineFormat], tally: Tally) -> None:
    for first_line, block in stream.blocks():
        lowered = block.lower()
        present = [one for one in formats if one.expects_more() or any(marker in lowered for marker in one.MARKERS)]
        if not present:
            tally.other_lines += block.count("\n") + 1
            continue
        for line, text in enumerate((_COLOURS.sub("", block) if "\x1b" in block else block).split("\n"), first_line):
            try:
                _read_line(text[-_MAX_ENTRY_CHARS:], line, present, tally)
            except Skipped as reason:
                tally.skip(reason, line)
            except InputError as error:
                raise error.at(stream.path, error.line or line) from None
    for one in formats:
        one.finish()


def _read_line(text: str, line: int, formats: list[LineFormat], tally: Tally) -> None:
    for one in formats:
        if one.read(text, line):
            tally.formats[one.NAME] = None
            return
    if text:
        tally.other_lines += 1
