"""`choices.jsonl`: the times and checks of alternatives, so that a resumed run reaches the same pins without a GPU."""

import logging
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from autotune_configs.errors import TunerError
from tuner.choices.program import Work
from tuner.formats.numbers import counted
from tuner.run.directory import CHOICES_LOG

Time = tuple[float, float]  # of one call, and its noise

log = logging.getLogger(__name__)


class _Line(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """Work that was timed side by side, or a hash of code whose numbers were right."""

    times_us: dict[str, Time] = {}
    checked: str = ""


class TimesLog:
    """A failure is not kept, and so is tried again. Nor is a line that cannot be read, such as one cut short."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / CHOICES_LOG
        self._times: dict[frozenset[str], dict[str, Time]] = {}
        self.checked: set[str] = set()
        try:
            text = self._path.read_bytes()
        except FileNotFoundError:
            text = b""
        except OSError as error:
            raise TunerError(f"{self._path}: {error.strerror}") from None
        self._is_torn = bool(text) and not text.endswith(b"\n")
        lines = [line for line in text.removeprefix(b"\xef\xbb\xbf").splitlines() if line.strip()]
        if unread := sum(not self._recall(line) for line in lines):
            log.warning("%s: %s cannot be read, and will be timed again", self._path, counted(unread, "line"))

    def times_of(self, works: Iterable[Work]) -> dict[Work, Time] | None:
        names = {_name(work): work for work in works}
        found = self._times.get(frozenset(names))
        return {work: found[name] for name, work in names.items()} if found else None

    def add_times(self, times: dict[Work, Time]) -> None:
        self._append(_Line(times_us={_name(work): time for work, time in times.items()}))

    def add_check(self, digest: str) -> None:
        self._append(_Line(checked=digest))

    def _recall(self, text: bytes) -> bool:
        try:
            line = msgspec.json.decode(text, type=_Line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return False
        if any(time_us <= 0 or noise_us < 0 for time_us, noise_us in line.times_us.values()):
            return False
        self._times[frozenset(line.times_us)] = line.times_us
        self.checked.add(line.checked)
        return True

    def _append(self, line: _Line) -> None:
        text = msgspec.json.encode(line)
        try:
            with self._path.open("ab") as file:
                file.write(b"\n" * self._is_torn + text + b"\n")
        except OSError as error:
            raise TunerError(f"{self._path}: {error.strerror}. The same command carries on") from None
        self._is_torn = False
        self._recall(text)


def _name(work: Work) -> str:
    return f"{work.kind} {work.key}"
