"""What every family's hook into Inductor shares.

The generated table carries this file and each hook, so they import torch only inside functions.
"""

import inspect
import warnings
from collections.abc import Callable
from typing import Any, Protocol

from autotune_configs.conditions import Traits
from autotune_configs.offers import MAX_AUTOTUNE, Mode, Offer


class Ask(Protocol):
    """What the table offers a kernel. In plain mode an offer always replaces; the hook cuts it to stock's length."""

    def __call__(self, device: Any, op: str, traits: Traits, symbolic: bool, mode: Mode = MAX_AUTOTUNE) -> Offer: ...


Patch = tuple[Any, str, Any]  # owner, attribute, new value
# Gives the patches that make Inductor ask the table. On a torch without the hook, it raises AttributeError.
Hook = Callable[[Ask], list[Patch]]


def warn_of_missing_hook(kernels: str, error: Exception) -> None:
    import torch

    warnings.warn(
        f"inductor_tables: {kernels} kernels keep Inductor's own configs, since torch {torch.__version__} lacks "
        f"a hook ({error}). `inductor-tuner generate --pytorch DIR` writes the sets into torch's source instead.",
        stacklevel=2,
    )


def embeddable(*functions: Callable[..., Any]) -> str:
    """The functions' source, for a kernel's module. Inductor quotes it, so no backslash or triple single quote."""
    return "\n".join(["from typing import Any", *map(inspect.getsource, functions)])
