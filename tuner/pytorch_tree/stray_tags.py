"""Find AMD's `wrt` tags outside the known lists. A fork may keep such entries in a function or constant of its own."""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tuner.families.source_lists.base import Fragment, SourceList
from tuner.families.source_lists.files import InductorSource, SourceFile
from tuner.pytorch_tree.comment_tags import is_amd_variant, variants_named
from tuner.pytorch_tree.known_lists import known_lists
from tuner.pytorch_tree.list_entries import ListEntry, read_entry


class _ScopedNode(NamedTuple):
    node: ast.AST
    statement: ast.stmt  # the innermost one that holds it
    scope: str  # the names of the classes, functions and variables around it, joined


def stray_entries(source: InductorSource, known: Collection[ast.expr]) -> Iterator[tuple[SourceList, ListEntry]]:
    """Read the tagged config calls that are not among the `known` entries, each with the ROCm list that it suits."""
    rocm_lists = [source_list for source_list in known_lists() if source_list.vendor == "rocm"]
    for file in source:
        if "wrt" not in file.text.lower():
            continue
        for call, statement, scope in _walk(file):
            if not isinstance(call, ast.Call) or call in known:
                continue
            claimants = [source_list for source_list in rocm_lists if source_list.claims(call, scope.lower())]
            if not claimants:
                continue
            entry = read_entry(Fragment(file, call, statement), call, source, claimants[0])
            if any(map(is_amd_variant, entry.variants)):
                yield _with_its_list(entry, claimants)


def unexplained_tags(source: InductorSource, entries: Sequence[ListEntry]) -> Iterator[tuple[SourceFile, int]]:
    """Find the lines whose tag belongs to none of the entries, so that no tag is passed over in silence."""
    for file in source:
        of_file = [entry for entry in entries if entry.fragment.file is file]
        for number, line in enumerate(file.lines, 1):
            is_tagged = "wrt" in line.lower() and variants_named(file.comment_on(number))
            if is_tagged and not any(_is_comment_of(entry, number) for entry in of_file):
                yield file, number


def _with_its_list(entry: ListEntry, claimants: list[SourceList]) -> tuple[SourceList, ListEntry]:
    """Pick the first list that takes the entry's config. If none does, the entry counts as unread."""
    for source_list in claimants:
        if entry.config is None or source_list.takes_config(entry.config):
            return source_list, entry
    reason = f"none of Inductor's {claimants[0].op} lists takes a config with these knobs"
    return claimants[0], replace(entry, config=None, why_unread=reason)


def _walk(file: SourceFile) -> Iterator[_ScopedNode]:
    """Visit every node in the order of the text."""
    stack = [_ScopedNode(statement, statement, "") for statement in reversed(file.module.body)]
    while stack:
        current = stack.pop()
        yield current
        scope = current.scope + _name_given_by(current.node)
        for child in reversed(list(ast.iter_child_nodes(current.node))):
            statement = child if isinstance(child, ast.stmt) else current.statement
            stack.append(_ScopedNode(child, statement, scope))


def _name_given_by(node: ast.AST) -> str:
    match node:
        case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
            return name
        case ast.Assign([target, *_]) | ast.AnnAssign(target):
            return ast.unparse(target)
    return ""


def _is_comment_of(entry: ListEntry, line: int) -> bool:
    """Whether the entry took this line's comment: from within its statement, or from the comments just above that."""
    file = entry.fragment.file
    if line > (entry.node.end_lineno or 0) or file.comment_on(line) not in entry.comment:
        return False
    lines_to_statement = file.lines[line - 1 : entry.fragment.statement.lineno - 1]
    return all(text.lstrip().startswith("#") for text in lines_to_statement)
