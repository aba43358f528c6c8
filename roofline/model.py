"""What every kernel family's model provides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from msgspec import Struct

from autotune_configs.errors import InputError
from roofline.config_array import ConfigArray, Floats, Ints, Mask
from roofline.gpus import Gpu
from roofline.physics import Physics


class Binary(Struct, frozen=True):
    """What the compiler really made of a config."""

    shared_bytes: int
    registers: int  # for each thread
    spills: int  # 32-bit values of each thread that live in scratch memory
    code_hash: str = ""  # equal for configs that compile to the same code
    compile_s: float = 0.0


@dataclass(frozen=True)
class Breach:
    """The configs that break one rule, and the reason that a user reads for the one at an index."""

    broken: Mask
    reason: Callable[[int], str]


@dataclass(frozen=True)
class Estimate:
    """The uncalibrated time of each config and what makes it up, whether or not the config is legal."""

    time_us: Floats
    terms_us: dict[str, Floats]  # the largest names the bound
    shared_bytes: Ints
    grid_size: Ints
    features: Callable[[], dict[str, Floats]]  # a calibration's inputs; built only when asked for

    def bound(self, index: int) -> str:
        """The name of the largest term of one config."""
        return max(self.terms_us, key=lambda term: self.terms_us[term][index])


@dataclass(frozen=True)
class Counts:
    """The work that any kernel must do for a problem."""

    flops: float
    bytes: float


@dataclass(frozen=True)
class Roof:
    """The units that do a problem's arithmetic: a dtype's matrix instructions, or `vector`."""

    name: str
    peak_tflops: float  # 0 where none is published


class Model(Protocol):
    """Limits and times for one family of kernels. `problem` and `configs` are of that family's types.

    A module with these names is a model. Only `estimate` can be asked for an earlier version of the physics.
    """

    @property
    def FAMILY(self) -> str:
        """The family's name. A calibration serves the model whose family it names."""

    @property
    def OPS(self) -> Sequence[str]:
        """The ops that it covers. A calibration of format 1 names only ops, and its family follows from these."""

    @property
    def PHYSICS(self) -> Sequence[Physics[Any]]:
        """Every released version of its physics, oldest first. The last is the current one."""

    def check_problem(self, problem: Any, gpu: Gpu) -> None:
        """Raise InputError if the GPU lacks the dtype, or the memory."""

    def counts(self, problem: Any) -> Counts:
        """The FLOPs and bytes of the problem, whatever the config."""

    def roof(self, problem: Any, gpu: Gpu) -> Roof: ...

    def floor_us(self, problem: Any, gpu: Gpu) -> float:
        """The plain roofline: no kernel is faster with a cold cache."""

    def space(self, problem: Any, gpu: Gpu) -> ConfigArray:
        """Every config worth considering, clamped to the shape, legal or not, none twice."""

    def hard_limits(self, configs: ConfigArray, problem: Any, gpu: Gpu) -> list[Breach]:
        """Configs that cannot run, or would give wrong numbers."""

    def wasteful(self, configs: ConfigArray, problem: Any, gpu: Gpu) -> list[Breach]:
        """Legal configs never worth a compile: they stall the compiler, or give another config's code."""

    def estimate(
        self,
        configs: ConfigArray,
        problem: Any,
        gpu: Gpu,
        binary: Binary | None = None,
        physics: Physics[Any] | None = None,
    ) -> Estimate:
        """Estimate each config's time by `physics`, or without it by the current version.

        With `binary`, for one config, its true resources stand in for the estimated ones.
        """

    def keep_within(self, calibrated: bool) -> float:
        """Pruning keeps configs estimated within this factor of the best."""


def released_physics(model: Model, version: int) -> Physics[Any]:
    """The version of the model's physics that a stored file names. Raises InputError if this release lacks it."""
    for physics in model.PHYSICS:
        if physics.version == version:
            return physics
    raise InputError(
        f"it needs version {version} of the {model.FAMILY} physics, and this release has 1 to "
        f"{model.PHYSICS[-1].version}; upgrade inductor-tuner"
    )
