"""Writing into a run's directory again, without losing what a user has put or edited there."""

import hashlib
import itertools
import logging
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from autotune_configs.files import write_atomically, write_together

RECORD = ".written.json"  # for each file that a run wrote, the hashes that it may have

log = logging.getLogger(__name__)


def write_own_files(folder: Path, contents: Mapping[Path, str | bytes], whole: Path | None = None) -> None:
    """Write files by their paths in a run's directory. An edited file or a link in the way is moved to `kept-N`.

    From the subfolder `whole`, what an earlier run wrote and this one does not is removed, unless it was edited.
    """
    wanted = {path: text.encode() if isinstance(text, str) else text for path, text in contents.items()}
    record = _read_record(folder)
    _clear_the_way(folder, wanted, record)
    present = {path: _hash_on_disk(folder, path) for path in wanted}
    for path, content in wanted.items():
        record[str(path)] = sorted({_hash(content), present[path] or _hash(content)})
    # The record goes first and allows the old content too, so that a crash never makes our file look edited.
    write_atomically(folder / RECORD, msgspec.json.encode(record))
    differing = {folder / path: content for path, content in wanted.items() if present[path] != _hash(content)}
    write_together(differing, durable=False)
    for path in map(Path, record):
        is_outdated = whole and path.is_relative_to(whole) and path not in wanted
        if is_outdated and _hash_on_disk(folder, path) in record[str(path)]:
            (folder / path).unlink()


def _read_record(folder: Path) -> dict[str, list[str]]:
    """Without a sound record no file is known to be ours, and so none is lost."""
    try:
        record = msgspec.json.decode((folder / RECORD).read_bytes(), type=dict[str, list[str]])
    except (OSError, msgspec.DecodeError):
        return {}
    return {name: hashes for name, hashes in record.items() if ".." not in Path(name).parts}


def _clear_the_way(folder: Path, wanted: dict[Path, bytes], record: dict[str, list[str]]) -> None:
    in_the_way: dict[Path, None] = {}
    for path, content in wanted.items():
        if obstacle := _obstacle(folder, path):
            in_the_way[obstacle] = None
        elif _hash_on_disk(folder, path) not in (None, _hash(content), *record.get(str(path), [])):
            in_the_way[path] = None
    if not in_the_way:
        return
    names = (f"kept-{number}" for number in itertools.count(1))
    kept = folder / next(name for name in names if not os.path.lexists(folder / name))
    for path in in_the_way:
        (kept / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).rename(kept / path)
    log.warning("moved to %s, since they may be your own work: %s", kept, ", ".join(map(str, in_the_way)))


def _obstacle(folder: Path, path: Path) -> Path | None:
    """The first thing along a file's path that is a link, or of the wrong kind."""
    for part in (*reversed(path.parents[:-1]), path):
        found = folder / part
        is_right_kind = found.is_file() if part == path else found.is_dir()
        if found.is_symlink() or (found.exists() and not is_right_kind):
            return part
    return None


def _hash_on_disk(folder: Path, path: Path) -> str | None:
    """None unless a plain file is there."""
    if _obstacle(folder, path) or not (folder / path).exists():
        return None
    return _hash((folder / path).read_bytes())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
