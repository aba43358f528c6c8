"""Where the tuner may write."""

import os
from collections.abc import Callable
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.files import real_path


def cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "inductor-tuner"


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(real_path(path).parts)


def require_own_tree(root: Path) -> None:
    """Refuse to write inside an installed package.

    An installed package is replaced by the next upgrade, along with anything written into it.
    """
    if is_installed(root):
        raise InputError(
            "this config tree is part of an installed package; "
            "make your own with `inductor-tuner init DIR`, and pass --configs DIR",
            root,
        )


def is_replaceable(path: Path, is_ours: Callable[[bytes], bool]) -> bool:
    """Whether writing a file loses nothing of the user's: it is missing, empty, or by its first bytes one of ours."""
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        head = file.read(4096)
    return not head or is_ours(head)
