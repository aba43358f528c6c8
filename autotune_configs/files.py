"""Reading text as people save it, and writing it so that a crash loses nothing."""

import codecs
import os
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
    """A reader, or a rerun after a crash, sees the old file or the new one and never half of either."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
