"""Many configs as columns, so that the model handles a whole space at once."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from autotune_configs.configs import Config

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class ConfigArray:
    """Configs of one type, as an array. `configs.block_m` is a column, and `configs[3]` is a config."""

    def __init__(self, kind: type[Config], columns: Ints) -> None:
        self.kind = kind
        self.columns = columns  # one row for each field of `kind`

    @classmethod
    def of(cls, kind: type[Config], configs: Iterable[Config]) -> "ConfigArray":
        values = np.fromiter(chain.from_iterable(map(astuple, configs)), np.int64)
        return cls(kind, np.ascontiguousarray(values.reshape(-1, len(kind.__struct_fields__)).T))

    def take(self, which: Mask | Ints) -> "ConfigArray":
        return ConfigArray(self.kind, self.columns[:, which])

    def __getattr__(self, knob: str) -> Ints:
        if knob.startswith("_") or knob not in self.kind.__struct_fields__:
            raise AttributeError(knob)
        return self.columns[self.kind.__struct_fields__.index(knob)]

    def __len__(self) -> int:
        return self.columns.shape[1]

    def __getitem__(self, index: int | np.integer[Any]) -> Config:
        return self.kind(*self.columns[:, index].tolist())

    def __iter__(self) -> Iterator[Config]:
        return (self.kind(*values) for values in self.columns.T.tolist())
