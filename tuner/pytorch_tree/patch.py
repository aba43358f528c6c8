"""Turn a config tree into a patch to Inductor's own lists, for an upstream PR."""

from collections import Counter
from functools import partial
from pathlib import Path

from autotune_configs.errors import InputError, unknown
from autotune_configs.load import canonical_variant
from autotune_configs.offers import PLAIN
from autotune_configs.sets import ConfigTree
from roofline.gpu_files import described_in
from roofline.gpus import Gpu, gpu_for_arch
from tuner.families.source_lists.base import KNOWN_RELEASES
from tuner.formats.numbers import counted
from tuner.pytorch_tree.caveats import patch_caveats
from tuner.pytorch_tree.checkout import read_source
from tuner.pytorch_tree.known_lists import known_lists, ops_without_lists
from tuner.pytorch_tree.list_description import describe_lists
from tuner.pytorch_tree.list_entries import read_entries
from tuner.pytorch_tree.list_updates import apply_sets, apply_stock_edits, sets_for_list
from tuner.pytorch_tree.source_patch import SourcePatch
from tuner.pytorch_tree.trial_shapes import SetInFile


def make_patch(
    tree: ConfigTree,
    root: Path,
    *,
    arch: str | None = None,
    variant: str | None = None,
    include_predicted: bool = False,
) -> SourcePatch:
    """Work out the patch that puts the tree's sets into the PyTorch tree at `root`. Nothing is written."""
    gpu = gpu_for_arch(arch, described_in(tree.gpus)) if arch else None
    variant = _checked_variant(variant, tree) if variant else None
    before = read_source(root)
    lists = known_lists()
    if not any(read_entries(before, source_list) for source_list in lists):
        cause = f"unknown layout: none of the config lists of {KNOWN_RELEASES} is there; nothing changed"
        raise InputError(cause, root)
    sets, warnings = _choose_sets(tree, gpu, variant, include_predicted)

    after = before
    for source_list in lists:
        if gpu is None or gpu.vendor == source_list.vendor:
            after = apply_stock_edits(after, source_list, tree)
    for source_list in lists:
        after = apply_sets(after, source_list, sets_for_list(source_list, sets), variant)
    caveats = patch_caveats(before, after, sets)
    return SourcePatch(before, after, warnings + caveats, partial(describe_lists, before, after, sets, caveats))


def _checked_variant(variant: str, tree: ConfigTree) -> str:
    variant = canonical_variant(variant)
    if not tree.variants:
        raise InputError("the tree has no variants")
    if variant not in tree.variants:
        raise unknown("variant", variant, tree.variants)
    return variant


def _choose_sets(
    tree: ConfigTree, gpu: Gpu | None, variant: str | None, include_predicted: bool
) -> tuple[list[SetInFile], list[str]]:
    """Pick the sets for the patch, and warn of those that the user may have expected in it."""
    skipped_ops = ops_without_lists()
    chosen = []
    skipped_by_op: Counter[str] = Counter()
    predicted = plain = pins = 0
    for file in tree:
        is_inductors_own = file.role == "stock" and not file.variant
        is_asked_for = file.variant in (None, variant) and (gpu is None or file.serves(gpu.arch))
        if is_inductors_own or not is_asked_for:
            continue
        pins += len(file.pins)
        for config_set in file.sets:
            if file.op in skipped_ops:
                skipped_by_op[file.op] += 1
            elif config_set.mode == PLAIN:
                plain += 1
            elif config_set.evidence == "predicted" and not include_predicted:
                predicted += 1
            else:
                chosen.append(SetInFile(file, config_set))

    warnings = []
    if predicted:
        warnings.append(f"left out {predicted} predicted sets, which no GPU has timed; --include-predicted uses them")
    if plain:
        warnings.append(
            f"left out {counted(plain, 'set')} for plain compile, since the lists are max-autotune's; "
            "the table's install() still offers such sets"
        )
    if pins:
        warnings.append(
            f"left out {counted(pins, 'pin')}, since a list cannot hold the winner of one exact kernel; "
            "the table's install() still uses pins"
        )
    if others := sum(bool(config.template()) for item in chosen for config in item.config_set.configs):
        warnings.append(
            f"left out {counted(others, 'config')} for other templates than the one whose list is patched; "
            "the table's install() still offers them"
        )
    if narrow := sum(bool(item.config_set.within) for item in chosen):
        warnings.append(
            f"a list serves every shape, so the patch takes the configs of {counted(narrow, 'set')} "
            "beyond the shapes in `within`, where nothing was measured"
        )
    for op, count in skipped_by_op.items():
        sets = "set" if count == 1 else "sets"
        warnings.append(
            f"left out {count} {op} {sets}, since this tool knows of no list for that op in PyTorch's source; "
            "the table's install() still offers such sets"
        )
    return chosen, warnings
