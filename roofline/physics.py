"""A version of a model's physics: its constants, and the inputs that it gives a calibration.

A calibration corrects the errors of the version that it was fitted on, so a released version never changes and is
never removed. docs/model.md says how to add one.
"""

from dataclasses import dataclass
from typing import Generic, TypeVar

ConstantsT = TypeVar("ConstantsT")


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The names of everything that a calibration reads. A file with any other input, or without one, is refused."""

    knobs: tuple[str, ...]  # fields of the config; one that is not listed is not read
    terms: tuple[str, ...]  # keys of `Estimate.terms_us`
    optional_terms: tuple[str, ...] = ()  # keys that only some GPUs have; on the others they take no time
    shape_features: tuple[str, ...] = ()  # keys of `Estimate.features()` with one number for the whole problem
    config_features: tuple[str, ...] = ()  # keys of it with a number for each config

    @property
    def required(self) -> list[str]:
        """Every input that all GPUs have, as a calibration names it."""
        return [*self.knobs, *map(share_of, self.terms), *self.shape_features, *self.config_features]

    @property
    def optional(self) -> list[str]:
        return [share_of(term) for term in self.optional_terms]


@dataclass(frozen=True, eq=False)
class Physics(Generic[ConstantsT]):
    """One version. The constants are the model's own business: nothing in `roofline` reads them."""

    version: int
    constants: ConstantsT
    inputs: Inputs


def share_of(term: str) -> str:
    """The name of the input that holds a term's share of the estimated time."""
    return f"{term} share"
