"""What a worker does about a task that raised."""

import contextlib
import os
import re
import traceback
from pathlib import Path

from autotune_configs.errors import InputError, TunerError
from tuner.inductor.failures import is_full_disk, passing_cause
from tuner.workers.process import TaskFailed

_LONGEST_REASON = 400
_CACHE_VARIABLES = ("TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR")

# Neither cache checks a file that exists. These errors name the one that could not be loaded.
_UNLOADABLE_FILE = (
    re.compile(r"Failed to import (/[^\n]+?\.py)\b"),
    re.compile(r"(/[^\n:]+\.so): (?:file too short|invalid ELF header)"),
)
_MODULE_CUT_SHORT = re.compile(r"compile_tasks\.(\w+)' has no attribute")


def for_the_parent(error: Exception) -> tuple[TunerError, bool]:
    """The error to send, and whether to ask to be replaced: one that is not ours may have spoilt a GPU context."""
    text = f"{type(error).__name__}: {error}"
    cause = passing_cause(text)
    if isinstance(error, InputError) or (isinstance(error, TunerError) and not cause):
        return error, False
    _remove_corrupt_files(text)
    reason = " ".join(text.split())
    if len(reason) > _LONGEST_REASON:
        half = _LONGEST_REASON // 2
        reason = f"{reason[:half]} ... {cause or reason[-half:]}"
    failure = TaskFailed(reason)
    failure.__notes__ = [traceback.format_exc()]
    return failure, not is_full_disk(text)


def _remove_corrupt_files(error_text: str) -> None:
    """Remove the cached files that an error blames, so that the next try writes them anew. No other is touched."""
    caches = [Path(os.environ[name]).resolve() for name in _CACHE_VARIABLES if os.environ.get(name)]
    blamed = [Path(name) for pattern in _UNLOADABLE_FILE for name in pattern.findall(error_text)]
    blamed += [cache / key[1:3] / f"{key}.py" for key in _MODULE_CUT_SHORT.findall(error_text) for cache in caches]
    for path in map(Path.resolve, blamed):
        if any(path.is_relative_to(cache) for cache in caches):
            with contextlib.suppress(OSError):
                path.unlink()
