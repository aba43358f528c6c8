"""A set's name says what sets its shapes apart, so the same shapes get the same name in every run."""

from collections.abc import Collection
from itertools import count
from typing import Any

from autotune_configs.conditions import Condition
from autotune_configs.regions import ends
from autotune_configs.schema import OpSchema
from autotune_configs.traits import Choice, Flag, Trait


def set_name(schema: OpSchema, group: Condition, tests: Condition) -> str:
    """A name such as `16bit-m-upto-64-k-unaligned` or `1d-inner-r-over-2K`."""
    words = [_word(schema.trait(name), test) for name, test in (group | tests).items()]
    return "-".join(filter(None, words)) or "all"


def unique(name: str, taken: Collection[str]) -> str:
    return name if name not in taken else next(f"{name}.{n}" for n in count(2) if f"{name}.{n}" not in taken)


def _word(trait: Trait, test: Any) -> str:
    if isinstance(trait, Flag):
        return trait.if_true if test else trait.if_false
    if isinstance(trait, Choice):
        return next((name for name, alike in trait.alike.items() if list(alike) == test), "+".join(test))
    if trait.role == "group":
        return (trait.label or f"{trait.name}-{{}}").format(ends(test)[0])
    if "min" not in test:
        return f"{trait.name}-upto-{_short(test['max'])}"
    if "max" not in test:
        return f"{trait.name}-over-{_short(test['min'] - 1)}"
    return f"{trait.name}-{_short(test['min'] - 1)}-to-{_short(test['max'])}"


def _short(size: int) -> str:
    for shift, unit in ((30, "G"), (20, "M"), (10, "K")):
        if size % (1 << shift) == 0:
            return f"{size >> shift}{unit}"
    return str(size)
