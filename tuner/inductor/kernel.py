"""What a family's `kernel.py` gives the timers and `verify`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import torch

from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, Mode
from tuner.inductor.baseline import Baseline

FLOAT_DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32, "tf32": torch.float32}


@dataclass(frozen=True)
class Rendered:
    """One config of Inductor's own kernel, ready to compile."""

    autotuner: Any  # Inductor's CachingAutotuner, which holds the kernel
    config: Any  # the triton.Config to compile it with
    extra_args: tuple[Any, ...] = ()  # after the operands; a template takes its grid here
    # For a config that is several kernels: from the operands' `args`, a function that launches them all.
    whole: Callable[[list[Any]], Callable[[], object]] | None = None


@dataclass(frozen=True)
class Workspace:
    """Among `extra_args`: memory that the kernel is lent, and that only a worker with a device can allocate."""

    size_bytes: int


@dataclass(frozen=True)
class Operands:
    """Inputs for one launch, and what eager makes of them."""

    args: list[Any]  # the kernel's arguments in order, without its constexprs
    outputs: list[torch.Tensor]  # those of `args` that it writes
    expected: list[torch.Tensor]
    reset: Callable[[], object]  # before a checked launch: poison plain outputs, restore those updated in place
    tolerance: float = 0.0  # where the arithmetic is coarser than the outputs' dtype
    library: Callable[[], object] | None = None  # the same work in the vendor library
    check_types: bool = False  # against the kernel's signature, for arguments that Inductor's wrapper did not make
    before_launch: Callable[[], object] | None = None  # what the wrapper does before every launch; it is timed too
    results: Callable[[], list[torch.Tensor]] | None = None  # checked in place of outputs that depend on the config


@dataclass(frozen=True)
class EagerProgram:
    """A function for `torch.compile` that contains the kernel, and what it must return."""

    function: Callable[..., Any]
    inputs: list[Any]
    expected: Any
    tolerance: float = 0.0


class Kernel(Protocol):
    """Built as `Kernel(problem)` in a worker, and kept while the problem is in use, so it holds no tensors."""

    def stock_configs(self) -> list[Config]:
        """What the installed Inductor tries under max-autotune, with the knobs that really reach the compiler."""

    def baseline(self) -> Baseline[Any]:
        """What else the installed Inductor tries, in either mode, short of coordinate descent."""

    def render(self, config: Any) -> Rendered: ...

    def operands(self, device: torch.device) -> Operands: ...

    def offered_by_inductor(self, mode: Mode = MAX_AUTOTUNE) -> list[Config]:
        """The configs that Inductor's own lowering comes up with now, with any table that is installed."""

    def as_emitted(self, config: Any, fused: bool, mode: Mode = MAX_AUTOTUNE) -> Rendered:
        """The kernel that `torch.compile` would emit now if this config won. Raises Rejected if it would not fuse."""

    def program(self, device: torch.device) -> EagerProgram | None:
        """None for a kernel that is known only by its source."""


class FusingKernel(Kernel, Protocol):
    """The kernel of an op that has `fuses_epilogue`."""

    def render_fused(self, config: Any) -> Rendered:
        """The config with a typical epilogue fused in, with no table installed. Raises Rejected if there is none."""
