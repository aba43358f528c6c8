"""Offer convolution configs where Inductor renders its own, since only there is the whole shape known.

The generated table carries this file.
"""

import inspect
from collections.abc import Callable
from typing import Any

from autotune_configs.conditions import Knobs
from autotune_configs.offers import Offer
from autotune_configs.targets import TORCH_DTYPES
from tuner.families.amd_knobs import (
    amd_arguments,
    amd_knob_patches,
    amd_knobs_compiled,
)
from tuner.families.conv.geometry import (
    CHANNELS_LAST,
    CONV_BWD_INPUT,
    CONV_BWD_WEIGHT,
    CONV_DEPTHWISE,
    CONV_OPS_BY_TEMPLATE,
    ConvGeometry,
    conv_geometry,
    conv_layout_of,
    conv_settings_in,
)
from tuner.families.conv.rules import CONV_DTYPES, conv_traits
from tuner.families.hooks import Ask, Patch, size_hint, warn_of_missing_hook

ConvOptions = dict[str, Any]  # a template's arguments for one choice
# From an op, the options of Inductor's first choice and a function that adds a choice: what was offered.
ConvOfferer = Callable[[str, ConvOptions, Callable[[Knobs], Any]], Offer]


def conv_patches(ask: Ask) -> list[Patch]:
    def offer_sets(op: str, options: ConvOptions, add: Callable[[Knobs], Any]) -> Offer:
        from torch._inductor import config

        layout = options["layout"]
        dtype = conv_dtype(layout.dtype, options.get("ALLOW_TF32", False))
        if dtype is None or op in conv_pins_here() or config.max_autotune_gemm_search_space == "EXHAUSTIVE":
            return Offer([], False)
        sizes = [size for node in options["input_nodes"] for size in node.get_size()]
        symbolic = any(getattr(size, "free_symbols", ()) for size in sizes)
        offered = ask(layout.device, op, conv_traits(dtype, _geometry_in_options(op, options)), symbolic)
        for knobs in offered.configs:
            add(knobs)
        return offered

    return [*before_first_conv_choice(offer_sets), *amd_knob_patches()]


def before_first_conv_choice(offerer: ConvOfferer) -> list[Patch]:
    """Let `offerer` add its choices, then render only those of Inductor's that it neither replaced nor repeated."""
    from torch._inductor.select_algorithm import TritonTemplate
    from torch._inductor.virtualized import V

    stock_append = TritonTemplate.maybe_append_choice
    if list(inspect.signature(stock_append).parameters)[1] != "choices":
        raise AttributeError("TritonTemplate.maybe_append_choice takes other arguments")

    def maybe_append_choice(template: Any, choices: list[Any], **options: Any) -> Any:
        op = CONV_OPS_BY_TEMPLATE.get(template.name)
        if op is None:
            return stock_append(template, choices, **options)

        def add(knobs: Knobs) -> Any:
            count = len(choices)
            stock_append(template, choices, **conv_options_with(op, options, knobs))
            return choices[-1] if len(choices) > count else None

        latest = vars(V.graph).setdefault("inductor_tables_conv_offers", {})
        if offerer not in latest or latest[offerer][0] is not choices:
            try:
                latest[offerer] = choices, offerer(op, options, add)
            except (AttributeError, KeyError, TypeError) as error:  # what only a real call can show of another torch
                warn_of_missing_hook("convolution", error)
                latest[offerer] = choices, Offer([], False)
        configs, replaces, _ = latest[offerer][1]
        if replaces or (configs and conv_knobs_in(op, options) in configs):
            return None
        return stock_append(template, choices, **options)

    return [(TritonTemplate, "maybe_append_choice", maybe_append_choice)]


def conv_pins_here() -> dict[str, dict[str, Any]]:
    """The pins of the node that is being lowered, by op. The pins' hook fills it in."""
    from torch._inductor.virtualized import V

    return vars(V.graph).setdefault("inductor_tables_conv_pins", {}).setdefault(V.graph.current_node, {})


def conv_options_with(op: str, options: ConvOptions, knobs: Knobs) -> ConvOptions:
    """The template's arguments for one of Inductor's choices, with our knobs."""
    ours: ConvOptions = {key: knobs[name] for name, key in _conv_option_names(op).items()}
    if op != CONV_DEPTHWISE:
        ours |= amd_arguments(knobs)
    return options | ours


def conv_knobs_in(op: str, options: ConvOptions) -> Knobs:
    """The config that a choice compiles to, which for a stock one on ROCm is not the config that it prints."""
    return {name: options[key] for name, key in _conv_option_names(op).items()} | amd_knobs_compiled(options)


def conv_dtype(torch_dtype: Any, allows_tf32: bool) -> str | None:
    """Our name for a convolution's dtype, if there is one."""
    dtype = TORCH_DTYPES.get(str(torch_dtype))
    if dtype not in CONV_DTYPES:
        return None
    return "tf32" if dtype == "fp32" and allows_tf32 else dtype


def conv_layout_for(result: Any) -> str:
    """The layout that Inductor gives a convolution's operands: channels-last by its own choice, or the result's."""
    from torch._inductor.virtualized import V

    if V.graph.layout_opt and len(result.size) == 4:
        return CHANNELS_LAST
    return conv_layout_of(list(map(size_hint, result.size)), list(map(size_hint, result.stride)))


def _conv_option_names(op: str) -> dict[str, str]:
    blocks = ("block_n", "block_l", "block_c") if op == CONV_DEPTHWISE else ("block_m", "block_n", "block_k")
    return {name: name.upper() for name in blocks} | {"num_stages": "num_stages", "num_warps": "num_warps"}


def _geometry_in_options(op: str, options: ConvOptions) -> ConvGeometry:
    """A backward kernel writes the tensor that is missing from its inputs."""
    first, second = (node.get_size() for node in options["input_nodes"])
    result = options["layout"]
    input_shape = result.size if op == CONV_BWD_INPUT else first
    weight_shape = result.size if op == CONV_BWD_WEIGHT else second
    shapes = list(map(size_hint, input_shape)), list(map(size_hint, weight_shape))
    return conv_geometry(*shapes, *conv_settings_in(options), conv_layout_for(result))
