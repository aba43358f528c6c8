"""Changing one slot's entries without changing what any other slot gets."""

import ast
from collections.abc import Callable, Mapping

from msgspec.structs import astuple

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from tuner.families.loops.types import LoopConfig
from tuner.pytorch_tree.calls import POINTWISE_HELPERS, callee, spell_config
from tuner.pytorch_tree.entries import Entry, read_entries
from tuner.pytorch_tree.sites import Site, find_sites
from tuner.pytorch_tree.slots import Slot
from tuner.pytorch_tree.sources import Sources
from tuner.pytorch_tree.text_edits import NewEntry, splice

_VENDOR_TESTS = {"rocm": "torch.version.hip", "cuda": "torch.version.hip is None"}
_ATOMIC_TEST = 'inductor_meta.get("atomic_add_found")'
_UNORDERED = ("pointwise", "reduction")


def remove_entries(sources: Sources, slot: Slot, unwanted: Callable[[Entry], bool]) -> Sources:
    """An entry of a list that both vendors share stays for the other one."""
    while doomed := [entry for entry in read_entries(sources, slot) if entry.site.is_list and unwanted(entry)]:
        site = doomed[0].site
        nodes = [entry.node for entry in doomed if entry.site == site]
        theirs = [entry for entry in read_entries(sources, slot.of_other_vendor) if entry.node in nodes]
        sources = sources.with_text(site.source, splice(site.source, *_without_empty_guard(site, nodes)))
        kept = [NewEntry("", [ast.unparse(entry.node)], entry.comment) for entry in theirs]
        sources = _insert(sources, slot.of_other_vendor, kept) if kept else sources
    return sources


def add_configs(sources: Sources, slot: Slot, comments: Mapping[Config, str]) -> Sources:
    if not comments:
        return sources
    site = home_of(sources, slot)
    # Persistent reductions take their list's first and last entries as the least and the largest.
    in_order = [entry for entry in read_entries(sources, slot) if entry.site == site and slot.op not in _UNORDERED]
    added = []
    for config in sorted(comments):
        before = next(
            (entry.node for entry in in_order if entry.config and astuple(entry.config) > astuple(config)), None
        )
        if isinstance(config, LoopConfig) and slot.op == "persistent_reduction":
            added.append(NewEntry("", [str(config.xblock)], comments[config], before))
        else:
            helper = _helper(sources, slot)
            added.append(NewEntry(helper, spell_config(config, helper, site.source, sources), comments[config], before))
    return _insert(sources, slot, added)


def home_of(sources: Sources, slot: Slot) -> Site:
    """Where new entries go: a list that max-autotune always reads, and the slot's own where it has one."""
    sites = [site for site in find_sites(sources, slot) if site.is_list]
    if slot.op == "persistent_reduction":
        sites = [site for site in sites if any(isinstance(element, ast.Constant) for element in site.elements)]
    if not sites:
        raise _unknown_layout(sources, slot)
    return max(sites, key=lambda site: (not site.conditions, -len(_guards(sources, slot, site)), len(site.elements)))


def _insert(sources: Sources, slot: Slot, added: list[NewEntry]) -> Sources:
    site = home_of(sources, slot)
    assert isinstance(site.node, ast.List)
    guard = " and ".join(_guards(sources, slot, site))
    return sources.with_text(site.source, splice(site.source, site.node, (), added, guard))


def _guards(sources: Sources, slot: Slot, site: Site) -> list[str]:
    """The tests that keep an entry of this list from the other slots that read it."""
    rivals = {_VENDOR_TESTS[slot.vendor]: slot.of_other_vendor} | ({_ATOMIC_TEST: slot.plain} if slot.atomic else {})
    return [test for test, rival in rivals.items() if site.node in (other.node for other in find_sites(sources, rival))]


def _without_empty_guard(site: Site, nodes: list[ast.expr]) -> tuple[ast.List, list[ast.expr]]:
    """The list to splice and the elements to drop: a guard goes with its last entry."""
    assert isinstance(site.node, ast.List)
    if len(nodes) == len(site.node.elts):
        for outer in (node for node in ast.walk(site.statement) if isinstance(node, ast.List)):
            for element in outer.elts:
                match element:
                    case ast.Starred(ast.IfExp(body=body, orelse=ast.List([]))) if body is site.node:
                        return outer, [element]
    return site.node, nodes


def _helper(sources: Sources, slot: Slot) -> str:
    """The callable that makes a config where the slot's entries stand."""
    if slot.is_gemm:
        name = "ROCmGemmConfig" if slot.vendor == "rocm" else "GemmConfig"
        found = [name] if sources.definition(name) else []
    else:
        used = [callee(node) for node in ast.walk(home_of(sources, slot).statement)]
        used += [callee(element) for site in find_sites(sources, slot) for element in site.elements]
        helpers = POINTWISE_HELPERS if slot.op == "pointwise" else ("make_config",)
        found = [name for name in used if name and name in helpers]
    if not found:
        raise _unknown_layout(sources, slot)
    return found[0]


def _unknown_layout(sources: Sources, slot: Slot) -> InputError:
    return InputError(f"unknown layout: {slot} is not as torch 2.11 to 2.16 write it; nothing changed", sources.root)
