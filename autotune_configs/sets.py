"""Config sets and pins, and the files and trees that hold them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from autotune_configs.conditions import Condition, Traits, covers
from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, Mode
from autotune_configs.problems import Problem
from autotune_configs.targets import vendor_of

FORMAT = 5  # the latest; docs/formats.md says what each added
TEMPLATES_FORMAT = 5  # other templates than the usual one, or none at all
TIMES_FORMAT = 4
EVIDENCE = ("measured", "predicted", "imported")
Evidence = Literal["measured", "predicted", "imported"]

# What a transfer test must show. They are choices, not fits: a loss of 1% is about a recording's noise.
TRANSFER_LEAST_SHAPES = 20
TRANSFER_LEAST_SPEED = 0.99
TRANSFER_LEAST_WORST = 0.95


@dataclass(frozen=True)
class Transfer:
    """A test of a measured set on another GPU or Triton. Speeds are shares of stock's, library included."""

    gpu: str
    triton: str
    shapes: int
    speed: float  # the geometric mean
    worst: float
    source: str  # the recording

    @property
    def shortfall(self) -> str | None:
        """Why these figures are no pass. None if they are one."""
        if self.shapes < TRANSFER_LEAST_SHAPES:
            return f"it needs {TRANSFER_LEAST_SHAPES} shapes, and has {self.shapes}"
        if self.speed < TRANSFER_LEAST_SPEED:
            return f"the mean speed is {self.speed:.3f}x, under {TRANSFER_LEAST_SPEED}x"
        if self.worst < TRANSFER_LEAST_WORST:
            return f"the worst speed is {self.worst:.3f}x, under {TRANSFER_LEAST_WORST}x"
        if self.worst > self.speed:
            return f"the worst speed, {self.worst:g}x, cannot be above the mean, {self.speed:g}x"
        return None


@dataclass(frozen=True)
class Times:
    """The times behind a measured set, and what it claims from them. Speeds are gains over stock, library included."""

    digest: str  # of the file that holds them
    shapes: int
    speed: float  # the geometric mean
    worst: float
    seal: str = ""  # a digest of what the set said when they were taken
    stock_sampled: bool = False  # a recheck timed only some of Inductor's own configs
    not_kept: str | None = None  # the name of a recording that cannot be in the tree; `digest` is then its own
    data: bytes | None = field(default=None, compare=False, repr=False)  # the file; None if it could not be read


@dataclass(frozen=True)
class ConfigSet:
    """Candidates for the shapes that match `when`, one of `within` if it has any, and none of `unless`."""

    name: str
    evidence: Evidence
    source: str
    configs: tuple[Config, ...]
    gpu: str | None = None
    triton: str | None = None
    note: str | None = None
    when: Condition = field(default_factory=dict)
    unless: list[Condition] = field(default_factory=list)  # shapes that a later run took over, or that it would harm
    within: list[Condition] = field(default_factory=list)  # the neighbourhoods of the shapes that it was measured on
    mode: Mode = MAX_AUTOTUNE
    transfers: tuple[Transfer, ...] = ()
    line: int | None = field(default=None, compare=False)
    config_lines: tuple[int, ...] = field(default=(), compare=False)
    times: Times | None = None
    templates: tuple[str, ...] = ()  # those besides the usual one whose lists it was measured against

    @property
    def is_library(self) -> bool:
        """Whether it says that the vendor's library wins, so that Inductor need compile no Triton config."""
        return not self.configs

    @property
    def can_transfer(self) -> bool:
        """Whether a transfer test could let it replace Inductor's list. Plain compile's default is never so lost."""
        return self.evidence == "measured" and self.mode == MAX_AUTOTUNE

    @property
    def passed_transfers(self) -> list[Transfer]:
        """Those of its `transfers` that count."""
        return [transfer for transfer in self.transfers if self.can_transfer and not transfer.shortfall]

    def covers(self, problem: Problem) -> bool:
        return self.covers_traits(problem.traits())

    def covers_traits(self, traits: Traits) -> bool:
        return covers(self.when, self.within, self.unless, traits)


@dataclass(frozen=True)
class Pin:
    """The measured winner for one exact kernel. With it, Inductor compiles nothing else and times nothing.

    It holds a config, or choices that change the code which Inductor generates. With neither, the library won.
    """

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

    @property
    def origin(self) -> tuple[str, str, str]:
        """What a file states once for a group of pins."""
        return self.gpu, self.triton, self.source

    @property
    def is_library(self) -> bool:
        return self.config is None and not self.choices


@dataclass(frozen=True)
class GpuFile:
    """The description of a GPU that the shipped table lacks, or knows by other names. `roofline` reads the text."""

    relative_path: PurePosixPath
    text: str
    path: Path | None = field(default=None, compare=False)  # where it was read


@dataclass(frozen=True)
class ConfigFile:
    """One YAML file of a tree:

    `<arch>/[<variant>/]<op>[.<role>].yaml`. `arch` is `cuda` or `rocm` for what a vendor's archs share.
    """

    arch: str
    op: str
    sets: tuple[ConfigSet, ...]
    variant: str | None = None
    role: str = ""  # `tuned` and `pins` are the tuner's own, `stock` is Inductor's list; any other is a person's
    workload: str | None = None  # what a variant is tuned on
    path: Path | None = field(default=None, compare=False)  # where it was read
    pins: tuple[Pin, ...] = ()
    gpus: tuple[GpuFile, ...] = field(default=(), compare=False)  # of the tree that it was read from
    stated_format: int = field(default=FORMAT, compare=False)  # the one that its text gave

    @property
    def relative_path(self) -> PurePosixPath:
        name = ".".join(filter(None, (self.op, self.role, "yaml")))
        return PurePosixPath(self.arch, self.variant or "", name)

    @property
    def format(self) -> int:
        """The earliest format that can hold it, so that an earlier release reads all the files that it can."""
        if self._names_other_templates() or any(entry.is_library for entry in self.sets):
            return TEMPLATES_FORMAT
        if any(entry.times for entry in self.sets):
            return TIMES_FORMAT
        if self.pins:
            return 3
        return 2 if any(entry.within or entry.transfers or entry.mode != MAX_AUTOTUNE for entry in self.sets) else 1

    def _names_other_templates(self) -> bool:
        configs = [config for entry in self.sets for config in entry.configs] + [pin.config for pin in self.pins]
        return any(entry.templates for entry in self.sets) or any(config and config.template() for config in configs)

    def serves(self, arch: str) -> bool:
        return self.arch in (arch, vendor_of(arch))


@dataclass(frozen=True)
class ConfigTree:
    files: tuple[ConfigFile, ...] = ()
    gpus: tuple[GpuFile, ...] = ()

    def __iter__(self) -> Iterator[ConfigFile]:
        return iter(self.files)

    @property
    def variants(self) -> list[str]:
        return sorted({file.variant for file in self.files if file.variant})

    def find(self, arch: str, op: str, role: str, variant: str | None = None) -> ConfigFile | None:
        wanted = (arch, op, role, variant)
        return next((file for file in self if (file.arch, file.op, file.role, file.variant) == wanted), None)

    def with_file(self, new: ConfigFile) -> "ConfigTree":
        """The tree with `new` in place of any file of its name."""
        others = [file for file in self.files if file.relative_path != new.relative_path]
        return replace(self, files=tuple(sorted([*others, new], key=lambda file: file.relative_path)))

    def with_gpu(self, new: GpuFile) -> "ConfigTree":
        others = [file for file in self.gpus if file.relative_path != new.relative_path]
        return replace(self, gpus=tuple(sorted([*others, new], key=lambda file: file.relative_path)))
