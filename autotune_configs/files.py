"""Reading text as people save it, and writing it so that a crash loses nothing."""

import codecs
import os
from collections.abc import Mapping
from pathlib import Path

from autotune_configs.errors import InputError


def encoding_of(head: bytes) -> str:
    """The encoding that a file's first bytes announce; Windows tools write UTF-16 and byte-order marks."""
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", path) from None
    if len(data) > max_bytes:
        raise InputError(f"it is over the limit of {max_bytes >> 20} MB", path)
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step.

    A reader, or a rerun after a crash, sees the old file or the new one and never half of either.
    """
    write_together({path: content})


def write_together(contents: Mapping[Path, str | bytes]) -> None:
    """Replace several files.

    Every file is written out before the first is replaced, so a full disk changes none of them.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[target] = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # the user's name for it, not the draft's
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
