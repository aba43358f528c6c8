"""What Inductor runs for a shape without us. It needs no torch, as the parent reads it too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic

from autotune_configs.configs import ConfigT

ROLES = ("plain", "rival", "descent", "forwarded", "off")  # a log's names for the fields of a Baseline


@dataclass(frozen=True)
class Baseline(Generic[ConfigT]):
    """Inductor's own configs for a shape, besides its max-autotune list."""

    plain: tuple[ConfigT, ...] = ()  # all that plain compile tries; empty where it calls the library, or is not known
    rivals: tuple[ConfigT, ...] = ()  # what max-autotune adds to its list on loading the kernel: halved blocks
    descended: ConfigT | None = None  # where its coordinate descent ends; None if that was not run
    forwarded: tuple[ConfigT, ...] = ()  # on ROCm, its list if the three AMD knobs reached the compiler
    descent_timings: int = field(default=0, compare=False)  # configs that the descent tried; 0 where not known
    switched_off: tuple[ConfigT, ...] = ()  # its lists for the templates that the user's settings leave out

    @property
    def configs(self) -> list[ConfigT]:
        return [*self.essential, *self.switched_off]

    @property
    def essential(self) -> list[ConfigT]:
        """Those without whose times no gain is stated."""
        descended = [self.descended] if self.descended else []
        return list(dict.fromkeys([*self.plain, *self.rivals, *descended, *self.forwarded]))

    @classmethod
    def from_roles(cls, roles: Mapping[ConfigT, Sequence[str]], descent_timings: int = 0) -> "Baseline[ConfigT]":
        plain, rivals, ends, forwarded, off = (tuple(c for c in roles if role in roles[c]) for role in ROLES)
        return cls(plain, rivals, ends[-1] if ends else None, forwarded, descent_timings, off)

    def roles_of(self, config: ConfigT) -> tuple[str, ...]:
        holders = (self.plain, self.rivals, (self.descended,), self.forwarded, self.switched_off)
        return tuple(role for role, configs in zip(ROLES, holders, strict=True) if config in configs)
