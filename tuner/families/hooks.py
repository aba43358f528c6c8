"""What every family's hook into Inductor shares.

The generated table carries this file and each hook, so they import torch only inside functions.
"""

import hashlib
import inspect
import math
import re
import warnings
from collections.abc import Callable, Collection
from typing import Any, Protocol

from autotune_configs.conditions import Traits
from autotune_configs.offers import MAX_AUTOTUNE, USUAL_TEMPLATE, Mode, Offer


class Ask(Protocol):
    """What the table offers a kernel. In plain mode an offer always replaces; the hook cuts it to stock's length.

    Where the default cannot launch, nothing can be worse, so any plain set that covers the shape will do.
    `templates` are those that Inductor is trying for the kernel.
    """

    def __call__(
        self,
        device: Any,
        op: str,
        traits: Traits,
        symbolic: bool,
        mode: Mode = MAX_AUTOTUNE,
        default_cannot_launch: bool = False,
        templates: Collection[str] = (USUAL_TEMPLATE,),
    ) -> Offer: ...


Patch = tuple[Any, str, Any]  # owner, attribute, new value
# Gives the patches that make Inductor ask the table. On a torch without the hook, it raises AttributeError.
Hook = Callable[[Ask], list[Patch]]


class FindPin(Protocol):
    """The pin for a key on this device, or None. `name` is for the report of hits and misses.

    A pin has `config`, the knobs, or `choices`; the library's is an empty dict. Most reductions have no pin for a
    choice, so a lookup that is `optional` counts as no miss. A pin for which `why_unusable` gives a reason is a miss.
    A `peek` is left out of the report altogether.
    """

    def __call__(
        self,
        device: Any,
        op: str,
        key: str,
        name: str,
        optional: bool = False,
        *,
        why_unusable: Callable[[dict[str, Any]], str | None] | None = None,
        peek: bool = False,
    ) -> dict[str, Any] | None: ...


# Gives the patches that make Inductor obey pins. Each hook's patches are applied before the next hook is called, so
# two may wrap one function. The sets' hooks come last.
PinHook = Callable[[FindPin], list[Patch]]


def kernel_key(source: str) -> str:
    """A hash of all that decides which config suits a generated kernel.

    That is its body, size hints, dtypes and alignment. Its name, the mode and the device's number are left out.
    """
    header, _, function = source.rpartition("@triton.jit")
    body = function.partition("(")[2].partition("def get_args(")[0]
    lines = [line.rstrip() for line in body.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    facts = (r"size_hints=\{.*?\}", r"'signature': \{.*?\}", r"'configs': \[\{.*?\}\]", r"'RSPLIT_SIZE': \d+")
    stated = [found for fact in facts for found in re.findall(fact, header)[-1:]]
    return hashlib.sha256("\n".join([*stated, *lines]).encode()).hexdigest()[:16]


def arch_of(properties: Any) -> str:
    """The arch in torch's properties of a GPU."""
    import torch

    return properties.gcnArchName.partition(":")[0] if torch.version.hip else f"sm_{properties.major}{properties.minor}"


def arch_and_shared_bytes(device: Any) -> tuple[str, float]:
    """A device's arch, and the most shared memory that a block may have on it."""
    import torch

    properties = torch.cuda.get_device_properties(device.index or 0)
    limits = (getattr(properties, name, 0) for name in ("shared_memory_per_block", "shared_memory_per_block_optin"))
    return arch_of(properties), max(limits) or math.inf


def size_hint(size: Any) -> int:
    """A size of the graph that is being lowered; for a symbolic one, the value that it was traced with."""
    from torch._inductor.virtualized import V

    hint = getattr(V.graph.sizevars, "optimization_hint", None) or V.graph.sizevars.size_hint
    return int(hint(size))


def library_is_a_backend(setting: str) -> bool:
    """Whether one of Inductor's lists of backends, such as `max_autotune_gemm_backends`, has the vendor's library."""
    from torch._inductor import config

    return "ATEN" in getattr(config, setting, "ATEN").upper().replace(" ", "").split(",")


def order_of_sums_is_fixed() -> bool:
    """Whether the user asked for numbers that no tuning may change."""
    import torch
    from torch._inductor import config

    asked = any(getattr(config, name, False) for name in ("deterministic", "batch_invariant"))
    return asked or torch.are_deterministic_algorithms_enabled()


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
