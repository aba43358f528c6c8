"""A program as it is lowered under some pins, and what changed between two such."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from autotune_configs.problems import Problem
from tuner.families import OPS, family_of
from tuner.families.choices import Answer, Site

Answers = dict[str, Answer]  # by a site's key


class Work(NamedTuple):
    """One kernel or library call. Lowerings that have an equal one run the same code."""

    kind: str  # `kernel`, `library`, or `other` for a call that has no problem
    key: str


def work_of(problem: Problem) -> Work:
    """What plain compile runs for a problem. Its key is empty if it cannot be pinned."""
    key = family_of(problem.op).shapes.pin_key(problem) or ""
    return Work("library" if OPS[problem.op].has_library else "kernel", key)


@dataclass
class Program:
    """A place is one node of one graph. It ties a site to its kernels, and the kernels that went to those that came."""

    counts: Counter[Work] = field(default_factory=Counter)
    problems: dict[Work, Problem] = field(default_factory=dict)  # of the work that can be tuned
    places: dict[Work, set[str]] = field(default_factory=lambda: defaultdict(set))
    sites: dict[str, Site] = field(default_factory=dict)
    site_places: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    site_counts: Counter[str] = field(default_factory=Counter)
    symbolic: set[str] = field(default_factory=set)  # the sites that have a symbolic size in any graph
    benchmarked: set[str] = field(default_factory=set)  # what Inductor would have benchmarked all the same

    @classmethod
    def joined(cls, parts: Iterable["Program"]) -> "Program":
        whole = cls()
        for part in parts:
            whole.counts.update(part.counts)
            whole.site_counts.update(part.site_counts)
            whole.problems |= part.problems
            whole.sites |= part.sites
            whole.symbolic |= part.symbolic
            whole.benchmarked |= part.benchmarked
            for work, places in part.places.items():
                whole.places[work] |= places
            for key, places in part.site_places.items():
                whole.site_places[key] |= places
        return whole

    def work_at(self, key: str) -> list[Work]:
        """The kernels and library calls of a site."""
        return [work for work in self.counts if not self.places[work].isdisjoint(self.site_places[key])]


@dataclass(frozen=True)
class Change:
    """Work that went and work that came, with the number of calls, and the sites whose answers did that."""

    sites: frozenset[str]
    gone: dict[Work, int]
    come: dict[Work, int]


def changes_between(before: Program, after: Program, answered: Collection[str]) -> list[Change]:
    """Split the difference into parts that share no place, so that each can be judged alone.

    `answered` are the keys of the sites that got another answer. A part that none of them explains has no sites.
    """
    gone, come = before.counts - after.counts, after.counts - before.counts
    places: dict[Work | str, set[str]] = {key: before.site_places[key] for key in answered}
    places |= {work: before.places[work] | after.places[work] for work in (*gone, *come)}
    changes = []
    for members in _connected(places):
        change = Change(
            sites=frozenset(member for member in members if isinstance(member, str)),
            gone={work: count for work, count in gone.items() if work in members},
            come={work: count for work, count in come.items() if work in members},
        )
        if change.gone or change.come:
            changes.append(change)
    return changes


def _connected(places: dict[Work | str, set[str]]) -> list[set[Work | str]]:
    groups: list[tuple[set[Work | str], set[str]]] = []
    for member, own_places in places.items():
        members, reached, apart = {member}, set(own_places), []
        for other_members, other_places in groups:
            if own_places.isdisjoint(other_places):
                apart.append((other_members, other_places))
            else:
                members |= other_members
                reached |= other_places
        groups = [*apart, (members, reached)]
    return [members for members, _ in groups]
