"""A config tree from a folder, or from a git revision without checking it out."""

import logging
import subprocess
import tempfile
from pathlib import Path, PurePosixPath

from autotune_configs.errors import InputError
from autotune_configs.load import is_config_path, load_tree
from autotune_configs.sets import ConfigTree
from tuner.families import SCHEMAS

_NESTED = ("autotune_configs", "configs")  # in a checkout, and in a run's output
_FILE_MODES = ("100644", "100755")

log = logging.getLogger(__name__)


def load_side(name: str, path_in_repository: str) -> ConfigTree:
    """Load one side of a diff. `name` is a folder, a revision of the current repository, or `REVISION:PATH`."""
    folder = Path(name)
    if name and folder.is_dir():
        tree = load_tree(next((folder / inner for inner in _NESTED if (folder / inner).is_dir()), folder), SCHEMAS)
        if not tree.files:
            log.warning("%s holds no config files", name)
        return tree
    if folder.is_file():
        raise InputError("it is a file; give the config tree that holds it", name)
    revision, _, path = name.partition(":")
    place = f"{revision}:{path or path_in_repository}"
    if _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}") is None:
        raise InputError(f"{name!r} is neither a folder nor a revision of a git repository in {Path.cwd()}")
    listing = _git("ls-tree", "-r", "-z", "--full-tree", "--end-of-options", place)
    if listing is None:
        raise InputError(f"revision {revision} has no folder {path or path_in_repository}; name one with --path")
    return _load_listing(listing, place)


def _load_listing(listing: bytes, place: str) -> ConfigTree:
    blobs = {}
    for row in filter(None, listing.decode(errors="replace").split("\0")):
        details, _, name = row.partition("\t")
        mode, _, blob = details.split()
        if is_config_path(PurePosixPath(name)):
            if mode not in _FILE_MODES:
                raise InputError("it is a link, which cannot be followed inside a revision", f"{place}/{name}")
            blobs[name] = blob
    contents = _git("cat-file", "--batch", feed="".join(f"{blob}\n" for blob in blobs.values()).encode()) or b""
    with tempfile.TemporaryDirectory() as scratch:
        start = 0
        for name in blobs:
            header_end = contents.find(b"\n", start)
            size = contents[start:header_end].split()[2:]
            if not size:
                raise InputError("git does not have its content; fetch the revision in full", f"{place}/{name}")
            start = header_end + 1 + int(size[0]) + 1
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(contents[header_end + 1 : start - 1])
        try:
            return load_tree(Path(scratch), SCHEMAS)
        except InputError as error:
            cause, path = (str(part).replace(scratch, place) for part in (error.cause, error.path))
            raise InputError(cause, path, error.line) from None


def _git(*words: str, feed: bytes = b"") -> bytes | None:
    """Run git, and return its output; None when it refuses, or is not installed."""
    try:
        done = subprocess.run(["git", *words], input=feed, capture_output=True, check=False)
    except FileNotFoundError:
        return None
    return None if done.returncode else done.stdout
