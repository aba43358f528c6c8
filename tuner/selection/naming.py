"""A class's name says what sets it apart, so the same class has the same name in every run."""

from collections.abc import Collection
from itertools import count
from typing import Any

from autotune_configs.lookup import Condition
from autotune_configs.regions import ends


def class_name(kind: Condition, tests: Condition) -> str:
    """Such as `16bit-m-upto-64-k-unaligned`, or `1d-inner-r-over-2K`."""
    return "-".join(filter(None, (_word(name, test) for name, test in (kind | tests).items())))


def unique(name: str, taken: Collection[str]) -> str:
    return name if name not in taken else next(f"{name}.{n}" for n in count(2) if f"{name}.{n}" not in taken)


def _word(name: str, test: Any) -> str:
    if name == "dims":
        return f"{ends(test)[0]}d"
    if name == "atomic":
        return name if test else ""
    if name.endswith("_aligned"):
        return name.replace("_", "-" if test else "-un")
    if isinstance(test, list):
        return "16bit" if name == "dtype" and len(test) > 1 else "+".join(test)
    if "min" not in test:
        return f"{name}-upto-{_short(test['max'])}"
    if "max" not in test:
        return f"{name}-over-{_short(test['min'] - 1)}"
    return f"{name}-{_short(test['min'] - 1)}-to-{_short(test['max'])}"


def _short(size: int) -> str:
    for shift, unit in ((30, "G"), (20, "M"), (10, "K")):
        if size % (1 << shift) == 0:
            return f"{size >> shift}{unit}"
    return str(size)
