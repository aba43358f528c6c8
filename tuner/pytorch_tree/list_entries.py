"""Read the entries of one list from Inductor's source, each with its config and its comment."""

import ast
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from tuner.families.source_lists.base import Fragment, SourceList
from tuner.families.source_lists.files import InductorSource
from tuner.pytorch_tree.comment_tags import OUR_MARK, variants_named


@dataclass(frozen=True)
class ListEntry:
    fragment: Fragment
    node: ast.expr
    comment: str
    config: Config | None  # None if it cannot be read
    why_unread: str = ""

    @property
    def variants(self) -> list[str]:
        return variants_named(self.comment)

    @property
    def is_ours(self) -> bool:
        """Whether an earlier patch added it."""
        return OUR_MARK in self.comment


def read_entries(source: InductorSource, source_list: SourceList) -> list[ListEntry]:
    """Read a list's own entries. If it extends another list, that list's entries are left out."""
    fragments = source_list.find(source)
    if source_list.extension:
        of_base = [fragment.node for fragment in source_list.extension.base.find(source)]
        fragments = [fragment for fragment in fragments if fragment.node not in of_base]
    entries = []
    for fragment in fragments:
        for node in fragment.elements:
            entry = read_entry(fragment, node, source, source_list)
            if entry.config is None or source_list.takes_config(entry.config):
                entries.append(entry)
    return entries


def read_entries_with_base(source: InductorSource, source_list: SourceList) -> list[ListEntry]:
    """Read every entry that the list's kernels get, including those of a list that it extends."""
    entries = read_entries(source, source_list)
    if source_list.extension:
        return read_entries(source, source_list.extension.base) + entries
    return entries


def read_entry(fragment: Fragment, node: ast.expr, source: InductorSource, source_list: SourceList) -> ListEntry:
    comment = _comment_of(fragment, node)
    try:
        return ListEntry(fragment, node, comment, source_list.read(node, fragment.file, source))
    except InputError as error:
        return ListEntry(fragment, node, comment, None, error.cause)


def configs_of(entries: Iterable[ListEntry]) -> list[Config]:
    return [entry.config for entry in entries if entry.config]


def list_digest(entries: Iterable[ListEntry]) -> str:
    """Hash the untagged configs. It tells whether a tree's list is still the one that a stock set was imported from."""
    configs = configs_of(entry for entry in entries if not entry.variants)
    text = ";".join(map(str, configs))
    return "digest " + hashlib.sha256(text.encode()).hexdigest()[:8]


def _comment_of(fragment: Fragment, node: ast.expr) -> str:
    """The entry's own comments, or those that head its list if only they have a tag."""
    file = fragment.file
    own_lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
    own = " ".join([file.comments_above(node.lineno), *map(file.comment_on, own_lines)]).strip()
    if variants_named(own) or OUR_MARK in own:
        return own
    heading = _heading_of(fragment)
    return heading if variants_named(heading) else own


def _heading_of(fragment: Fragment) -> str:
    """The comments above a list and on its opening lines. One on a line with an entry is that entry's."""
    entry_lines = {element.lineno for element in fragment.elements}
    comments = [fragment.file.comments_above(fragment.statement.lineno)]
    for line in (fragment.statement.lineno, fragment.node.lineno):
        if line not in entry_lines:
            comments.append(fragment.file.comment_on(line))
    return " ".join(comments).strip()
