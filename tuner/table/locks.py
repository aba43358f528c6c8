"""One writer at a time in a config tree's folders, from any user or machine."""

import contextlib
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from autotune_configs.errors import InputError, TunerError

LOCK_NAME = ".inductor-tuner.lock"
QUIET_WAIT_S = 5.0
LONGEST_WAIT_S = 300.0  # a writer holds the lock for about a second

log = logging.getLogger(__name__)


@contextlib.contextmanager
def locked(folders: Iterable[Path]) -> Iterator[None]:
    """Hold the lock of each folder, where it really is. All writers take them in one order, so none can deadlock."""
    with contextlib.ExitStack() as stack:
        for folder in sorted({folder.resolve() for folder in folders}):
            stack.callback(_acquired(folder / LOCK_NAME).release)
        yield


def _acquired(path: Path) -> filelock.SoftFileLock:
    """Take a lock that is the file's existence, and not an flock.

    Shared file systems may lack flock, or keep it to one machine. The file also goes with the lock, so it is never
    left for git to see, or with an owner that shuts another user out.
    """
    lock = filelock.SoftFileLock(path)
    try:
        with contextlib.suppress(filelock.Timeout):
            lock.acquire(timeout=QUIET_WAIT_S)
            return lock
        log.info("waiting for another writer of the config tree, which holds %s", path)
        lock.acquire(timeout=LONGEST_WAIT_S)
    except filelock.Timeout:
        cause = "another writer still holds this lock, so the tree is unchanged; if none is running, delete the file"
        raise TunerError(f"{path}: {cause}") from None
    except OSError as error:
        raise InputError(f"cannot write in this folder: {error.strerror}", path.parent) from None
    return lock
