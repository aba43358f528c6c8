"""Where the tuner may write."""

import os
from pathlib import Path

from autotune_configs.errors import InputError


def cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "inductor-tuner"


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.resolve().parts)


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
