"""A PyTorch tree's hard-coded configs as config files."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from autotune_configs.errors import InputError
from autotune_configs.sets import ConfigFile, ConfigSet, Evidence
from tuner.pytorch_tree.calls import callee, is_config_call
from tuner.pytorch_tree.entries import Entry, configs_of, digest, read_entries, read_entry, variants_named
from tuner.pytorch_tree.sites import Site
from tuner.pytorch_tree.slots import GEMM_LISTS, SLOTS, Slot
from tuner.pytorch_tree.sources import Source, Sources, read_sources


@dataclass(frozen=True)
class Unread:
    path: Path
    line: int
    text: str
    reason: str
    variants: tuple[str, ...]


@dataclass(frozen=True)
class Imported:
    files: list[ConfigFile]
    unread: list[Unread]


def import_lists(root: Path) -> Imported:
    """Untagged entries become each vendor's stock files, and tagged ones overlays."""
    sources = read_sources(root)
    listed = {slot: read_entries(sources, slot) for slot in SLOTS}
    seen = {entry.node for entries in listed.values() for entry in entries}
    for slot, entry in _tagged_elsewhere(sources, seen):
        listed[slot].append(entry)
    sets: dict[tuple[str, str, str | None], list[ConfigSet]] = defaultdict(list)
    for slot, entries in listed.items():
        for variant, config_set in _as_sets(slot, entries, sources.label):
            sets[slot.vendor, slot.op, variant].append(config_set)
    if not sets:
        raise InputError("unknown layout: no config list could be read in it", root)
    files = [
        ConfigFile(vendor, op, tuple(entries), variant, "imported" if variant else "stock")
        for (vendor, op, variant), entries in sets.items()
    ]
    everything = [entry for entries in listed.values() for entry in entries]
    unread = {*(_unread(entry) for entry in everything if not entry.config), *_orphan_tags(sources, everything)}
    return Imported(
        sorted(files, key=lambda file: file.relative_path), sorted(unread, key=lambda u: (u.path, u.line, u.text))
    )


def _as_sets(slot: Slot, entries: list[Entry], label: str) -> Iterator[tuple[str | None, ConfigSet]]:
    stock = [entry for entry in entries if not entry.variants]
    if configs := configs_of(stock):
        source = ", ".join(filter(None, (label, GEMM_LISTS.get(slot.op), digest(stock))))
        note = (
            "Only the entries that are constants; Inductor computes the others." if len(configs) < len(stock) else None
        )
        kept = configs if slot.is_gemm else dict.fromkeys(configs)
        yield None, ConfigSet(f"stock{slot.suffix}", "imported", source, tuple(kept), note=note, when=slot.when)
    for variant in sorted({variant for entry in entries for variant in entry.variants}):
        tagged = [entry for entry in entries if variant in entry.variants and entry.config]
        # The wrt tags are AMD's, even in a list that its fork shares with CUDA.
        if tagged and (slot.vendor == "rocm" or not variant.startswith("wrt")):
            source = f"{label}, entries tagged {variant} in {tagged[0].site.source.path.name}"
            evidence: Evidence = (
                "predicted" if all(entry.is_ours and "predicted" in entry.comment for entry in tagged) else "imported"
            )
            configs = list(dict.fromkeys(configs_of(tagged)))
            yield variant, ConfigSet(f"{variant}{slot.suffix}", evidence, source, tuple(configs), when=slot.when)


def _tagged_elsewhere(sources: Sources, seen: set[ast.expr]) -> Iterator[tuple[Slot, Entry]]:
    """A fork may keep its tagged entries in a function or constant of its own."""
    for source in sources:
        for owner, statement, call in _config_calls(source) if "wrt" in source.text.lower() else ():
            slot = Slot("rocm", _op_of(call, owner))
            entry = read_entry(Site(source, call, statement, ()), call, sources, slot)
            if call not in seen and any(variant.startswith("wrt") for variant in entry.variants):
                slot = replace(slot, dims=cast(int, entry.config.form() or 1)) if entry.config else slot
                if slot not in SLOTS:
                    slot, entry = replace(slot, dims=1), replace(entry, config=None, why_unread="it is tiled in 2-D")
                yield slot, entry


def _config_calls(source: Source) -> Iterator[tuple[str, ast.stmt, ast.Call]]:
    """Each with the names of what encloses it, and its innermost statement."""
    pending: list[tuple[str, ast.stmt, ast.AST]] = [("", node, node) for node in reversed(source.module.body)]
    while pending:
        owner, statement, node = pending.pop()
        if isinstance(node, ast.Call) and is_config_call(node):
            yield owner, statement, node
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            owner += node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            owner += ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        children = reversed(list(ast.iter_child_nodes(node)))
        pending += [(owner, child if isinstance(child, ast.stmt) else statement, child) for child in children]


def _op_of(call: ast.Call, owner: str) -> str:
    owner, spelt = owner.lower(), ast.unparse(call)
    if str(callee(call)).endswith("GemmConfig"):
        return "scaled_mm" if "scaled" in owner else "int_mm" if "int8" in owner else "mm"
    if "persistent" in owner:
        return "persistent_reduction"
    reduces = callee(call) in ("make_config", "triton_config_reduction") or "R0_BLOCK" in spelt or "RBLOCK" in spelt
    return "reduction" if reduces else "pointwise"


def _orphan_tags(sources: Sources, entries: list[Entry]) -> Iterator[Unread]:
    """A tag on something that was not recognised at all must not pass in silence."""
    for source in sources:
        for number, line in enumerate(source.lines, 1):
            comment = source.comment_on(number) if "wrt" in line.lower() else ""
            near = (e for e in entries if e.site.source is source and number <= (e.node.end_lineno or 0))
            if variants_named(comment) and not any(comment in e.comment and _heads(number, e) for e in near):
                text = line.partition("#")[0].strip() or comment
                yield Unread(
                    source.path,
                    number,
                    text,
                    "it is no call that is known to make a config",
                    tuple(variants_named(comment)),
                )


def _heads(line: int, entry: Entry) -> bool:
    """Whether the line lies in the entry's statement, or in the comments just above it."""
    between = entry.site.source.lines[line - 1 : entry.site.statement.lineno - 1]
    return all(text.lstrip().startswith("#") for text in between)


def _unread(entry: Entry) -> Unread:
    text = ast.unparse(entry.node)
    return Unread(entry.site.source.path, entry.node.lineno, text, entry.why_unread, tuple(entry.variants))
