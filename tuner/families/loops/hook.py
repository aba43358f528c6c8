"""Offer pointwise and reduction configs.

Inductor picks these in its compile workers, which import nothing of ours. So the offer is written into each
kernel's source, where it also enters every cache key.
"""

import ast
import functools
import re
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.families.hooks import Ask, Patch, embeddable
from tuner.families.loops.rules import LOOP_OPS, loop_traits


def loop_patches(ask: Ask) -> list[Patch]:
    from torch._inductor.codegen.triton import TritonKernel
    from torch._inductor.runtime import triton_heuristics
    from torch._inductor.virtualized import V

    if any("cached_autotune" not in getattr(triton_heuristics, op).__code__.co_names for op in LOOP_OPS):
        raise AttributeError("triton_heuristics no longer calls cached_autotune")
    stock_source = TritonKernel.codegen_kernel

    def codegen_kernel(self: Any, *args: Any, **kwargs: Any) -> str:
        source = stock_source(self, *args, **kwargs)
        if has_offer(source) or not (found := loop_traits_of(source)):  # a pin has made the offer
            return source
        if has_own_constraints(self.inductor_meta, self.triton_meta) or keeps_its_default(self.inductor_meta):
            return source
        op, traits = found
        mode = _mode_of(self.inductor_meta)
        symbolic = any(getattr(size, "free_symbols", ()) for size in self.numels.values())
        configs, replaces, _ = ask(V.graph.get_current_device_or_throw(), op, traits, symbolic, mode)
        return with_offer(source, op, configs, replaces, plain=mode == PLAIN) if configs else source

    offering_source()
    return [(TritonKernel, "codegen_kernel", codegen_kernel)]


def with_offer(source: str, op: str, configs: list[Knobs], replaces: bool, plain: bool) -> str:
    """A kernel's source, with a decorator that gives it our configs."""
    offered = [config_arguments(knobs, source) for knobs in configs]
    arguments = f"{op!r}, {offered}, replaces={replaces}, plain={plain}"
    # Inductor tells a kernel's kind by searching for its own decorator, so that stays as a comment.
    stock = f"@triton_heuristics.{op}("
    return source.replace(stock, f"{offering_source()}# {stock}\n@_offering(triton_heuristics, {arguments})(", 1)


def has_offer(source: str) -> bool:
    return "\n@_offering(" in source


@functools.cache
def offering_source() -> str:
    """Hooks call this when they are installed, since the table's file may be rewritten while the program runs."""
    return embeddable(_offering)


def loop_traits_of(source: str) -> tuple[str, Traits] | None:
    """The op and traits of a generated kernel, unless its tiling is one that sets cannot describe."""
    found = re.search(r"@triton_heuristics\.(\w+)\(\n(?:@_offering.*\n)?\s*size_hints=(\{.*?\})", source)
    if not found or found[1] not in LOOP_OPS or re.search(r"min_elem_per_thread=[1-9]", source):
        return None
    op, sizes = found[1], ast.literal_eval(found[2])
    if not sizes.keys() <= ({"x", "y", "z", "z0_"} if op == "pointwise" else {"x", "r0_"}):
        return None
    hint = re.search(r"reduction_hint=ReductionHint\.(\w+)", source)
    x, y, z, r = (sizes.get(name, sizes.get(f"{name}0_", 1)) for name in "xyzr")
    accesses = re.findall(r"tl\.(?:load|store|atomic_\w+)\(\w*_ptr\d*\b", source)
    return op, loop_traits(x, y, z, r, hint[1].lower() if hint else "", "tl.atomic_" in source, len(accesses))


def config_arguments(knobs: Knobs, source: str) -> tuple[Knobs, int, int]:
    """The arguments of a `triton.Config`. Block names come from the kernel's source, as torch 2.16 renamed one."""
    kwargs = {}
    for name in re.findall(r"\b([A-Z][A-Z0-9_]+) ?: tl.constexpr[,)]", source.rpartition("@triton.jit")[2]):
        if name == "RSPLIT_SIZE":  # the wrapper sized its workspace by this, so it is no knob
            kwargs[name] = int(re.findall(r"'RSPLIT_SIZE': (\d+)", source)[-1])
        elif knob := knob_named(name):
            kwargs[name] = knobs.get(knob, 1)
    if "waves_per_eu" in knobs:
        kwargs["waves_per_eu"] = knobs["waves_per_eu"]
    return kwargs, knobs["num_warps"], knobs.get("num_stages", 1)


def knob_named(argument: str) -> str | None:
    """Our knob for one of a kernel's constexpr arguments."""
    if re.fullmatch(r"[XYZR](0_)?BLOCK", argument):
        return f"{argument[0].lower()}block"
    return {"R1_BLOCK": "r1block", "NUM_STAGES": "loop_stages"}.get(argument)


def has_own_constraints(inductor_meta: Any, triton_meta: Any) -> bool:
    """Whether Inductor overwrites this kernel's config, or needs it to be of a certain kind for the right numbers."""
    marks = ("RSPLIT_SIZE", "deterministic", "batch_invariant", "strict_sum_rblock", "no_x_dim", "combo_grid_meta")
    limits = ("tma_min_block_sizes", "min_xblock", "min_rblock", "are_deterministic_algorithms_enabled")
    return any(inductor_meta.get(key) for key in marks + limits) or bool(triton_meta.get("native_matmul"))


def keeps_its_default(inductor_meta: Any) -> bool:
    """Whether this is plain compile, doing something that a set for plain compile was not measured against.

    Coordinate descent from another start may take more steps, and end on a slower config. A hint means that Inductor
    knows of something unusual in the kernel, which no trait shows.
    """
    is_unusual = inductor_meta.get("coordinate_descent_tuning") or inductor_meta.get("autotune_hints")
    return _mode_of(inductor_meta) == PLAIN and bool(is_unusual)


def _mode_of(inductor_meta: Any) -> Mode:
    return MAX_AUTOTUNE if inductor_meta.get("max_autotune") or inductor_meta.get("max_autotune_pointwise") else PLAIN


def _offering(heuristics: Any, op: str, offered: Any, replaces: bool, plain: bool) -> Any:
    # A copy of one of Inductor's decorators that passes our configs on. Its module is not changed.
    import types

    import triton

    stock = getattr(heuristics, op)

    def cached_autotune(size_hints: Any, configs: Any, **kwargs: Any) -> Any:
        ours = [triton.Config(named, num_warps=warps, num_stages=stages) for named, warps, stages in offered]
        stock_count = len(heuristics.unique_configs(configs))
        if replaces:
            configs = ours[:stock_count] if plain else ours
            # Otherwise a reduction may gain a rival with half its block when it is loaded, which nobody has timed.
            kwargs["inductor_meta"]["dynamic_scale_rblock"] = False
        elif stock_count > 1 and not plain:
            configs = configs + ours
        return heuristics.cached_autotune(size_hints, configs, **kwargs)

    scope = stock.__globals__ | {"cached_autotune": cached_autotune}
    patched = types.FunctionType(stock.__code__, scope, op, stock.__defaults__, stock.__closure__)
    patched.__kwdefaults__ = stock.__kwdefaults__
    return patched
