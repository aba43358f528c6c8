"""Offer pointwise and reduction configs.

Inductor picks these in its compile workers, which import nothing of ours. So the offer is written into each
kernel's source, where it also enters every cache key.
"""

import ast
import re
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from tuner.families.hooks import Ask, Patch, embeddable
from tuner.families.loops.rules import LOOP_OPS, loop_traits


def loop_patches(ask: Ask) -> list[Patch]:
    from torch._inductor.codegen.triton import TritonKernel
    from torch._inductor.runtime import triton_heuristics
    from torch._inductor.virtualized import V

    if any("cached_autotune" not in getattr(triton_heuristics, op).__code__.co_names for op in LOOP_OPS):
        raise AttributeError("triton_heuristics no longer calls cached_autotune")
    stock_source, offering = TritonKernel.codegen_kernel, embeddable(has_own_constraints, _offering)

    def codegen_kernel(self: Any, *args: Any, **kwargs: Any) -> str:
        source = stock_source(self, *args, **kwargs)
        if not (found := loop_traits_of(source)):
            return source
        op, traits = found
        symbolic = any(getattr(size, "free_symbols", ()) for size in self.numels.values())
        configs, replaces = ask(V.graph.get_current_device_or_throw(), op, traits, symbolic)
        if not configs:
            return source
        arguments = f"{op!r}, {[config_arguments(knobs, source) for knobs in configs]}, {replaces}"
        # Inductor tells a kernel's kind by searching for its own decorator, so that stays as a comment.
        stock = f"@triton_heuristics.{op}("
        return source.replace(stock, f"{offering}# {stock}\n@_offering(triton_heuristics, {arguments})(", 1)

    return [(TritonKernel, "codegen_kernel", codegen_kernel)]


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
    return op, loop_traits(x, y, z, r, hint[1].lower() if hint else "", "tl.atomic_" in source)


def config_arguments(knobs: Knobs, source: str) -> tuple[Knobs, int, int]:
    """The arguments of a `triton.Config`. Block names come from the kernel's source, as torch 2.16 renamed one."""
    keys = {f"{key[0].lower()}block": key for key in re.findall(r"\b([XYZR](?:0_)?BLOCK) ?: tl.constexpr[,)]", source)}
    kwargs = {keys.get(name, name): value for name, value in knobs.items() if not name.startswith("num_")}
    return kwargs, knobs["num_warps"], knobs.get("num_stages", 1)


def has_own_constraints(inductor_meta: Any, triton_meta: Any) -> bool:
    """Whether Inductor overwrites this kernel's config, or needs it to be of a certain kind for the right numbers."""
    marks = ("RSPLIT_SIZE", "deterministic", "batch_invariant", "strict_sum_rblock", "no_x_dim", "combo_grid_meta")
    limits = ("tma_min_block_sizes", "min_xblock", "min_rblock", "are_deterministic_algorithms_enabled")
    return any(inductor_meta.get(key) for key in marks + limits) or bool(triton_meta.get("native_matmul"))


def _offering(heuristics: Any, op: str, offered: Any, replaces: bool) -> Any:
    # A copy of one of Inductor's decorators that passes our configs on. Its module is not changed.
    import types

    import triton

    stock = getattr(heuristics, op)

    def cached_autotune(size_hints: Any, configs: Any, **kwargs: Any) -> Any:
        ours = [triton.Config(named, num_warps=warps, num_stages=stages) for named, warps, stages in offered]
        if not has_own_constraints(kwargs["inductor_meta"], kwargs["triton_meta"]):
            autotunes = len(heuristics.unique_configs(configs)) > 1
            configs = ours if replaces else configs + ours * autotunes
        return heuristics.cached_autotune(size_hints, configs, **kwargs)

    scope = stock.__globals__ | {"cached_autotune": cached_autotune}
    patched = types.FunctionType(stock.__code__, scope, op, stock.__defaults__, stock.__closure__)
    patched.__kwdefaults__ = stock.__kwdefaults__
    return patched
