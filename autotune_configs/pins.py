"""Putting pins into a tree. A pin is the measured winner for one exact kernel."""

import itertools
from collections.abc import Iterable
from dataclasses import replace

from autotune_configs.errors import TunerError
from autotune_configs.sets import ConfigFile, ConfigTree, Pin

__all__ = ["LIBRARY", "MAX_PINS", "PINS_ROLE", "Pin", "in_order", "is_tuners_own", "with_pins"]

PINS_ROLE = "pins"  # the tuner writes an op's pins to <arch>/<op>.pins.yaml
LIBRARY = "library"  # in place of a config, where the vendor's library won
MAX_PINS = 12_000  # in one file; the YAML reader's limit on values allows a few more
_TIME_DIGITS = 4


def with_pins(tree: ConfigTree, arch: str, op: str, pins: Iterable[Pin], variant: str | None = None) -> ConfigTree:
    """The tree with these pins in the tuner's file, each in place of any with its identity. All else is kept."""
    new = [_rounded(pin) for pin in pins]
    if not new:
        return tree
    file = _pin_file(tree, arch, op, variant)
    merged = {pin.identity: pin for pin in (*file.pins, *new)}
    if len(merged) > MAX_PINS:
        raise TunerError(f"{file.relative_path} would hold over {MAX_PINS:,} pins; remove old ones, or use a variant")
    return tree.with_file(replace(file, pins=in_order(merged.values())))


def in_order(pins: Iterable[Pin]) -> tuple[Pin, ...]:
    """As a file lists them, so that a changed pin changes one line."""
    return tuple(sorted(pins, key=lambda pin: (pin.origin, pin.name, pin.key)))


def is_tuners_own(file: ConfigFile) -> bool:
    """Whether the tuner writes its pins to this file. Any other file's pins are a person's, and go before those."""
    return file.role.partition(".")[0] == PINS_ROLE and bool(file.pins)


def _pin_file(tree: ConfigTree, arch: str, op: str, variant: str | None) -> ConfigFile:
    """`<op>.pins.yaml`; or `<op>.pins.2.yaml` if a person's sets have that name, whose comments would be lost."""
    for number in itertools.count(1):
        role = PINS_ROLE if number == 1 else f"{PINS_ROLE}.{number}"
        file = tree.find(arch, op, role, variant) or ConfigFile(arch, op, (), variant, role)
        if file.pins or not file.sets:
            break
    return file


def _rounded(pin: Pin) -> Pin:
    plain_us = None if pin.plain_us is None else _significant(pin.plain_us)
    return replace(pin, time_us=_significant(pin.time_us), plain_us=plain_us)


def _significant(time_us: float) -> float:
    return float(f"{time_us:.{_TIME_DIGITS}g}")
