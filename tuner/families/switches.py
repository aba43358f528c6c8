"""Inductor's settings that turn a template on."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Switch:
    """A setting without which Inductor leaves some of an op's templates out."""

    title: str  # for a reader, after "switching on"
    templates: tuple[str, ...]
    setting: str  # in `torch._inductor.config`
    variable: str  # of the environment, from which that setting takes its default
    on_value: int
    on_by_default: tuple[str, ...] = ()  # vendors

    def is_set_in(self, variables: Mapping[str, str]) -> bool:
        return variables.get(self.variable, "0") != "0"

    def __str__(self) -> str:
        return f"{self.title} ({self.variable}={self.on_value})"
