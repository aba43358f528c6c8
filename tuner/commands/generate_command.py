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
    parser.add_argument("--out", type=Path, metavar="DIR", help="where the table goes (default: the config tree)")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the output is stale")
    pytorch = parser.add_argument_group("for an upstream PR")
    pytorch.add_argument("--pytorch", type=Path, metavar="DIR", help="print a patch for this PyTorch tree's lists")
    pytorch.add_argument("--write", action="store_true", help="apply the patch")
    pytorch.add_argument("--arch", help="use only this arch's sets")
    pytorch.add_argument("--variant", help="include this overlay")
    pytorch.add_argument("--include-predicted", action="store_true", help="use sets that were never measured")


def run(arguments: argparse.Namespace) -> None:
    from tuner.legality import load_checked
    from tuner.table import TABLE_NAME, render_table

    tree = load_checked(arguments.configs)
    if arguments.pytorch:
        _patch_pytorch(tree, arguments)
        return
    if arguments.arch or arguments.variant or arguments.include_predicted:
        raise InputError("--arch, --variant and --include-predicted go with --pytorch; the table holds every set")
    folder = arguments.out or arguments.configs
    path, table = folder / TABLE_NAME, render_table(tree)
    if path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == table.encode():
        print(f"{path} is up to date")
    elif arguments.check:
        raise TunerError(f"{path} is {'stale' if path.exists() else 'missing'}; run `inductor-tuner generate`")
    else:
        require_own_tree(folder)
        write_atomically(path, table)
        print(f"wrote {path}")


def _patch_pytorch(tree: ConfigTree, arguments: argparse.Namespace) -> None:
    from tuner.pytorch_tree import regenerate

    choices = {name: getattr(arguments, name) for name in ("arch", "variant", "include_predicted")}
    patch = regenerate(tree, arguments.pytorch, **choices)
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
