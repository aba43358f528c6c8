"""Offer GEMM configs through Inductor's own templates."""

import functools
import inspect
import math
from collections.abc import Iterator
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.targets import TORCH_DTYPES
from tuner.families.amd_knobs import (
    AMD_DEFAULTS,
    amd_arguments,
    amd_knob_patches,
    amd_knobs_compiled,
    backend_options_in,
    to_the_compiler,
)
from tuner.families.gemm.rules import GEMM_OPS, gemm_traits
from tuner.families.gemm.templates import (
    BLACKWELL,
    BLOCKWISE,
    DECOMPOSE_K,
    SCALE_BLOCK,
    TEMPLATES_BY_UID,
    gemm_template_of,
    scaling_of,
    specialises_warps,
    template_knobs,
)
from tuner.families.hooks import Ask, Patch, size_hint, warn_of_missing_hook

_TEMPLATE_KEYS = {
    "block_m": "BLOCK_M",
    "block_n": "BLOCK_N",
    "block_k": "BLOCK_K",
    "num_stages": "num_stages",
    "num_warps": "num_warps",
    "group_m": "GROUP_M",
}
_COMPETING = "inductor_tables_templates"  # on a GEMM's inputs: the templates that Inductor is asking about


def gemm_patches(ask: Ask) -> list[Patch]:
    """Patch `InductorChoices` itself, so that a user's own subclass keeps its slot and inherits the table."""
    from torch._inductor import config
    from torch._inductor.choices import InductorChoices

    stock_choices, stock_of_all = InductorChoices.get_ktc, InductorChoices.get_template_configs
    if list(inspect.signature(stock_choices).parameters)[1:4] != ["kernel_inputs", "template", "op_name"]:
        raise AttributeError("InductorChoices.get_ktc takes other arguments")

    @functools.wraps(stock_of_all)
    def get_template_configs(self: Any, kernel_inputs: Any, templates: list[Any], *args: Any, **kwargs: Any) -> Any:
        vars(kernel_inputs)[_COMPETING] = templates
        return stock_of_all(self, kernel_inputs, templates, *args, **kwargs)

    def get_ktc(self: Any, kernel_inputs: Any, template: Any, op_name: str, *args: Any, **kwargs: Any) -> Iterator[Any]:
        choices = stock_choices(self, kernel_inputs, template, op_name, *args, **kwargs)
        ours = template.uid in TEMPLATES_BY_UID and op_name in GEMM_OPS
        if not ours or config.max_autotune_gemm_search_space == "EXHAUSTIVE":
            return choices
        stock = list(choices)  # empty where Inductor does not autotune
        try:
            return iter(_with_offer(stock, kernel_inputs, op_name, ask) if stock else stock)
        except (AttributeError, KeyError, TypeError) as error:  # what only a real call can show of another torch
            warn_of_missing_hook("GEMM", error)
            return iter(stock)

    ours = [(InductorChoices, "get_ktc", get_ktc), (InductorChoices, "get_template_configs", get_template_configs)]
    return [*ours, *amd_knob_patches(), *_distributed_patches()]


def _with_offer(stock: list[Any], inputs: Any, op: str, ask: Ask) -> list[Any]:
    """One template's choices. Inductor asks for each of a GEMM's templates in turn."""
    traits, symbolic = gemm_traits_of(inputs)
    template = TEMPLATES_BY_UID[stock[0].template.uid]
    if traits is None or (symbolic and template == DECOMPOSE_K):  # a split of the hint may not divide K
        return stock
    if template == BLOCKWISE and not has_scales_along_k(inputs):
        return stock
    competing = {TEMPLATES_BY_UID.get(each.uid, template) for each in vars(inputs).get(_COMPETING, ())}
    offer = ask(inputs.device(), op, traits, symbolic, templates={template, *competing})
    configs = [knobs for knobs in offer.configs if gemm_template_of(knobs) == template]
    kept = [] if offer.replaces_list_of(template) else stock
    present = [compiled_knobs(choice) for choice in kept]
    return kept + [choice_with(stock[0], knobs) for knobs in configs if knobs not in present]


def choice_with(stock: Any, knobs: Knobs) -> Any:
    """A copy of one of Inductor's choices with our knobs, so it keeps the epilogue and precision of the op."""
    kwargs = {"k_split": knobs["k_split"]} if "k_split" in knobs else _template_kwargs(stock, knobs)
    return type(stock)(stock.template, type(stock.params)(kwargs), stock.extra_kwargs, stock.layout, stock.inputs)


def _template_kwargs(stock: Any, knobs: Knobs) -> dict[str, Any]:
    import sympy
    from torch._inductor.virtualized import V

    k = stock.inputs.mnk_symbolic()[2]
    kwargs = {name: value for name, value in stock.params.to_kwargs().items() if name not in AMD_DEFAULTS}
    kwargs |= {key: knobs[name] for name, key in _TEMPLATE_KEYS.items()}
    kwargs["EVEN_K"] = V.graph.sizevars.statically_known_true(sympy.Eq(sympy.Mod(k, knobs["block_k"]), 0))
    return kwargs | amd_arguments(knobs) | _derived_kwargs(knobs, kwargs)


def _derived_kwargs(knobs: Knobs, kwargs: dict[str, Any]) -> dict[str, Any]:
    """What the heuristics of two templates work out from a config."""
    template = gemm_template_of(knobs)
    if template == BLOCKWISE:
        sides = {"AM": "block_m", "AK": "block_k", "BK": "block_k", "BN": "block_n"}
        return {f"MIN_BLOCK_TILE_{side}": min(knobs[block], SCALE_BLOCK) for side, block in sides.items()}
    if template != BLACKWELL:
        return {}
    specialises = specialises_warps(knobs["num_warps"], knobs["num_stages"])
    flattens = specialises and not kwargs.get("USE_META_WS")
    return {"EPILOGUE_SUBTILE": knobs["epilogue_subtile"], "WARP_SPECIALIZE": specialises, "FLATTEN": flattens}


def compiled_knobs(choice: Any) -> Knobs:
    """The config that a choice will compile to, which for a stock one on ROCm is not the config that it prints."""
    kwargs, template = choice.params.to_kwargs(), TEMPLATES_BY_UID[choice.template.uid]
    if template == DECOMPOSE_K:
        return {"k_split": int(kwargs["k_split"])}
    of_template = template_knobs(template, kwargs.get("EPILOGUE_SUBTILE", 1))
    return {name: kwargs[key] for name, key in _TEMPLATE_KEYS.items()} | amd_knobs_compiled(kwargs) | of_template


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
        if template_choice and (options := backend_options_in(template_choice.params.to_kwargs())):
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
    traits = gemm_traits(dtype, m, n, k, layout, batch, gemm_scaling_of(inputs))
    return traits, any(getattr(size, "free_symbols", ()) for size in sizes)


def gemm_scaling_of(inputs: Any) -> str:
    """Empty for a GEMM without scales. Those of scaled_mm follow its operands."""
    scales = [list(map(size_hint, node.get_size())) for node in inputs.nodes()[2:4]]
    if len(scales) < 2:
        return ""
    m, n, k = map(size_hint, inputs.mnk_symbolic())
    return scaling_of(scales[0], scales[1], m, n, k) or "other"


def has_scales_along_k(inputs: Any) -> bool:
    """Whether block-wise scales lie as the template reads them. It ignores their strides, and then computes wrongly."""
    scale_a, scale_b = inputs.nodes()[2:4]
    for scale, k_axis in ((scale_a, 1), (scale_b, 0)):
        sizes, strides = [size_hint(size) for size in scale.get_size()], scale.maybe_get_stride()
        wanted = {k_axis: 1, 1 - k_axis: sizes[k_axis]}
        if not strides or any(sizes[axis] > 1 and size_hint(strides[axis]) != wanted[axis] for axis in (0, 1)):
            return False
    return True


def gemm_dtype(of_a: Any, of_b: Any) -> str | None:
    """Our name for the operands' dtype, if there is one."""
    import torch

    dtype = TORCH_DTYPES.get(str(of_a)) if str(of_b) in TORCH_DTYPES else None
    return "tf32" if dtype == "fp32" and torch.backends.cuda.matmul.fp32_precision == "tf32" else dtype


def layout_letter(strides: Any) -> str:
    return "t" if strides and size_hint(strides[-2]) == 1 and size_hint(strides[-1]) != 1 else "n"
