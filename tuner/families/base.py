"""What a kernel family declares. docs/architecture.md has the recipe for adding one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

import numpy as np
from msgspec.structs import replace

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.offers import USUAL_TEMPLATE, Rules
from autotune_configs.problems import Problem
from autotune_configs.regions import ends
from autotune_configs.schema import OpSchema
from autotune_configs.sets import Pin
from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from roofline.model import Model
from tuner.families.autotuning import Autotuning
from tuner.families.choices import Choices
from tuner.families.hooks import Hook, PinHook
from tuner.families.reading import Readers
from tuner.families.source_lists.base import SourceList
from tuner.families.source_lists.fixes import SourceFix
from tuner.families.switches import Switch
from tuner.formats.tally import Tally

Calls = Iterable[tuple[Problem, int]]  # problems with their call counts
Estimates = Callable[[ConfigArray, Any], Floats]  # from configs and a problem, a time in us for each config


@dataclass(frozen=True, kw_only=True, eq=False)
class Op:
    """One kernel that Inductor picks configs for, under Inductor's name for it."""

    name: str
    dtypes: tuple[str, ...]
    schema: OpSchema
    model: Model
    # A `Kernel` class as `module:class`; only workers import it, since it needs torch. Without one, the op can be
    # replayed, reviewed and put in a table, but not compiled or timed.
    kernel: str | None = None
    has_library: bool = False  # a vendor library does the same work, and is timed beside our configs
    pinned_as_captured: bool = False  # no choice of code changes its kernels, so that search leaves them out
    fuses_epilogue: bool = False  # `verify` then compiles each config fused as well as alone
    lacks_sweeps: bool = False  # no recording times all its configs, so `record` sweeps it unless told otherwise
    # From a problem, a GPU and one of `schema.templates`: that template's configs.
    template_space: Callable[[Any, Gpu, str], ConfigArray] | None = None
    selected_with: str | None = None  # another op whose name, given as `--op`, selects this one too

    @property
    def config_type(self) -> type[Config]:
        return self.schema.config_type

    def space(self, problem: Problem, gpu: Gpu, templates: Collection[str] = (USUAL_TEMPLATE,)) -> ConfigArray:
        """Every config of these templates that is worth considering."""
        spaces = [
            self.template_space(problem, gpu, name) if name and self.template_space else self.model.space(problem, gpu)
            for name in sorted(templates)
        ]
        if len(spaces) == 1:
            return spaces[0]
        return ConfigArray(self.config_type, np.hstack([space.columns for space in spaces]))

    def require_kernel(self) -> str:
        if self.kernel is None:
            raise InputError(f"{self.name} has no kernel to compile or time; it can be tuned only with --replay")
        return self.kernel


class Shapes(ABC):
    """How a family's problems are read and made up. `problem` is always of the family's own type."""

    # A CSV without an `op` column is this family's if it has two of these. `predict --shape` gives them in this order.
    BARE_COLUMNS: ClassVar[tuple[str, ...]] = ()
    BATCH_COLUMN: ClassVar[str | None] = None  # `predict --shape` may give it before the others
    EXTRA_COLUMNS: ClassVar[tuple[str, ...]] = ()  # text columns that `parse` reads beside the problem's fields
    EXTRA_SIZES: ClassVar[tuple[str, ...]] = ()  # the same for whole numbers
    COLUMN_ALIASES: ClassVar[Mapping[str, str]] = {}  # other tools' names for its columns

    @abstractmethod
    def parse(self, op: str | None, dtype: str, cells: Mapping[str, str]) -> Problem:
        """Read a CSV row, or raise InputError. `op` is None only for a family with `BARE_COLUMNS`."""

    def completed(self, problem: Any, cells: Mapping[str, str], tally: Tally) -> Problem:
        """What `parse` read, with the user's choices for what the row leaves out. `tally` is told what is assumed."""
        return problem

    @abstractmethod
    def probes(self, op: Op, when: Condition, gpu: Gpu, configs: Sequence[Config]) -> list[Problem]:
        """The shapes within `when` on which configs are most likely to break a hard limit, the hardest first.

        `configs` are those of the set, where there is one. An empty list means that the GPU runs no such shape.
        """

    def hardest_alike(self, problem: Any) -> Problem:
        """Of the problems that no set can tell from this one, the most likely to break a hard limit."""
        return problem

    @abstractmethod
    def usual_sizes(self, problem: Any) -> Mapping[str, tuple[int, int]]:
        """The least and the largest value that real programs give each size of problems like this one."""

    def resized(self, problem: Any, sizes: dict[str, int], when: Condition) -> Problem:
        """The problem with these sizes, adjusted where `when` asks something of them besides a range."""
        return replace(problem, **sizes)

    def code_key(self, problem: Any) -> Hashable:
        """A key that is equal for problems on which a config compiles to nearly the same code."""
        return problem

    def roominess(self, problem: Any) -> tuple[int, ...]:
        """A sort key. Of those with one `code_key`, the problem with the largest is cross-compiled for all of them."""
        return ()

    def yardstick(self, problem: Any) -> str | None:
        """The name of a library call that does the same work, but that Inductor cannot choose. It is only reported."""
        return None

    def needs_capture(self, problem: Any) -> bool:
        """Whether only the capture of a program has the kernel's source."""
        return False

    def capture_caveat(self, problem: Any) -> str | None:
        """What a capture had to assume of the problem."""
        return None

    def problem_of_pin(self, pin: Pin) -> Problem | None:
        """The problem that a pin is for, where its key tells that."""
        return None

    def takes_sets(self, problem: Any) -> bool:
        """Whether sets can describe the kernel. One that they cannot may be pinned, but must not shape any set."""
        return True

    def pin_key(self, problem: Any) -> str | None:
        """The key under which the family's pin hook looks for this very kernel. None if it cannot be pinned."""
        return None

    def why_pin_is_void(self, op: str, pin: Pin, gpu: Gpu) -> str | None:
        """Why the family's hook would never use a pin, as far as that shows without the kernel."""
        return None

    def pin_name(self, problem: Any) -> str:
        """What a reviewer knows the kernel of a pin by."""
        return str(problem)

    def identity_sample(self, problem: Any) -> tuple[str, Problem]:
        """A name for the problem's kernel, and the problem on which to hash its source for a run's `run.json`."""
        return f"{problem.op} {problem}", problem


class ComputedStock(Protocol):
    """For `diff`, which has no torch: an approximation of a list that Inductor computes from the kernel."""

    def entries(self, problem: Any, gpu: Gpu) -> Iterable[Config]:
        """The entries that are no constants, and so are missing from the stock file."""

    def as_listed(self, config: Any, problem: Any, gpu: Gpu) -> Config | None:
        """What Inductor makes of an entry of its list. None if it drops the entry."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Family:
    """Ops that share a problem type, rules and a hook into Inductor."""

    name: str
    title: str  # for messages, before the word "kernels"
    problem_type: type[Problem]
    ops: tuple[Op, ...]
    shapes: Shapes
    # The generated table carries the modules of these two whole.
    rules: Rules
    hook: Hook
    pin_hooks: tuple[PinHook, ...] = ()  # it carries theirs too
    carried: tuple[str, ...] = ()  # and these other modules, which those import
    # Built-in workloads by name. Families that use the same name add up.
    workloads: Mapping[str, Callable[[], Calls]] = field(default_factory=dict)
    # More of them, which count only for a command that is given an op, or `all`. Programs written against a release
    # read m, n and k from every row of `shapes("default")`, so a later family must add no row there.
    workloads_by_op: Mapping[str, Callable[[], Calls]] = field(default_factory=dict)
    # Built-in workloads of a family whose problems exist only once Inductor has generated them from a program.
    programs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    readers: Readers = field(default_factory=Readers)  # finds its problems in traces, logs and other tools' files
    # `module:function` that finds the problem, or a list of them, in an observed call; only workers import it
    capture: str | None = None
    autotuning: Autotuning = field(default_factory=Autotuning)
    switches: Sequence[Switch] = ()  # the settings that its other templates need
    choices: Choices = field(default_factory=Choices)  # what its pin hooks let a run decide, besides configs
    computed_stock: ComputedStock | None = None
    computed_stock_is_whole: bool = False  # it is exact and needs no stock file, so it serves a replay too
    source_lists: Sequence[SourceList] = ()  # for `import` and `generate --pytorch`, which skip an op that has none
    source_fixes: Sequence[SourceFix] = ()  # other patches that `generate --pytorch` offers
    cross_compiled: tuple[int, int] = (5, 1)  # for each shape of a predicted run: our best configs, and stock's
    usual_compile_s: float = 0.3  # of one config, where none was timed; this is the GEMM template's median
    # Other models that `benchmark` scores beside ours, by name. Each gives None if it is missing or lacks the GPU.
    rivals: Mapping[str, Callable[[Gpu], Estimates | None]] = field(default_factory=dict)
    caveat: str = ""  # what a reader of its predictions must know


def size_within(when: Condition, name: str, typical: int, aligned: bool = True) -> int:
    """A size for a probe: as near `typical` as the condition allows, and a multiple of 16 or not, as asked."""
    low, high = ends(when.get(name, {}))
    least = -(-low // 16) * 16 if high - low >= 16 else low
    size = max(min(typical, high), least)
    rounded_down = size // 16 * 16
    if rounded_down >= low:
        size = rounded_down
    if aligned or size % 16:
        return size
    return size + 1 if size < high else size - 1
