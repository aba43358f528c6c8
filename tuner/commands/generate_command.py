"""Write the Python table from a config tree, or patch the lists in a PyTorch tree."""

import argparse
import logging
import sys
from pathlib import Path

from autotune_configs.errors import InputError, TunerError
from autotune_configs.files import write_atomically
from autotune_configs.sets import ConfigTree
from tuner.commands import options
from tuner.paths import require_own_tree

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_configs(parser)
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help="the folder for inductor_tables.py (default: the config tree)")
    add("--check", action="store_true", help="write nothing, and exit with 1 if the output is out of date")
    add = parser.add_argument_group("to patch PyTorch's source instead, for an upstream PR").add_argument
    add("--pytorch", type=Path, metavar="DIR", help="print a patch to the config lists of this PyTorch checkout")
    add("--write", action="store_true", help="apply the patch instead of printing it")
    add("--arch", help="use only the sets that serve this arch, such as gfx942")
    add("--variant", help="also add this variant's sets, such as wrt2")
    add("--include-predicted", action="store_true", help="also use sets that no GPU has timed")


def run(arguments: argparse.Namespace) -> None:
    from tuner.legality import load_checked

    tree = load_checked(arguments.configs)
    if arguments.pytorch:
        _patch_pytorch(tree, arguments)
    else:
        _write_table(tree, arguments)


def _write_table(tree: ConfigTree, arguments: argparse.Namespace) -> None:
    from tuner.table import TABLE_NAME, render_table

    if arguments.arch or arguments.variant or arguments.include_predicted:
        raise InputError("--arch, --variant and --include-predicted go with --pytorch; the table holds every set")
    folder = arguments.out or arguments.configs
    path, table = folder / TABLE_NAME, render_table(tree)
    if path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == table.encode():
        print(f"{path} is up to date")
    elif arguments.check:
        state = "stale" if path.exists() else "missing"
        raise TunerError(f"{path} is {state}; run `inductor-tuner generate`")
    else:
        require_own_tree(folder)
        write_atomically(path, table)
        print(f"wrote {path}")


def _patch_pytorch(tree: ConfigTree, arguments: argparse.Namespace) -> None:
    from tuner.pytorch_tree import make_patch

    patch = make_patch(
        tree,
        arguments.pytorch,
        arch=arguments.arch,
        variant=arguments.variant,
        include_predicted=arguments.include_predicted,
    )
    for warning in patch.warnings:
        log.warning("%s", warning)
    if not patch.text:
        log.info("nothing to change in %s", arguments.pytorch)
    elif arguments.check:
        raise TunerError(f"the lists in {arguments.pytorch} are stale")
    elif arguments.write:
        patch.write()
        log.info("patched %s", arguments.pytorch)
    else:
        sys.stdout.write(patch.text)
