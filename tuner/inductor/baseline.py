"""What Inductor runs for a shape without us. It needs no torch, as the parent reads it too."""

from dataclasses import dataclass
from typing import Generic

from autotune_configs.configs import ConfigT


@dataclass(frozen=True)
class Baseline(Generic[ConfigT]):
    """Inductor's own configs for a shape, besides its max-autotune list."""

    plain: tuple[ConfigT, ...] = ()  # all that plain compile tries; empty where it calls the library, or is not known
    rivals: tuple[ConfigT, ...] = ()  # what max-autotune adds to its list on loading the kernel: halved blocks
    descended: ConfigT | None = None  # where its coordinate descent ends; None if that was not run
    forwarded: tuple[ConfigT, ...] = ()  # on ROCm, its list if the three AMD knobs reached the compiler

    @property
    def configs(self) -> list[ConfigT]:
        descended = [self.descended] if self.descended else []
        return list(dict.fromkeys([*self.plain, *self.rivals, *descended, *self.forwarded]))
