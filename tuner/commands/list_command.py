"""Show the archs, ops and variants of a config tree, and the evidence behind each."""

import argparse
import json

from autotune_configs.errors import unknown
from autotune_configs.load import canonical_variant, load_tree
from roofline.gpu_files import described_in
from roofline.gpus import gpu_for_arch
from tuner.commands import options
from tuner.families import SCHEMAS
from tuner.families.registry import ops_selected_by


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_configs(parser)
    parser.add_argument("--arch", help="only what serves this arch")
    parser.add_argument("--op", help="only this op")
    parser.add_argument("--variant", help="only this variant")
    parser.add_argument("--sets", action="store_true", help="a row for each set, with its shapes and source")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")


def run(arguments: argparse.Namespace) -> None:
    from tuner.review.listing import aligned, set_rows, summary_rows

    tree = load_tree(arguments.configs, SCHEMAS)
    files = list(tree)
    if arguments.arch:
        arch = gpu_for_arch(arguments.arch, described_in(tree.gpus)).arch
        files = [file for file in files if file.serves(arch)]
    if arguments.op:
        ops = ops_selected_by(arguments.op)
        files = [file for file in files if file.op in ops]
    if arguments.variant:
        if (variant := canonical_variant(arguments.variant)) not in tree.variants:
            raise unknown("variant", variant, tree.variants or ["none"])
        files = [file for file in files if file.variant == variant]
    rows = (set_rows if arguments.sets else summary_rows)(files)
    print(json.dumps(rows, indent=2) if arguments.json else aligned(rows) if rows else "no sets")
