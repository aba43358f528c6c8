"""A slot's entries as its source has them: each one's config, and the variants that its comment names."""

import ast
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from tuner.pytorch_tree.calls import read_config
from tuner.pytorch_tree.sites import Site, find_sites
from tuner.pytorch_tree.slots import Slot
from tuner.pytorch_tree.sources import Sources

_MARK = "inductor-tuner:"
# Without a number, `wrt` is a tag only where it opens a comment; elsewhere it is "with respect to".
_TAG = re.compile(r"\bwrt[_-]?(\d+)\b|#\s*wrt\b(?![_-]?\d)|#\s*variant: ([a-z0-9][a-z0-9_.-]*)", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    site: Site
    node: ast.expr
    config: Config | None
    why_unread: str
    comment: str

    @property
    def variants(self) -> list[str]:
        return variants_named(self.comment)

    @property
    def is_ours(self) -> bool:
        return _MARK in self.comment


def variants_named(comment: str) -> list[str]:
    """The plain `# wrt` came first in AMD's fork, and is taken as wrt1."""
    return list(dict.fromkeys(name.lower() or f"wrt{int(number or 1)}" for number, name in _TAG.findall(comment)))


def comment_for(variant: str | None, evidence: str) -> str:
    tag = "" if not variant else f"{variant} " if re.fullmatch(r"wrt[1-9]\d*", variant) else f"variant: {variant} "
    return f"# {tag}{_MARK} {evidence}"


def read_entries(sources: Sources, slot: Slot) -> list[Entry]:
    sites = find_sites(sources, slot)
    if slot.atomic:
        plain = [site.node for site in find_sites(sources, slot.plain)]
        sites = [site for site in sites if site.node not in plain]
    entries = [read_entry(site, node, sources, slot) for site in sites for node in site.elements]
    return [entry for entry in entries if not entry.config or (entry.config.form() or 1) == slot.dims]


def read_entry(site: Site, node: ast.expr, sources: Sources, slot: Slot) -> Entry:
    try:
        return Entry(site, node, read_config(node, site.source, sources, slot), "", _comment(site, node))
    except InputError as error:
        return Entry(site, node, None, error.cause, _comment(site, node))


def configs_of(entries: Iterable[Entry]) -> list[Config]:
    return [entry.config for entry in entries if entry.config]


def digest(entries: Iterable[Entry]) -> str:
    """Tells whether a tree's list is still the one that a stock file was imported from."""
    configs = configs_of(entry for entry in entries if not entry.variants)
    return "digest " + hashlib.sha256(";".join(map(str, configs)).encode()).hexdigest()[:8]


def _comment(site: Site, node: ast.expr) -> str:
    """The entry's own, unless only the one that heads its list has a tag."""
    source = site.source
    lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
    own = " ".join([source.comments_above(node.lineno), *map(source.comment_on, lines)])
    opening = [site.statement.lineno, site.node.lineno]
    opening = [line for line in opening if all(element.lineno != line for element in site.elements)]
    heading = " ".join([source.comments_above(site.statement.lineno), *map(source.comment_on, opening)])
    return (heading if variants_named(heading) and not variants_named(own) and _MARK not in own else own).strip()
