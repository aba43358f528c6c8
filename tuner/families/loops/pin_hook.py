"""Give a pinned pointwise or reduction kernel one config, and nothing to time it against.

The generated table carries this file. As with sets, the config is written into the kernel's source.
"""

import ast
import math
import re
from collections.abc import Callable
from typing import Any

from autotune_configs.conditions import Knobs
from autotune_configs.targets import MAX_THREADS, wave_size
from tuner.families.hooks import FindPin, Patch, arch_and_shared_bytes, kernel_key, order_of_sums_is_fixed
from tuner.families.loops.hook import config_arguments, has_offer, offering_source, with_offer
from tuner.families.loops.rules import LOOP_OPS, largest_block

_MOST_TILE_ELEMENTS = 2**20  # Triton's limit for a tensor


def loop_pin_patches(find_pin: FindPin) -> list[Patch]:
    from torch._inductor import config
    from torch._inductor.codegen.triton import TritonKernel
    from torch._inductor.runtime import triton_heuristics
    from torch._inductor.virtualized import V

    if any("cached_autotune" not in getattr(triton_heuristics, op).__code__.co_names for op in LOOP_OPS):
        raise AttributeError("triton_heuristics no longer calls cached_autotune")
    stock_source = TritonKernel.codegen_kernel

    def codegen_kernel(self: Any, *args: Any, **kwargs: Any) -> str:
        source = stock_source(self, *args, **kwargs)
        found = re.search(r"@triton_heuristics\.(\w+)\(", source)
        if not found or found[1] not in (*LOOP_OPS, "split_scan"):
            return source
        heuristic, device = found[1], V.graph.get_current_device_or_throw()
        op = "reduction" if heuristic == "split_scan" else heuristic

        def why_unusable(pin: dict[str, Any]) -> str | None:
            if op != "pointwise" and order_of_sums_is_fixed():
                return "deterministic mode is on"
            return _why_config_is_wrong(pin.get("config", {}), self, source, device)

        # Inductor also generates kernels only to time a fusion, and the program may never run those.
        is_trial = bool(config.benchmark_kernel)
        pin = find_pin(device, op, kernel_key(source), _name_of(self, heuristic), is_trial, why_unusable=why_unusable)
        if pin is None:
            return source
        source = source.replace("'coordinate_descent_tuning': True", "'coordinate_descent_tuning': False")
        return with_offer(source, heuristic, [pin["config"]], replaces=True, plain=False)

    offering_source()
    return [(TritonKernel, "codegen_kernel", codegen_kernel)]


def foreach_pin_patches(find_pin: FindPin) -> list[Patch]:
    """A foreach kernel sets its own blocks, so its pin gives only the warps."""
    from torch._inductor.codegen.triton_combo_kernel import ComboKernel
    from torch._inductor.virtualized import V

    stock_source = ComboKernel.codegen_kernel

    def codegen_kernel(self: Any, *args: Any, **kwargs: Any) -> str:
        source = stock_source(self, *args, **kwargs)
        if "@triton_heuristics.foreach(" not in source:
            return source
        device = V.graph.get_current_device_or_throw()

        def why_unusable(pin: dict[str, Any]) -> str | None:
            return why_no_kernel_takes(pin.get("config", {}), arch_and_shared_bytes(device)[0])

        pin = find_pin(device, "pointwise", kernel_key(source), "triton_for_fused", why_unusable=why_unusable)
        return source if pin is None else with_offer(source, "foreach", [pin["config"]], replaces=True, plain=False)

    return [(ComboKernel, "codegen_kernel", codegen_kernel)]


class _SplitIsPinned(Exception):
    """Its argument is the split."""


def split_search_patches(find_pin: FindPin) -> list[Patch]:
    """Under max-autotune, Inductor times a mix-order reduction at several splits. One whose kernel is pinned wins."""
    from torch._inductor.codegen.simd import SIMDScheduling
    from torch._inductor.runtime.coordinate_descent_tuner import CoordescTuner

    stock_generate = SIMDScheduling._generate_kernel_code_for_mix_order_reduction
    stock_search = CoordescTuner.autotune_single_field

    def generate(self: Any, kernel_features: Any, split_size: int, for_benchmark: bool) -> Any:
        kernel, workspace, source = stock_generate(self, kernel_features, split_size, for_benchmark)
        if for_benchmark and has_offer(source):  # no set is ever offered to a mix-order reduction, so this is a pin
            raise _SplitIsPinned(split_size)
        return kernel, workspace, source

    def search(benchmark: Callable[[int], float], first: int, *args: Any, **kwargs: Any) -> int:
        try:
            first_time = benchmark(first)  # Inductor would start with a neighbour
            return stock_search(
                lambda split: first_time if split == first else benchmark(split), first, *args, **kwargs
            )
        except _SplitIsPinned as pinned:
            return pinned.args[0]

    return [
        (SIMDScheduling, "_generate_kernel_code_for_mix_order_reduction", generate),
        (CoordescTuner, "autotune_single_field", staticmethod(search)),
    ]


def _name_of(kernel: Any, heuristic: str) -> str:
    """The name that Inductor will give the kernel, without its running number."""
    from torch._inductor.utils import get_fused_kernel_name

    return f"triton_{heuristic[:3]}_{get_fused_kernel_name(kernel.features.node_schedule, 'original_aten')}"


def why_no_kernel_takes(knobs: Knobs, arch: str) -> str | None:
    if "num_warps" not in knobs:
        return "the pin has no config with `num_warps`"
    if (threads := knobs["num_warps"] * wave_size(arch)) > MAX_THREADS:
        return f"the pinned config has {threads} threads, and a block may have {MAX_THREADS}"
    if "waves_per_eu" in knobs and not arch.startswith("gfx"):
        return "the pinned config has `waves_per_eu`, which only AMD's compiler takes"
    for name, block in knobs.items():
        # Inductor leaves out the masks that no block up to its largest needs, so a larger one gives wrong numbers.
        if name.endswith("block") and block > (most := largest_block(arch, name.removesuffix("block"))):
            return f"the pinned {name} is {block}, and Inductor allows {most}"
    return None


def _why_config_is_wrong(knobs: Knobs, kernel: Any, source: str, device: Any) -> str | None:
    """A measured config passes. One that a person edited may fail to launch, or silently give wrong numbers."""
    arch = arch_and_shared_bytes(device)[0]
    if reason := why_no_kernel_takes(knobs, arch):
        return reason
    threads = knobs["num_warps"] * wave_size(arch)
    arguments = config_arguments(knobs, source)[0]
    blocks = {name: size for name, size in arguments.items() if name.endswith("BLOCK")}
    pinned_blocks = [size for name, size in knobs.items() if name.endswith("block")]
    if math.prod(pinned_blocks) != math.prod(blocks.values()) or len(pinned_blocks) < len(blocks):
        return f"the pinned config's blocks are not the kernel's, which are {', '.join(blocks) or 'fixed'}"
    if "RSPLIT_SIZE" in arguments and arguments["RSPLIT_SIZE"] % blocks.get("XBLOCK", 1):
        return f"the pinned XBLOCK does not divide the split, {arguments['RSPLIT_SIZE']}"
    sizes = ast.literal_eval(re.findall(r"size_hints=(\{.*?\})", source)[-1])
    row = math.prod(size for axis, size in sizes.items() if axis.startswith("r")) if kernel.persistent_reduction else 1
    if math.prod(blocks.values()) * row > _MOST_TILE_ELEMENTS:
        return "the pinned config's tile is larger than Triton allows"
    if math.prod(blocks.values()) < threads * kernel.min_elem_per_thread and not kernel.inside_reduction:
        return f"the kernel needs {kernel.min_elem_per_thread} elements for each thread"
    for name, block in blocks.items():
        least, most = _block_range(name, sizes, kernel)
        if not least <= block <= most:
            return f"the pinned {name} is {block}, and this kernel needs from {least} to {most}"
    return None


def _block_range(name: str, sizes: dict[str, int], kernel: Any) -> tuple[int, int]:
    """The least and the largest block with which this kernel launches, and gives the right numbers."""
    from torch._inductor.runtime.hints import TRITON_MAX_BLOCK

    meta, axis = kernel.inductor_meta, name.removesuffix("BLOCK")
    if name == "R0_BLOCK" and meta.get("strict_sum_rblock"):
        return meta["strict_sum_rblock"], meta["strict_sum_rblock"]
    size = sizes.get(axis.lower(), 0)
    floors = [
        (meta.get("tma_min_block_sizes") or {}).get(name, 1),
        meta.get({"XBLOCK": "min_xblock", "R0_BLOCK": "min_rblock"}.get(name)) or 1,
        meta["min_split_scan_rblock"] if meta.get("grid_type") == "SplitScanGrid" else 1,  # it sized the workspace
        16 if kernel.triton_meta.get("native_matmul") and axis[0] != "Z" else 1,
        size // 2**15 if axis[0] in "YZ" and "Grid3D" in meta.get("grid_type", "") else 1,  # the grid's limit
    ]
    has_no_mask = size == 1 and not kernel.min_elem_per_thread
    return max(floors), max(floors) if has_no_mask else TRITON_MAX_BLOCK.get(axis, TRITON_MAX_BLOCK["Y"])
