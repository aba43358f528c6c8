"""Read the hard-coded configs of a PyTorch or ROCm/pytorch tree into the config tree."""

import argparse
import logging
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from autotune_configs.files import real_path
from autotune_configs.load import load_tree
from autotune_configs.sets import ConfigTree
from tuner.commands import options
from tuner.families import SCHEMAS
from tuner.paths import require_own_tree

if TYPE_CHECKING:
    from tuner.pytorch_tree import ImportedLists

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("pytorch", type=Path, metavar="PYTORCH_DIR", help="a PyTorch checkout, or an installed torch package")
    options.add_configs(parser)
    add("--dry-run", action="store_true", help="say what would be written, and write nothing")


def run(arguments: argparse.Namespace) -> None:
    from tuner.pytorch_tree import import_lists
    from tuner.table.updating import update_tree

    root = arguments.configs
    imported = import_lists(arguments.pytorch)
    tree = load_tree(root, SCHEMAS) if real_path(root).exists() else ConfigTree()
    changed = [file for file in imported.files if tree.find(file.arch, file.op, file.role, file.variant) != file]
    writes = bool(changed) and not arguments.dry_run
    if writes:
        require_own_tree(root)
        root.mkdir(parents=True, exist_ok=True)
        update_tree(root, lambda current: reduce(ConfigTree.with_file, imported.files, current), with_table=False)

    verb_if_changed = "wrote" if writes else "would write"
    for file in imported.files:
        verb = verb_if_changed if file in changed else "unchanged"
        count = sum(len(config_set.configs) for config_set in file.sets)
        print(f"{verb} {root / file.relative_path}: {count} configs")
    _print_unread(imported, arguments.pytorch)
    if imported.skipped_ops:
        log.info(
            "skipped %s, for which this tool knows of no list in PyTorch's source", ", ".join(imported.skipped_ops)
        )
    _warn_of_tuned_variants(imported, tree)
    if writes:
        log.info("run `inductor-tuner generate` to bring the table up to date")


def _print_unread(imported: "ImportedLists", pytorch: Path) -> None:
    if imported.unread:
        print(f"\nCould not read {len(imported.unread)} entries:")
    for entry in imported.unread:
        tags = "".join(f" [{variant}]" for variant in entry.variants)
        print(f"  {entry.path.relative_to(pytorch)}:{entry.line}{tags}: {entry.text}: {entry.reason}")


def _warn_of_tuned_variants(imported: "ImportedLists", tree: ConfigTree) -> None:
    """Name the files in which an imported variant also has sets that `tune` made."""
    variants = {file.variant for file in imported.files if file.variant}
    tuned = [str(file.relative_path) for file in tree if file.variant in variants and file.role == "tuned"]
    if tuned:
        log.warning(
            "the imported variants also have sets that this tool tuned; to use only the imported ones, delete %s",
            ", ".join(tuned),
        )
