"""A trait is a fact about a shape that a set's `when` can test. Each op declares its own."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, TypeAlias

# What selection does with a trait:
#   group   Shapes that differ in it never share a set, as one's times say nothing about the other's.
#   split   It may divide a group between sets. A size also bounds how far beyond the tuned shapes a set applies.
#   plain   A set for plain compile asks for the tuned value, since no benchmark catches it on an unlike kernel.
#           For a size that a problem may not know, and then has as 0.
#   manual  Nothing. Only a set written by hand tests it.
Role = Literal["group", "split", "plain", "manual"]


@dataclass(frozen=True)
class Size:
    """A whole number from 1, tested by a range: `m: {max: 64}`.

    One that selection splits on must be a field of the problem, or the product of such fields.
    """

    name: str
    role: Role = "split"
    _: KW_ONLY
    product_of: tuple[str, ...] = ()
    alike_up_to: int = 1  # timing any size up to this one speaks for all of them
    smallest_split: int = 1  # no two sets are divided at a smaller size
    optional: bool = False  # a value of 1 means that the kernel lacks this dimension
    label: str = ""  # for a group: its word in a set's name, with `{}` for the value


@dataclass(frozen=True)
class Choice:
    """One of a few names, tested by a list: `dtype: [fp16, bf16]`."""

    name: str
    role: Role
    values: tuple[str, ...]
    _: KW_ONLY
    alike: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # values that form one group, under its name
    splits: tuple[tuple[str, ...], ...] = ()  # for a split: each list of values that may get a set of its own
    optional: bool = False  # a shape may have none of the values, and then has the empty string
    is_rare: bool = False  # for an optional group: a set that does not test it is for the shapes without it
    parse: Callable[[str], str] | None = None  # reads other spellings; by default only the letter case is free

    @property
    def possible_values(self) -> tuple[str, ...]:
        return ("", *self.values) if self.optional else self.values


@dataclass(frozen=True)
class Flag:
    """True or false: `atomic: true`."""

    name: str
    role: Role
    _: KW_ONLY
    if_true: str  # its word in a set's name
    if_false: str = ""


Trait: TypeAlias = Size | Choice | Flag


class UndeclaredTrait(LookupError):
    """Code used a trait that the op does not declare. A user's YAML gets an `InputError` long before this."""
