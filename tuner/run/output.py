"""Writes a run's config sets: as a proposal in its directory and, with `--write`, into the config tree."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path

import filelock

from autotune_configs.files import write_atomically, write_together
from autotune_configs.load import load_tree
from autotune_configs.sets import ConfigTree
from autotune_configs.write import dump_file
from tuner.families import SCHEMAS
from tuner.paths import cache_dir
from tuner.selection import Outcome, merge
from tuner.table import TABLE_NAME, render_table


def write_proposal(folder: Path, root: Path, tree: ConfigTree, outcomes: Sequence[Outcome]) -> list[Path]:
    """Write a copy of the config tree with the new sets in it, and its table, into the run's folder.

    Returns the files that differ, as paths within the tree. The others are copied byte for byte.
    """
    proposal = _merged(tree, outcomes)
    changed = _changed(root, tree, proposal)
    shutil.rmtree(folder / "configs", ignore_errors=True)
    (folder / "configs").mkdir()
    for file in tree:
        assert file.path
        copy = folder / "configs" / file.path.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file.path, copy)
    table = render_table(proposal)
    for path, text in {**changed, Path(TABLE_NAME): table}.items():
        write_atomically(folder / "configs" / path, text)
    write_atomically(folder / TABLE_NAME, table)
    return list(changed)


def write_tree(root: Path, outcomes: Sequence[Outcome]) -> None:
    """Merge the new sets into the config tree. It is read again under a lock, as other runs may have written to it."""
    lock = cache_dir() / "locks" / hashlib.sha256(bytes(root.resolve())).hexdigest()
    lock.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(lock):
        tree = load_tree(root, SCHEMAS)
        proposal = _merged(tree, outcomes)
        texts = {**_changed(root, tree, proposal), Path(TABLE_NAME): render_table(proposal)}
        write_together({root / path: text for path, text in texts.items()})


def _merged(tree: ConfigTree, outcomes: Sequence[Outcome]) -> ConfigTree:
    for outcome in outcomes:
        tree = merge(tree, outcome.run, outcome.selection)
    return tree


def _changed(root: Path, tree: ConfigTree, proposal: ConfigTree) -> dict[Path, str]:
    """The text of each new or changed file, by its path in the tree. A file keeps the name that it was read under."""
    texts = {}
    for file in proposal:
        if any(file is old for old in tree):
            continue
        path = file.path.relative_to(root) if file.path else Path(file.relative_path)
        texts[path] = dump_file(file, SCHEMAS)
    return texts
