"""All that this package knows about an op. Kernel families supply it, so no op is named here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.traits import Size, Trait, UndeclaredTrait


@dataclass(frozen=True, eq=False)
class OpSchema:
    config_type: type[Config]
    traits: tuple[Trait, ...]  # in the order in which YAML lists them
    choices: Mapping[str, range] = field(default_factory=dict)  # what a pin's `choices` may hold
    templates: tuple[str, ...] = ()  # those that compete with the usual one

    @cached_property
    def traits_by_name(self) -> dict[str, Trait]:
        return {trait.name: trait for trait in self.traits}

    def trait(self, name: str) -> Trait:
        self._require_declared([name])
        return self.traits_by_name[name]

    def in_order(self, condition: Condition) -> Condition:
        """The condition with its tests in the declared order, so that equal conditions are written alike."""
        self._require_declared(condition)
        return {name: condition[name] for name in self.traits_by_name if name in condition}

    def sizes_of(self, problem: Problem) -> list[Size]:
        """The sizes that selection splits on, without dimensions that this problem lacks."""
        traits = problem.traits()
        self._require_declared(traits)
        sizes = [trait for trait in self.traits if isinstance(trait, Size) and trait.role == "split"]
        return [size for size in sizes if not (size.optional and traits[size.name] == 1)]

    def _require_declared(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.traits_by_name:
                raise UndeclaredTrait(f"{name!r} is not among the op's traits: {', '.join(self.traits_by_name)}")


Schemas: TypeAlias = Mapping[str, OpSchema]  # by op
