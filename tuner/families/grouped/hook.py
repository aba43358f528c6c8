"""Offer grouped matmul configs where Inductor renders its own, which is after its pruning.

The generated table carries this file.
"""

import inspect
import warnings
from collections.abc import Callable
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from tuner.families.amd_knobs import (
    amd_arguments,
    amd_knob_patches,
    amd_knobs_compiled,
)
from tuner.families.gemm.hook import gemm_dtype
from tuner.families.grouped.rules import GROUPED_DTYPES, GROUPED_MM, grouped_traits
from tuner.families.hooks import Ask, Patch, size_hint, warn_of_missing_hook

GroupedCall = dict[str, Any]  # the arguments of Inductor's lowering, by name
# From the template's arguments for Inductor's first choice: our configs, and whether they replace its own.
GroupedOffer = Callable[[dict[str, Any]], tuple[list[Knobs], bool]]

_GROUPED_OPTIONS = {
    "block_m": "BLOCK_M",
    "block_n": "BLOCK_N",
    "block_k": "BLOCK_K",
    "num_stages": "num_stages",
    "num_warps": "num_warps",
}
_GROUPED_ARGUMENTS = {"kernel_template", "mat_a", "mat_b", "scale_a", "offs", "bias", "out_dtype", "use_fast_accum"}


class OfferingTemplate:
    """Stands for Inductor's template in one lowering, which asks it only where it would use Triton."""

    def __init__(self, stock: Any, offer: GroupedOffer) -> None:
        self.stock, self._offer = stock, offer
        self._ours: list[Knobs] | None = None
        self._replaces = False

    def maybe_append_choice(self, choices: list[Any], **options: Any) -> Any:
        if self._ours is None:
            self._ours, self._replaces = self._offer(options)
            for knobs in self._ours:
                self.stock.maybe_append_choice(choices, **grouped_options_with(options, knobs))
        if self._replaces or grouped_knobs_in(options) in self._ours:
            return None
        return self.stock.maybe_append_choice(choices, **options)


def grouped_patches(ask: Ask) -> list[Patch]:
    from torch._inductor import config

    def offer(call: GroupedCall, options: dict[str, Any]) -> tuple[list[Knobs], bool]:
        try:
            a, b = options["input_nodes"][:2]
            traits, symbolic = grouped_traits_of(a, b, call)
        except (AttributeError, KeyError, TypeError) as error:  # what only a real call can show of another torch
            warn_of_missing_hook("grouped matmul", error)
            return [], False
        if traits is None:
            return [], False
        offered = ask(a.get_device(), GROUPED_MM, traits, symbolic)
        # Inductor has no longer list for an exhaustive search, but whoever asks for one wants none left out.
        return offered.configs, offered.replaces and config.max_autotune_gemm_search_space != "EXHAUSTIVE"

    def lower(stock: Callable[..., Any], call: GroupedCall) -> Any:
        if (config.max_autotune or config.max_autotune_gemm) and (reason := why_torch_lacks_grouped_template()):
            warnings.warn(f"inductor_tables: grouped matmuls keep the library, since {reason}.", stacklevel=2)
        template = OfferingTemplate(call["kernel_template"], lambda options: offer(call, options))
        return stock(**call | {"kernel_template": template})

    return [around_grouped_lowering(lower), *amd_knob_patches()]


def around_grouped_lowering(lower: Callable[[Callable[..., Any], GroupedCall], Any]) -> Patch:
    """Have `lower` called with Inductor's lowering of a plain or a scaled grouped matmul, and with its arguments."""
    from torch._inductor.kernel import mm_grouped

    stock = mm_grouped._tuned_grouped_mm_common
    signature = inspect.signature(stock)
    if not (signature.parameters.keys() >= _GROUPED_ARGUMENTS and hasattr(mm_grouped, "can_use_triton_kernel")):
        raise AttributeError("the lowering of grouped matmuls has other parts")

    def lowering(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs)
        given.apply_defaults()
        return lower(stock, dict(given.arguments))

    vars(lowering)["__signature__"] = signature  # for the next hook
    return mm_grouped, "_tuned_grouped_mm_common", lowering


def why_torch_lacks_grouped_template() -> str | None:
    import torch
    from torch._inductor.kernel import mm_grouped

    # Older lowerings ask for `not torch.version.hip` in this very function.
    if torch.version.hip and "hip" in inspect.unwrap(mm_grouped.can_use_triton_kernel).__code__.co_names:
        return f"torch {torch.__version__} has no Triton template for them on ROCm"
    return None


def grouped_traits_of(a: Any, b: Any, call: GroupedCall) -> tuple[Traits | None, bool]:
    """The traits, or None for dtypes that no set can name; and whether any size is symbolic, and so only a hint."""
    dtype = gemm_dtype(a.get_dtype(), b.get_dtype())
    has_block_scales = call["scale_a"] is not None and "e8m0" in str(call["scale_a"].get_dtype())
    if dtype not in GROUPED_DTYPES or has_block_scales:
        return None, False
    counted = a if call["offs"] is None else call["offs"]
    sizes = [counted.get_size()[0], a.get_size()[-2], b.get_size()[-1], a.get_size()[-1]]
    groups, m, n, k = map(size_hint, sizes)
    operands = f"{len(a.get_size())}d{len(b.get_size())}d"
    layout = grouped_layout(a.get_stride(), b.get_stride())
    traits = grouped_traits(dtype, groups, m, n, k, operands, layout, bool(call["use_fast_accum"]))
    return traits, any(getattr(size, "free_symbols", ()) for size in sizes)


def grouped_layout(a_strides: Any, b_strides: Any) -> str:
    """As the template tells it: by whether K is contiguous."""
    return ("n" if a_strides[-1] == 1 else "t") + ("t" if b_strides[-2] == 1 else "n")


def grouped_options_with(options: dict[str, Any], knobs: Knobs) -> dict[str, Any]:
    """The template's arguments for one of Inductor's choices, with our knobs."""
    ours: dict[str, Any] = {option: knobs[name] for name, option in _GROUPED_OPTIONS.items()}
    return options | ours | amd_arguments(knobs)


def grouped_knobs_in(options: dict[str, Any]) -> Knobs:
    """The config that the template's arguments compile to."""
    return {name: options[option] for name, option in _GROUPED_OPTIONS.items()} | amd_knobs_compiled(options)
