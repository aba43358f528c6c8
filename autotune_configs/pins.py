"""A pin is the measured winner for one exact kernel. With it, Inductor compiles nothing else and times nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autotune_configs.configs import Config

PINS_ROLE = "pins"  # the tuner writes an op's pins to <arch>/<op>.pins.yaml


@dataclass(frozen=True)
class Pin:
    """It holds a config, or choices that change the code which Inductor generates. With neither, the library won."""

    name: str  # for a reader: Inductor's name for the kernel, or a GEMM's sizes
    key: str  # what the table matches; each family spells its own
    gpu: str
    triton: str  # major.minor
    source: str
    time_us: float
    plain_us: float | None = None  # of what plain compile runs without the pin
    config: Config | None = None
    choices: Mapping[str, int] = field(default_factory=dict)  # such as `splits`
    line: int | None = field(default=None, compare=False)

    @property
    def identity(self) -> tuple[str, str, str]:
        """A newer pin replaces the one of its op that has the same identity."""
        return self.key, self.gpu, self.triton
