"""Offer flex attention configs where Inductor renders its own, since only there is the whole shape known.

The generated table carries this file.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN
from autotune_configs.targets import TORCH_DTYPES
from tuner.families.amd_knobs import (
    AMD_DEFAULTS,
    amd_arguments,
    amd_knob_patches,
    knobs_that_torch_forwards,
)
from tuner.families.flex.rules import FlexRules, flex_traits
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_BLOCKS, FLEX_DECODE, FLEX_OPS, common_mask_block
from tuner.families.hooks import Ask, Patch, arch_and_shared_bytes, size_hint, warn_of_missing_hook

AppendChoice = Callable[..., Any]  # a template's `maybe_append_choice`

_FLEX_OPTIONS_THAT_TUNE = ("num_stages", "num_warps", "USE_TMA", "num_consumer_groups", *AMD_DEFAULTS)


@dataclass
class FlexLowering:
    """One call of flex attention, while Inductor renders its configs one by one."""

    choices: list[Any]
    asked: set[str] = field(default_factory=set)  # the hooks that have had their turn
    is_settled: bool = False  # the table has replaced Inductor's choices, so no more of them are rendered
    added: list[Knobs] = field(default_factory=list)


def flex_patches(ask: Ask) -> list[Patch]:
    def offer(lowering: FlexLowering, op: str, options: dict[str, Any], append: AppendChoice) -> None:
        from torch._inductor import config

        traits, symbolic = flex_traits_of(op, options)
        if traits is None or why_flex_is_left_alone(op):
            return
        device, first = options["layout"].device, _knobs_in(op, options)
        if config.max_autotune:
            configs, replaces, _ = ask(device, op, traits, symbolic, MAX_AUTOTUNE)
        else:
            cannot_launch = not _launches(op, first, traits, device)
            configs, replaces, _ = ask(device, op, traits, symbolic, PLAIN, default_cannot_launch=cannot_launch)
        configs = [knobs for knobs in configs if torch_can_run(op, knobs)][: None if config.max_autotune else 1]
        if replaces and configs:
            lowering.choices.clear()
        elif first in configs:
            configs.remove(first)
        for knobs in configs:
            append(**flex_options_with(op, options, knobs))
        lowering.is_settled, lowering.added = replaces and bool(configs), configs

    return [*on_first_flex_choice("sets", offer), *amd_knob_patches()]


def on_first_flex_choice(
    hook: str, act: Callable[[FlexLowering, str, dict[str, Any], AppendChoice], None]
) -> list[Patch]:
    """Call `act` once for each flex attention call, just after Inductor has rendered the first of its own configs."""
    from torch._inductor.select_algorithm import TritonTemplate
    from torch._inductor.virtualized import V

    stock_append = TritonTemplate.maybe_append_choice
    if list(inspect.signature(stock_append).parameters)[1] != "choices":
        raise AttributeError("TritonTemplate.maybe_append_choice takes other arguments")

    def maybe_append_choice(template: Any, choices: list[Any], **options: Any) -> Any:
        op = template.name
        if op not in FLEX_OPS:
            return stock_append(template, choices, **options)
        lowering = vars(V.graph).get("inductor_tables_flex")
        if lowering is None or lowering.choices is not choices:
            lowering = vars(V.graph)["inductor_tables_flex"] = FlexLowering(choices)
        if lowering.is_settled or (lowering.added and _knobs_in(op, options) in lowering.added):
            return None
        error = stock_append(template, choices, **options)
        if error is None and not lowering.is_settled and hook not in lowering.asked:
            lowering.asked.add(hook)
            try:
                act(lowering, op, options, lambda **ours: stock_append(template, choices, **ours))
            except (AttributeError, IndexError, KeyError, TypeError) as failure:  # only a real call shows these
                warn_of_missing_hook("flex attention", failure)
        return error

    return [(TritonTemplate, "maybe_append_choice", maybe_append_choice)]


def why_flex_is_left_alone(op: str) -> str | None:
    """The user's own choices, which go before the table's."""
    from torch._inductor import config
    from torch._inductor.virtualized import V

    if config.max_autotune and config.max_autotune_flex_search_space == "EXHAUSTIVE":
        return "an exhaustive search was asked for"
    given = next(argument for argument in V.graph.current_node.args if isinstance(argument, dict))
    own_prefix = "bwd_" if op == FLEX_BACKWARD else "fwd_"
    tiles = [name.upper() for name in FLEX_BLOCKS[op]] + ["BLOCK_M"] * (op == FLEX_DECODE)
    for name in given:
        if name.removeprefix(own_prefix) in (*tiles, *_FLEX_OPTIONS_THAT_TUNE):
            return f"its kernel_options set {name}"
    return None


def flex_traits_of(op: str, options: dict[str, Any]) -> tuple[Traits | None, bool]:
    """The traits, or None for a dtype that no set can name; and whether any size is symbolic, and so only a hint."""
    query, _, value = options["input_nodes"][:3]
    dtype = TORCH_DTYPES.get(str(query.get_dtype()))
    if dtype not in ("fp16", "bf16", "fp32") or query.get_dtype() != value.get_dtype():
        return None, False
    if dtype == "fp32" and "tf32" in options["FLOAT32_PRECISION"]:
        dtype = "tf32"
    sizes = [query.get_size()[0], query.get_size()[-2], *value.get_size()[1:3]]
    batch, q_len, kv_heads, kv_len = map(size_hint, sizes)
    heads = kv_heads * size_hint(options["GQA_SHARED_HEADS"])
    kv_block = options["SPARSE_KV_BLOCK_SIZE"]
    block = common_mask_block(kv_block if op == FLEX_DECODE else options["SPARSE_Q_BLOCK_SIZE"], kv_block)
    dims = options["QK_HEAD_DIM"], options["V_HEAD_DIM"]
    traits = flex_traits(dtype, q_len, dims[0], kv_len, dims[1], batch, heads, kv_heads, block)
    return traits, any(getattr(size, "free_symbols", ()) for size in sizes)


def flex_options_with(op: str, options: dict[str, Any], knobs: Knobs) -> dict[str, Any]:
    """The template's arguments for one of Inductor's choices, with our knobs."""
    ours: dict[str, Any] = {name.upper(): knobs[name] for name in FLEX_BLOCKS[op]}
    ours |= {name: knobs[name] for name in ("num_stages", "num_warps")}
    if op == FLEX_DECODE and "block_m" in knobs:
        ours |= {"BLOCK_M": knobs["block_m"], "SAFE_M_BOUNDARY": False}
    return options | ours | amd_arguments(knobs)


def torch_can_run(op: str, knobs: Knobs) -> bool:
    """An older decode template knows only one program for all the rows, and would silently leave the others out."""
    from torch._inductor.kernel.flex.flex_decoding import flex_decoding_grid

    if op != FLEX_DECODE or "block_m" not in knobs:
        return True
    return "BLOCK_M" in inspect.getsource(flex_decoding_grid.fn)


def retries_with_one_stage() -> bool:
    """Whether Inductor compiles a kernel that overflows shared memory again, without pipelining."""
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner

    return hasattr(CachingAutotuner, "compile_by_disabling_pipelining")


def _knobs_in(op: str, options: dict[str, Any]) -> Knobs:
    """The config that one of Inductor's own choices compiles to."""
    knobs = {name: options[name.upper()] for name in FLEX_BLOCKS[op]}
    knobs |= {name: options[name] for name in ("num_stages", "num_warps")}
    reaching = [name for name in knobs_that_torch_forwards() if name in options]
    return knobs | {name: options[name] for name in reaching if options[name] != AMD_DEFAULTS[name]}


def _launches(op: str, default: Knobs, traits: Traits, device: Any) -> bool:
    arch, shared_bytes = arch_and_shared_bytes(device)
    attempts = [default, default | {"num_stages": 1}] if retries_with_one_stage() else [default]
    return any(FlexRules().fits(arch, op, knobs, traits, shared_bytes) for knobs in attempts)
