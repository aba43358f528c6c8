"""The knobs of a kernel. Field names are the YAML's keys and the CSV's column names."""

from collections.abc import Mapping
from typing import ClassVar, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from autotune_configs import lookup
from autotune_configs.errors import InputError, unknown
from autotune_configs.problems import Problem

_LARGEST_KNOB = 1 << 24


class _Knobs(Struct, frozen=True, order=True, cache_hash=True):
    POWERS_OF_TWO: ClassVar[tuple[str, ...]]
    UNSET: ClassVar[Mapping[str, int]]  # knobs that are not written while they have this value

    def knobs(self) -> lookup.Knobs:
        """The config as the YAML and the generated table spell it."""
        return {name: value for name, value in asdict(self).items() if self.UNSET.get(name) != value}

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.knobs().items())


class GemmConfig(_Knobs, frozen=True):
    block_m: int
    block_n: int
    block_k: int
    num_stages: int
    num_warps: int
    group_m: int = 8
    waves_per_eu: int = 0  # 0 leaves it, and the next knob, to the compiler
    matrix_instr_nonkdim: int = 0
    kpack: int = 1

    POWERS_OF_TWO = ("block_m", "block_n", "block_k", "num_warps", "matrix_instr_nonkdim", "kpack")
    UNSET = lookup.AMD_DEFAULTS

    def __str__(self) -> str:
        short = {"waves_per_eu": "waves", "matrix_instr_nonkdim": "mfma", "kpack": "kpack"}
        amd = "".join(f" {short[name]}{value}" for name, value in self.knobs().items() if name in short)
        tile = f"{self.block_m}x{self.block_n}x{self.block_k}"
        return f"{tile} s{self.num_stages} w{self.num_warps} g{self.group_m}{amd}"


class LoopConfig(_Knobs, frozen=True):
    """A block of 0 belongs to a dimension that the kernel does not tile."""

    xblock: int
    yblock: int = 0
    zblock: int = 0
    rblock: int = 0
    num_warps: int = 0  # 0 leaves it to Inductor
    num_stages: int = 1
    waves_per_eu: int = 0

    POWERS_OF_TWO = ("xblock", "yblock", "zblock", "rblock", "num_warps")
    UNSET: ClassVar = {"yblock": 0, "zblock": 0, "rblock": 0, "num_warps": 0, "num_stages": 1, "waves_per_eu": 0}


Config: TypeAlias = GemmConfig | LoopConfig
ConfigT = TypeVar("ConfigT", bound=Config)

CONFIG_TYPES: dict[str, type[Config]] = {
    **dict.fromkeys(lookup.GEMM_OPS, GemmConfig),
    **dict.fromkeys(lookup.LOOP_OPS, LoopConfig),
}


def make_config(kind: type[ConfigT], knobs: Mapping[str, int]) -> ConfigT:
    """A config from a user's values, refusing those that no GPU could take."""
    fields = kind.__struct_fields__
    for name, value in knobs.items():
        if name not in fields:
            raise unknown("knob", name, fields)
        least = 0 if kind.UNSET.get(name) == 0 else 1
        if not least <= value <= _LARGEST_KNOB:
            raise InputError(f"{name} is {value}, and must be from {least} to {_LARGEST_KNOB}")
        if name in kind.POWERS_OF_TWO and value & (value - 1):
            raise InputError(f"{name} is {value}, which is not a power of two")
    required = fields[: len(fields) - len(kind.__struct_defaults__)]
    if missing := [name for name in required if name not in knobs]:
        raise InputError(f"the config lacks {', '.join(missing)}")
    return kind(**knobs)


def clamped(config: Config, problem: Problem, arch: str) -> Config:
    """The config that Inductor compiles when a set offers `config` for this problem."""
    return type(config)(**lookup.clamp(arch, problem.op, config.knobs(), problem.traits()))
