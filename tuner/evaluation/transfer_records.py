"""Keeping the verdicts of transfer tests in a config tree."""

import logging
from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.files import read_text
from autotune_configs.load import MAX_FILE_BYTES
from autotune_configs.origins import Machine, transfers_to
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree, Transfer
from autotune_configs.targets import major_minor
from autotune_configs.write import flow
from tuner.evaluation.transfer import TransferTest, transfer_tests
from tuner.families import OPS
from tuner.recording import Recording
from tuner.table.data import listed_name, table_entry
from tuner.table.updating import update_tree

log = logging.getLogger(__name__)


def record_transfers(root: Path, recording: Recording, source: str, ops: Collection[str] = OPS) -> list[Path]:
    """Test a tree's sets on a recording, and write the verdicts and the table. Returns the files that changed.

    A pass is added to the sets' `transfers`. A failure removes the passes that vouch for the recording's machine.
    `source` names the recording.
    """
    if not recording.tritons:
        raise InputError("it does not say which Triton it was measured with, so no verdict can be kept; add `triton`")

    def with_verdicts(tree: ConfigTree) -> ConfigTree:
        for test in transfer_tests(tree, recording, source, ops):
            if test.has_verdict:
                tree = _with_verdict(tree, test)
        return tree

    return update_tree(root, with_verdicts)


def _with_verdict(tree: ConfigTree, test: TransferTest) -> ConfigTree:
    """The tree with a verdict on all of a test's sets, or on none: a part of them was not what was tested."""
    judged = {(file.relative_path, entry.name): _judged(entry, test.result) for file, entry in test.sets}
    updated = tree
    for file in tree:
        sets = tuple(judged.get((file.relative_path, entry.name), entry) for entry in file.sets)
        if sets == file.sets:
            continue
        if _has_users_comments(file):
            _ask_for_an_edit(file, test)
            return tree
        updated = updated.with_file(replace(file, sets=sets))
    return updated


def _judged(entry: ConfigSet, result: Transfer) -> ConfigSet:
    """The set with `result` in place of any earlier test on that machine.

    After a failure it keeps no pass that would let it replace Inductor's list there.
    """
    if result in entry.transfers and not result.shortfall:
        return entry
    machine = (result.gpu, result.triton)
    others = tuple(test for test in entry.transfers if (listed_name(test.gpu), major_minor(test.triton)) != machine)
    if not result.shortfall:
        return replace(entry, transfers=(*others, result))
    still_vouched_for = transfers_to(Machine("", *machine), table_entry(replace(entry, transfers=others)))
    return replace(entry, transfers=() if still_vouched_for else others)


def _has_users_comments(file: ConfigFile) -> bool:
    return file.role != "tuned" and file.path is not None and "#" in read_text(file.path, MAX_FILE_BYTES)


def _ask_for_an_edit(file: ConfigFile, test: TransferTest) -> None:
    edit = "remove that machine from" if test.result.shortfall else f"add {flow(asdict(test.result))} to"
    log.warning(
        "%s would lose its comments, so the verdict is not written; %s the `transfers` of the %s sets of %s",
        file.path,
        edit,
        test.title,
        test.origin,
    )
