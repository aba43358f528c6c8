"""What `verify` found for one shape in one mode, and what of that is a fault."""

from dataclasses import dataclass, field

from autotune_configs.configs import Config
from autotune_configs.offers import PLAIN, Mode
from autotune_configs.problems import Problem
from tuner.checks.lost_fusions import Unfusable
from tuner.families import OPS
from tuner.workers.answers import Built


@dataclass(frozen=True)
class ShapeCheck:
    """What Inductor offered and compiled, beside what the table wants."""

    problem: Problem
    mode: Mode
    wanted: list[Config]  # by the table
    replaces: bool
    stock: list[Config]  # empty where Inductor calls the library
    offered: list[Config]  # by Inductor, with the table installed
    builds: dict[Config, list[Built]]  # alone and, where the op takes one, with a fused epilogue
    numbers: str | None  # what is wrong with `torch.compile`'s output; None if it was not run
    unfusable: list[Unfusable] = field(default_factory=list)
    kept: list[Config] = field(default_factory=list)  # of stock, by a table that `replaces`: templates it never met
    unused: list[Config] = field(default_factory=list)  # the table's, of templates that Inductor leaves out here

    @property
    def leaves_the_library(self) -> bool:
        """Whether a set takes all of Inductor's Triton configs away."""
        return self.replaces and bool(self.stock) and not self.wanted

    @property
    def faults(self) -> list[str]:
        """Each way in which Inductor departs from the table."""
        expected, offered = set(self._expected()), set(self.offered)
        faults = [f"{config} is not offered" for config in sorted(expected - offered)]
        faults += [f"{config} is offered, and should not be" for config in sorted(offered - expected)]
        if self.mode == PLAIN and len(self.offered) > len(self.stock):
            faults.append(f"plain compile tries {len(self.offered)} configs, and {len(self.stock)} without the table")
        for config, builds in self.builds.items():
            faults += [f"{config}: {build.error}" for build in builds if build.error]
        if self.numbers:
            faults.append(self.numbers)
        return list(dict.fromkeys(faults))  # a config may fail alike alone and fused

    def _expected(self) -> list[Config]:
        if self.mode == PLAIN:
            # A set's first config is expected even where Inductor has none, so that a set without effect is a fault.
            return self.wanted[: max(len(self.stock), 1)] or self.stock
        if not self.stock:  # Inductor has no Triton kernel for this shape
            return []
        if self.replaces:
            return [*self.kept, *self.wanted]
        autotunes = len(self.stock) > 1 or OPS[self.problem.op].has_library
        return [*self.stock, *self.wanted] if autotunes else self.stock
