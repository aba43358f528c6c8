"""Read the hard-coded configs of a PyTorch or ROCm/pytorch tree into the config tree."""

import argparse
import logging
from pathlib import Path

from autotune_configs.load import load_tree
from autotune_configs.sets import ConfigTree
from autotune_configs.write import write_file
from tuner.commands import options
from tuner.families import SCHEMAS
from tuner.paths import require_own_tree

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pytorch", type=Path, metavar="PYTORCH_DIR", help="a checkout, or an installed torch package")
    options.add_configs(parser)
    parser.add_argument("--dry-run", action="store_true", help="say what would be written, and write nothing")


def run(arguments: argparse.Namespace) -> None:
    from tuner.pytorch_tree import import_lists

    root = arguments.configs
    imported = import_lists(arguments.pytorch)
    tree = load_tree(root, SCHEMAS) if root.exists() else ConfigTree()
    changed = [file for file in imported.files if tree.find(file.arch, file.op, file.role, file.variant) != file]
    if changed and not arguments.dry_run:
        require_own_tree(root)
        for file in changed:
            write_file(root, file, SCHEMAS)
    for file in imported.files:
        verb = "unchanged" if file not in changed else "would write" if arguments.dry_run else "wrote"
        print(f"{verb} {root / file.relative_path}: {sum(len(entry.configs) for entry in file.sets)} configs")
    if imported.unread:
        print(f"\nCould not read {len(imported.unread)} entries:")
    for entry in imported.unread:
        tags = "".join(f" [{variant}]" for variant in entry.variants)
        print(f"  {entry.path.relative_to(arguments.pytorch)}:{entry.line}{tags}: {entry.text}: {entry.reason}")
    variants = {file.variant for file in imported.files if file.variant}
    if guesses := [str(file.relative_path) for file in tree if file.variant in variants and file.role == "tuned"]:
        log.warning(
            "these variants also hold this tool's own picks; for the imported ones alone, delete %s", ", ".join(guesses)
        )
    if changed and not arguments.dry_run:
        log.info("run `inductor-tuner generate` to bring the table up to date")
