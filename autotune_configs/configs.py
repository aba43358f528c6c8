"""A config is a value for each of a kernel's knobs. Each kernel family declares its own knobs on a subclass."""

import functools
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TypeVar, get_args

from msgspec import Struct
from msgspec.structs import asdict, fields

from autotune_configs.conditions import Knobs
from autotune_configs.errors import InputError, unknown
from autotune_configs.offers import USUAL_TEMPLATE

ConfigT = TypeVar("ConfigT", bound="Config")


@dataclass(frozen=True, kw_only=True)
class Knob:
    """How a knob behaves. A config's field declares it, as in `block_m: Annotated[int, Knob(is_tile=True)]`."""

    least: int = 1
    most: int = 1 << 24
    power_of_two: bool = False
    is_tile: bool = False  # configs with the same tile are variations of one kernel
    omit_default: bool = False  # YAML and the table leave it out while it has its default
    search_weight: float = 1.0  # under 1 for a knob that changes the compiled code little
    refines: bool = False  # configs that differ only in such knobs are near-copies, of which a shortlist wants few
    doubtful: tuple[int, ...] = ()  # values that the model cannot rank, so that searches and predicted sets try each
    short: str = ""  # its name in a config as the tuner prints it, such as `s` for `num_stages`
    aliases: tuple[str, ...] = ()  # other tools' names for its CSV column
    assumed: int | None = None  # for a CSV that lacks the column; the reader warns
    added_later: bool = False  # after a release: its default is `least`, where it changes no search


class Config(Struct, frozen=True, order=True, cache_hash=True):
    """The base of every config type. Field names are the YAML's keys and the CSV's columns."""

    @classmethod
    def implied_by(cls, knobs: Mapping[str, int]) -> Knobs:
        """Values for the required fields that a config with these knobs has no use for. It may refuse the knobs."""
        return {}

    @classmethod
    def from_knobs(cls: type[ConfigT], knobs: Mapping[str, int]) -> ConfigT:
        """The inverse of `knobs`."""
        return cls(**cls.implied_by(knobs), **knobs)

    def knobs(self) -> Knobs:
        """The config as the YAML and the generated table spell it."""
        omitted = _omitted_defaults(type(self))
        return {name: value for name, value in asdict(self).items() if omitted.get(name) != value}

    def tile(self) -> tuple[int, ...]:
        return tuple(getattr(self, name) for name, knob in knobs_of(type(self)).items() if knob.is_tile)

    def form(self) -> Hashable:
        """Which of an op's kernels the config is written for. It is offered only to problems of the same `form`."""
        return None

    def template(self) -> str:
        """Which of the templates that compete for an op the config is for."""
        return USUAL_TEMPLATE

    def is_subgraph(self) -> bool:
        """Whether Inductor runs several kernels for it, with configs of its own choosing."""
        return False

    def without_ignored_knobs(self: ConfigT, arch: str) -> ConfigT:
        """The config with any knob that this arch ignores at its default, so that one kernel has one name."""
        return self

    def as_stock_compiles(self: ConfigT, arch: str) -> ConfigT:
        """The config without the knobs that Inductor prints for its own entries, but does not give to the compiler."""
        return self

    def with_compiler_defaults(self: ConfigT) -> ConfigT:
        """The config with each knob that is left to the compiler set as the compiler would set it."""
        return self

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.knobs().items())


@functools.cache
def knobs_of(config_type: type[Config]) -> dict[str, Knob]:
    """Each field's declaration, in the fields' order."""
    declared = {}
    for field in fields(config_type):
        knobs = [note for note in get_args(field.type) if isinstance(note, Knob)]
        if not knobs:
            raise TypeError(f"{config_type.__name__}.{field.name} must be declared as Annotated[int, Knob(...)]")
        declared[field.name] = knobs[0]
    return declared


def make_config(config_type: type[ConfigT], knobs: Mapping[str, int]) -> ConfigT:
    """Make a config from a user's values, refusing those that no GPU could take."""
    declared = knobs_of(config_type)
    for name, value in knobs.items():
        if name not in declared:
            raise unknown("knob", name, declared)
        if not declared[name].least <= value <= declared[name].most:
            raise InputError(f"{name} is {value}, and must be from {declared[name].least} to {declared[name].most}")
        if declared[name].power_of_two and value & (value - 1):
            raise InputError(f"{name} is {value}, which is not a power of two")
    required_count = len(declared) - len(config_type.__struct_defaults__)
    given = {*knobs, *config_type.implied_by(knobs)}
    missing = [name for name in config_type.__struct_fields__[:required_count] if name not in given]
    if missing:
        raise InputError(f"the config lacks {', '.join(missing)}")
    return config_type.from_knobs(knobs)


@functools.cache
def _omitted_defaults(config_type: type[Config]) -> dict[str, int]:
    declared = knobs_of(config_type)
    return {field.name: field.default for field in fields(config_type) if declared[field.name].omit_default}
