"""What a run leaves behind: the proposal in its directory and, with `--write`, in the config tree."""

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
    """A whole tree, with unchanged files copied byte for byte. Returns where in the tree it differs."""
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
    """The tree is read again under a lock, since other runs may have written to it meanwhile."""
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
    """A file keeps the name that it was read under."""
    return {
        file.path.relative_to(root) if file.path else Path(file.relative_path): dump_file(file, SCHEMAS)
        for file in proposal
        if not any(file is old for old in tree)
    }
