"""Reading text as people save it, and writing it so that a crash loses nothing."""

import codecs
import errno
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


def require_unbroken(path: Path) -> None:
    """Refuse a symbolic link that leads nowhere, or back to itself."""
    if not path.is_symlink():
        return
    try:
        path.stat()
    except OSError as error:
        cause = "which makes a loop" if error.errno == errno.ELOOP else f"which cannot be read: {error.strerror}"
        raise InputError(f"it is a link to {path.readlink()}, {cause}", path) from None


def real_path(path: Path) -> Path:
    """Where a file is, or would be made. A broken link on the way is refused."""
    for part in (*reversed(path.parents), path):
        require_unbroken(part)
    return path.resolve()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step.

    A reader, or a rerun after a crash, sees the old file or the new one and never half of either.
    """
    write_together({path: content})


def write_together(contents: Mapping[Path, str | bytes], durable: bool = True) -> None:
    """Replace several files. A link stays, and the file that it leads to is replaced.

    Every file is written out before the first is replaced, so a full disk changes none of them. Files that are
    easily made again need not be `durable`, which is to outlast a power cut.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            target = _target_of(path)
            if target in drafts:
                raise InputError("a link makes it the same file as another that is to be written", path)
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[target] = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                if durable:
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


def _target_of(path: Path) -> Path:
    """A link may be made ahead of its file, so only the folders on the way must be sound."""
    is_made_ahead = path.is_symlink() and not os.path.lexists(os.path.realpath(path))
    return path.resolve() if is_made_ahead else real_path(path)
