"""Add and remove the entries of one list, without changing what any other list holds.

One literal in the source often feeds several lists, such as both vendors'. An entry for only one of them then goes
under a test, which is called its guard here.
"""

import ast
from collections.abc import Callable, Mapping

from autotune_configs.configs import Config
from tuner.families.source_lists.base import EntryCode, Fragment, SourceList
from tuner.families.source_lists.files import InductorSource
from tuner.pytorch_tree.list_entries import ListEntry, read_entries
from tuner.pytorch_tree.text_edits import NewEntry, plus_literal, splice

_VENDOR_TESTS = {"rocm": "torch.version.hip", "cuda": "torch.version.hip is None"}


def add_configs(source: InductorSource, source_list: SourceList, comments: Mapping[Config, str]) -> InductorSource:
    """Add an entry for each config, with its comment."""
    if not comments:
        return source
    if not any(map(source_list.can_grow, source_list.find(source))):
        first, *others = sorted(comments)
        source = _with_a_literal(source, source_list, first, comments[first])
        return add_configs(source, source_list, {config: comments[config] for config in others})
    fragment = fragment_to_grow(source, source_list)
    neighbours = [entry for entry in read_entries(source, source_list) if entry.fragment == fragment]
    added = []
    for config in sorted(comments):
        before = _first_larger(neighbours, config) if source_list.is_sorted else None
        added.append(NewEntry(source_list.write(config, fragment, source), comments[config], before))
    return _insert(source, source_list, added)


def remove_entries(
    source: InductorSource, source_list: SourceList, is_unwanted: Callable[[ListEntry], bool]
) -> InductorSource:
    """Remove entries from the list's literals. An entry that both vendors had is put back for the other one."""
    other_list = source_list.of_other_vendor
    while True:  # one literal at a time, since an edit moves the rest of its file
        entries = read_entries(source, source_list)
        unwanted = [entry for entry in entries if entry.fragment.is_literal and is_unwanted(entry)]
        if not unwanted:
            return source
        fragment = unwanted[0].fragment
        nodes = [entry.node for entry in unwanted if entry.fragment == fragment]
        shared = [entry for entry in read_entries(source, other_list) if entry.node in nodes]
        source = source.with_text(fragment.file, _text_without(fragment, nodes))
        if shared:
            put_back = [NewEntry(EntryCode("", [ast.unparse(entry.node)]), entry.comment) for entry in shared]
            source = _insert(source, other_list, put_back)


def fragment_to_grow(source: InductorSource, source_list: SourceList) -> Fragment:
    """Pick the literal that takes the list's new entries. Raise InputError if this tree has none."""

    def preference(fragment: Fragment) -> tuple[bool, int, int]:
        is_always_read = not fragment.conditions
        guard_count = len(_guards(source, source_list, fragment))
        return is_always_read, -guard_count, len(fragment.elements)

    fragments = [fragment for fragment in source_list.find(source) if source_list.can_grow(fragment)]
    if not fragments:
        raise source_list.unknown_layout(source)
    return max(fragments, key=preference)


def _with_a_literal(source: InductorSource, source_list: SourceList, config: Config, comment: str) -> InductorSource:
    """A list that is all a comprehension gains `+ [...]`, with its first new entry."""
    for fragment in source_list.find(source):
        if fragment.comprehension and fragment.comprehension is getattr(fragment.statement, "value", None):
            entry = NewEntry(source_list.write(config, fragment, source), comment)
            return source.with_text(fragment.file, plus_literal(fragment.file, fragment.statement, entry))
    raise source_list.unknown_layout(source)


def _first_larger(entries: list[ListEntry], config: Config) -> ast.expr | None:
    for entry in entries:
        if entry.config and entry.config > config:
            return entry.node
    return None


def _insert(source: InductorSource, source_list: SourceList, added: list[NewEntry]) -> InductorSource:
    fragment = fragment_to_grow(source, source_list)
    assert isinstance(fragment.node, ast.List)
    guard = " and ".join(_guards(source, source_list, fragment))
    return source.with_text(fragment.file, splice(fragment.file, fragment.node, added=added, guard=guard))


def _guards(source: InductorSource, source_list: SourceList, fragment: Fragment) -> list[str]:
    """The tests that keep a new entry of this fragment out of the other lists that it feeds."""

    def also_feeds(other_list: SourceList) -> bool:
        return any(other.node is fragment.node for other in other_list.find(source))

    guards = []
    if also_feeds(source_list.of_other_vendor):
        guards.append(_VENDOR_TESTS[source_list.vendor])
    if source_list.extension and also_feeds(source_list.extension.base):
        guards.append(source_list.extension.test)
    return guards


def _text_without(fragment: Fragment, nodes: list[ast.expr]) -> str:
    """Give the file's text without these entries. A guard that would be left empty goes too."""
    assert isinstance(fragment.node, ast.List)
    if len(nodes) == len(fragment.node.elts):
        for outer in ast.walk(fragment.statement):
            if not isinstance(outer, ast.List):
                continue
            for element in outer.elts:
                match element:
                    case ast.Starred(ast.IfExp(body=body, orelse=ast.List([]))) if body is fragment.node:
                        return splice(fragment.file, outer, removed=[element])
    return splice(fragment.file, fragment.node, removed=nodes)
