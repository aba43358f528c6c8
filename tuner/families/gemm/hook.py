"""Offer GEMM configs through Inductor's own templates."""

import inspect
import math
from collections.abc import Iterator
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.targets import TORCH_DTYPES
from tuner.families.amd_knobs import (
    AMD_DEFAULTS,
    amd_knob_patches,
    amd_options,
    knobs_that_torch_forwards,
    to_the_compiler,
)
from tuner.families.gemm.rules import GEMM_OPS, gemm_traits
from tuner.families.hooks import Ask, Patch, size_hint, warn_of_missing_hook

_TEMPLATE_KEYS = {
    "block_m": "BLOCK_M",
    "block_n": "BLOCK_N",
    "block_k": "BLOCK_K",
    "num_stages": "num_stages",
    "num_warps": "num_warps",
    "group_m": "GROUP_M",
}


def gemm_patches(ask: Ask) -> list[Patch]:
    """Patch `InductorChoices` itself, so that a user's own subclass keeps its slot and inherits the table."""
    from torch._inductor import config
    from torch._inductor.choices import InductorChoices

    stock_choices = InductorChoices.get_ktc
    if list(inspect.signature(stock_choices).parameters)[1:4] != ["kernel_inputs", "template", "op_name"]:
        raise AttributeError("InductorChoices.get_ktc takes other arguments")

    def get_ktc(self: Any, kernel_inputs: Any, template: Any, op_name: str, *args: Any, **kwargs: Any) -> Iterator[Any]:
        choices = stock_choices(self, kernel_inputs, template, op_name, *args, **kwargs)
        ours = template.uid in ("triton::mm", "triton::bmm") and op_name in GEMM_OPS
        if not ours or config.max_autotune_gemm_search_space == "EXHAUSTIVE":
            return choices
        stock = list(choices)  # empty where Inductor does not autotune
        try:
            return iter(_with_offer(stock, kernel_inputs, op_name, ask) if stock else stock)
        except (AttributeError, KeyError, TypeError) as error:  # what only a real call can show of another torch
            warn_of_missing_hook("GEMM", error)
            return iter(stock)

    return [(InductorChoices, "get_ktc", get_ktc), *amd_knob_patches(), *_distributed_patches()]


def _with_offer(stock: list[Any], inputs: Any, op: str, ask: Ask) -> list[Any]:
    traits, symbolic = gemm_traits_of(inputs)
    if traits is None:
        return stock
    configs, replaces = ask(inputs.device(), op, traits, symbolic)
    kept = [] if replaces else stock
    present = [compiled_knobs(choice) for choice in kept]
    return kept + [choice_with(stock[0], knobs) for knobs in configs if knobs not in present]


def choice_with(stock: Any, knobs: Knobs) -> Any:
    """A copy of one of Inductor's choices with our knobs, so it keeps the epilogue and precision of the op."""
    import sympy
    import torch
    from torch._inductor.virtualized import V

    k = stock.inputs.mnk_symbolic()[2]
    kwargs = {name: value for name, value in stock.params.to_kwargs().items() if name not in AMD_DEFAULTS}
    kwargs |= {key: knobs[name] for name, key in _TEMPLATE_KEYS.items()}
    kwargs["EVEN_K"] = V.graph.sizevars.statically_known_true(sympy.Eq(sympy.Mod(k, knobs["block_k"]), 0))
    if torch.version.hip:
        amd = amd_options(knobs)
        kwargs |= amd | to_the_compiler(amd)
    return type(stock)(stock.template, type(stock.params)(kwargs), stock.extra_kwargs, stock.layout, stock.inputs)


def compiled_knobs(choice: Any) -> Knobs:
    """The config that a choice will compile to, which for a stock one on ROCm is not the config that it prints."""
    kwargs = choice.params.to_kwargs()
    reaching = _backend_options(kwargs)
    if reaching is None:
        reaching = {name: kwargs[name] for name in knobs_that_torch_forwards() if name in kwargs}
    amd = {name: value for name, value in reaching.items() if value != AMD_DEFAULTS.get(name, value)}
    return {name: kwargs[key] for name, key in _TEMPLATE_KEYS.items()} | amd


def _backend_options(kwargs: dict[str, Any]) -> Knobs | None:
    return kwargs.get("triton_meta", {}).get("backend_options")


def _distributed_patches() -> list[Patch]:
    """Keep a winner's compiler options when one rank autotunes for the others.

    Inductor sends a choice as its printed knobs, which leave out `triton_meta`. The other ranks need no table for this.
    """
    try:
        from torch._inductor.distributed_autotune import _SerializedChoice
    except ImportError:  # this torch has no distributed autotuning
        return []
    stock_init = _SerializedChoice.__init__

    def init(self: Any, index: int, choice: Any, *args: Any, **kwargs: Any) -> None:
        stock_init(self, index, choice, *args, **kwargs)
        template_choice = choice.annotations.get("ktc")
        if template_choice and (options := _backend_options(template_choice.params.to_kwargs())):
            self.kwargs |= to_the_compiler(options)

    return [(_SerializedChoice, "__init__", init)]


def gemm_traits_of(inputs: Any) -> tuple[Traits | None, bool]:
    """The traits, or None for a dtype that no set can name; and whether any size is symbolic, and so only a hint."""
    a, b = inputs.mat1mat2()
    dtype = gemm_dtype(a.get_dtype(), b.get_dtype())
    if dtype is None:
        return None, False
    sizes = [*inputs.mnk_symbolic(), math.prod(a.get_size()[:-2])]
    m, n, k, batch = map(size_hint, sizes)
    layout = layout_letter(a.maybe_get_stride()) + layout_letter(b.maybe_get_stride())
    return gemm_traits(dtype, m, n, k, layout, batch), any(getattr(size, "free_symbols", ()) for size in sizes)


def gemm_dtype(of_a: Any, of_b: Any) -> str | None:
    """Our name for the operands' dtype, if there is one."""
    import torch

    dtype = TORCH_DTYPES.get(str(of_a)) if str(of_b) in TORCH_DTYPES else None
    return "tf32" if dtype == "fp32" and torch.backends.cuda.matmul.fp32_precision == "tf32" else dtype


def layout_letter(strides: Any) -> str:
    return "t" if strides and size_hint(strides[-2]) == 1 and size_hint(strides[-1]) != 1 else "n"
