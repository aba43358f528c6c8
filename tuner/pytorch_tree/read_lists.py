"""Turn the hard-coded configs of a PyTorch tree into config files."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.sets import ConfigFile, ConfigSet, Evidence
from tuner.families.source_lists.base import SourceList
from tuner.families.source_lists.files import InductorSource
from tuner.pytorch_tree.checkout import read_source
from tuner.pytorch_tree.comment_tags import is_amd_variant, variants_named
from tuner.pytorch_tree.known_lists import is_all_constants, known_lists, ops_without_lists
from tuner.pytorch_tree.list_entries import ListEntry, configs_of, list_digest, read_entries
from tuner.pytorch_tree.stray_tags import stray_entries, unexplained_tags


@dataclass(frozen=True)
class UnreadEntry:
    """A list's entry, or a tagged line, that gave no config."""

    path: Path
    line: int
    text: str
    reason: str
    variants: tuple[str, ...]


@dataclass(frozen=True)
class ImportedLists:
    files: list[ConfigFile]
    unread: list[UnreadEntry]
    skipped_ops: list[str]  # whose families do not say where their lists are


def import_lists(root: Path) -> ImportedLists:
    """Read a PyTorch tree's lists. Untagged entries give each vendor's stock files, and tagged ones give variants."""
    source = read_source(root)
    entries_by_list = {source_list: read_entries(source, source_list) for source_list in known_lists()}
    all_entries: list[ListEntry] = []
    for entries in entries_by_list.values():
        all_entries += entries
    for source_list, entry in stray_entries(source, {entry.node for entry in all_entries}):
        entries_by_list[source_list].append(entry)
        all_entries.append(entry)
    files = _config_files(entries_by_list, source.release)
    if not files:
        raise InputError("unknown layout: no config list could be read in it", root)
    return ImportedLists(files, _unread_entries(source, all_entries), ops_without_lists())


def _config_files(entries_by_list: dict[SourceList, list[ListEntry]], release: str) -> list[ConfigFile]:
    sets_by_file: dict[tuple[str, str, str | None], list[ConfigSet]] = defaultdict(list)
    for source_list, entries in entries_by_list.items():
        stock = _stock_set(source_list, entries, release)
        if stock:
            sets_by_file[source_list.vendor, source_list.op, None].append(stock)
        for variant, config_set in _variant_sets(source_list, entries, release):
            sets_by_file[source_list.vendor, source_list.op, variant].append(config_set)
    files = []
    for (vendor, op, file_variant), sets in sets_by_file.items():
        role = "imported" if file_variant else "stock"
        files.append(ConfigFile(vendor, op, tuple(sets), file_variant, role))
    return sorted(files, key=lambda file: file.relative_path)


def _stock_set(source_list: SourceList, entries: list[ListEntry], release: str) -> ConfigSet | None:
    """Make a set of the list's untagged entries, if any can be read."""
    untagged = [entry for entry in entries if not entry.variants]
    configs = configs_of(untagged)
    if not configs:
        return None
    note = None
    if len(configs) < len(untagged):
        note = "Only the entries that are constants; Inductor computes the others."
    if not is_all_constants(source_list):  # several branches of its code may name the same config
        configs = list(dict.fromkeys(configs))
    origin = ", ".join(filter(None, (release, source_list.name_in_source, list_digest(untagged))))
    return ConfigSet(f"stock{source_list.suffix}", "imported", origin, tuple(configs), note=note, when=source_list.when)


def _variant_sets(source_list: SourceList, entries: list[ListEntry], release: str) -> Iterator[tuple[str, ConfigSet]]:
    """Make a set for each variant that the list's entries are tagged with."""
    entries_by_variant = defaultdict(list)
    for entry in entries:
        if entry.config:
            for variant in entry.variants:
                entries_by_variant[variant].append(entry)
    for variant, tagged in entries_by_variant.items():
        if is_amd_variant(variant) and source_list.vendor != "rocm":
            continue  # AMD's fork also tags entries of lists that it shares with CUDA
        all_predicted = all(entry.is_ours and "predicted" in entry.comment for entry in tagged)
        evidence: Evidence = "predicted" if all_predicted else "imported"
        origin = f"{release}, entries tagged {variant} in {tagged[0].fragment.file.path.name}"
        configs = tuple(dict.fromkeys(configs_of(tagged)))
        yield variant, ConfigSet(f"{variant}{source_list.suffix}", evidence, origin, configs, when=source_list.when)


def _unread_entries(source: InductorSource, entries: list[ListEntry]) -> list[UnreadEntry]:
    unread = set()  # an entry of a shared list comes once for each vendor
    for entry in entries:
        if entry.config is None:
            path, code = entry.fragment.file.path, ast.unparse(entry.node)
            unread.add(UnreadEntry(path, entry.node.lineno, code, entry.why_unread, tuple(entry.variants)))
    for file, line in unexplained_tags(source, entries):
        comment = file.comment_on(line)
        code = file.lines[line - 1].partition("#")[0].strip()
        reason = "it has a tag, but is not a call that is known to make a config"
        unread.add(UnreadEntry(file.path, line, code or comment, reason, tuple(variants_named(comment))))
    return sorted(unread, key=lambda entry: (entry.path, entry.line, entry.text, entry.reason))
