"""The errors that a user is meant to read."""

from collections.abc import Iterable
from pathlib import Path


class TunerError(Exception):
    """The work could not be done, although the input was sound."""


class InputError(TunerError):
    """Bad input, told as `file:line: cause`."""

    def __init__(self, cause: str, path: Path | str | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause

    def at(self, path: Path | str, line: int | None = None) -> "InputError":
        """The same error with its place, unless it already has one."""
        return self if self.path else InputError(self.cause, path, line)


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """An error that lists the near matches, or every choice when none is near."""
    import difflib  # here, since every command imports this module

    spellings = {choice.lower(): choice for choice in known}
    near = difflib.get_close_matches(name.lower(), spellings, n=4, cutoff=0.6)
    if near:
        return InputError(f"unknown {kind} {name!r}; did you mean {' or '.join(spellings[hit] for hit in near)}?")
    return InputError(f"unknown {kind} {name!r}; choose from {', '.join(spellings.values())}")
