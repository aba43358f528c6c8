"""A problem is what a kernel is asked to compute. Each kernel family adds its own fields on a subclass."""

from collections.abc import Hashable
from typing import ClassVar, TypeAlias

from msgspec import Struct
from msgspec.structs import fields

from autotune_configs.conditions import Traits
from autotune_configs.targets import DTYPE_BYTES


class Problem(Struct, frozen=True, order=True, cache_hash=True):
    """The base of every problem type. Field names are the CSV's columns; a new field goes last, with a default."""

    op: str
    dtype: str

    ALWAYS_IN_KEY: ClassVar[tuple[str, ...]] = ()  # fields that `search_key` spells even at their default

    @property
    def element_bytes(self) -> int:
        return DTYPE_BYTES[self.dtype]

    def traits(self) -> Traits:
        """What a set's `when` can test: a value for each trait that the op declares."""
        raise NotImplementedError

    def extent(self) -> tuple[int, ...]:
        """The main sizes. Problems that share them are too alike for one to be a held-out test of another."""
        raise NotImplementedError

    def form(self) -> Hashable:
        """Which of the op's configs can serve the problem: those of the same `form`."""
        return None

    def search_key(self) -> str:
        """The text that seeds this problem's search.

        Fields at their default are left out, so that adding a field changes no existing search, and a run that an
        earlier release began asks the same questions when it resumes.
        """
        spelt = []
        for field in fields(self):
            value = getattr(self, field.name)
            if value != field.default or field.name in self.ALWAYS_IN_KEY:
                spelt.append(f"{field.name}={value!r}")
        return f"{type(self).__name__}({', '.join(spelt)})"


Workload: TypeAlias = dict[Problem, float]  # calls of each problem
