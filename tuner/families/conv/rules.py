"""How a convolution's config is fitted to a shape, and what Inductor does to its own lists.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

import math
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import Rules
from autotune_configs.targets import MAX_THREADS, next_power_of_two, wave_size
from tuner.families.conv.geometry import (
    CHANNELS_LAST,
    CONTIGUOUS,
    CONV_BWD_INPUT,
    CONV_BWD_WEIGHT,
    CONV_DEPTHWISE,
    CONV_FORWARD,
    CONV_GRADIENTS,
    CONV_OPS,
    ConvGeometry,
)
from tuner.families.gemm.rules import GemmRules, gemm_traits

CONV_DTYPES = ("fp16", "bf16", "fp32", "tf32")
CONV_LAYOUTS = (CONTIGUOUS, CHANNELS_LAST)
CONV_ALIGNMENT = 8  # channels in a group; so many 16-bit values make the widest load
MOST_WARPS_OVER_TAPS = 4  # with more, the forward kernel's loop over several taps is miscompiled (Triton's issue 1254)
# The column of each dimension's size, and the ending of its other columns. A 1D convolution has only the last.
CONV_AXES = (("depth", "d"), ("height", "h"), ("width", "w"))

_CONV_BACKENDS = {
    CONV_BWD_INPUT: "max_autotune_conv_bwd_input_backends",
    CONV_BWD_WEIGHT: "max_autotune_conv_bwd_weight_backends",
}


def conv_traits(dtype: str, geometry: ConvGeometry) -> Traits:
    traits: Traits = {
        "dtype": dtype,
        "layout": geometry.layout,
        "dims": len(geometry.size),
        "taps": geometry.taps,
        "subsampling": math.prod(geometry.stride),
        "groups": geometry.groups,
        "batch": geometry.batch,
        "in_channels": geometry.in_channels,
        "out_channels": geometry.out_channels,
        "in_aligned": geometry.in_channels % (CONV_ALIGNMENT * geometry.groups) == 0,
        "out_aligned": geometry.out_channels % (CONV_ALIGNMENT * geometry.groups) == 0,
    }
    lacking = (1,) * (len(CONV_AXES) - len(geometry.size))
    sides = zip(CONV_AXES, lacking + geometry.size, lacking + geometry.kernel, lacking + geometry.stride, strict=True)
    for (name, letter), size, kernel, stride in sides:
        traits |= {name: size, f"kernel_{letter}": kernel, f"stride_{letter}": stride}
    return traits


def geometry_in_columns(
    batch: int, in_channels: int, out_channels: int, dims: int, groups: int = 1, layout: str = CONTIGUOUS, **sides: int
) -> ConvGeometry:
    """From a CSV's columns. `sides` are those of the dimensions, such as `height` and `kernel_h`."""
    axes = CONV_AXES[-dims:]
    size = tuple(sides.get(name, 1) for name, _ in axes)

    def along_each(setting: str, usual: int) -> tuple[int, ...]:
        return tuple(sides.get(f"{setting}_{letter}", usual) for _, letter in axes)

    settings = along_each("kernel", 1), along_each("stride", 1), along_each("padding", 0), along_each("dilation", 1)
    return ConvGeometry(batch, in_channels, out_channels, size, *settings, groups, layout)


def usual_conv_dims(op: str, has_depth: bool) -> int:
    if op == CONV_DEPTHWISE:
        return 1
    return 3 if has_depth else 2


class ConvRules(Rules):
    OPS = CONV_OPS

    def traits(self, op: str, dtype: str, **shape: Any) -> Traits:
        if dtype not in CONV_DTYPES:
            raise ValueError(f"unknown dtype {dtype!r}; choose from {', '.join(CONV_DTYPES)}")
        if shape.get("layout", CONTIGUOUS) not in CONV_LAYOUTS:
            raise ValueError(f"unknown layout {shape['layout']!r}; choose from {', '.join(CONV_LAYOUTS)}")
        settings = ("kernel", "stride", "padding", "dilation")
        known = ["batch", "in_channels", "out_channels", "groups", "layout", "dims"]
        for name, letter in CONV_AXES:
            known += [name, *(f"{setting}_{letter}" for setting in settings)]
        for name in shape.keys() - set(known):
            raise TypeError(f"a convolution has no {name!r}; choose from {', '.join(known)}")
        shape.setdefault("dims", usual_conv_dims(op, "depth" in shape))
        return conv_traits(dtype, geometry_in_columns(**shape))

    def clamp(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs:
        """A tile is never cut further than Inductor cuts it, so that a set can hold any of Inductor's own configs."""
        if op == CONV_DEPTHWISE:
            extents = {"block_n": traits["batch"], "block_l": traits["width"], "block_c": traits["in_channels"]}
            return knobs | {name: min(knobs[name], next_power_of_two(size)) for name, size in extents.items()}
        m, n, k = map(max, _sizes_inductor_cuts_to(traits), _sizes_of_tiles(op, traits))
        fitted = GemmRules().clamp(arch, "mm", knobs, gemm_traits(traits["dtype"], m, n, k))
        return _with_safe_warps(op, fitted, traits)

    def fits(self, arch: str, op: str, knobs: Knobs, traits: Traits, shared_bytes: float) -> bool:
        """Shared memory is that of a loop which is not pipelined, as only the model knows which loads are."""
        if op == CONV_DEPTHWISE:
            return knobs["num_warps"] * wave_size(arch) <= MAX_THREADS
        if op == CONV_BWD_WEIGHT:  # its left operand may pass through shared memory in small parts
            knobs = knobs | {"block_m": min(knobs["block_m"], knobs["block_n"])}
        one_step = gemm_traits(traits["dtype"], knobs["block_m"], knobs["block_n"], 1)
        return GemmRules().fits(arch, "mm", knobs, one_step, shared_bytes)

    def stock_list_of(self, op: str) -> str:
        return op if op == CONV_DEPTHWISE else CONV_FORWARD

    def as_inductor_lists(self, arch: str, op: str, knobs: Knobs, traits: Traits) -> Knobs | None:
        if op == CONV_DEPTHWISE:
            return knobs
        if op in CONV_GRADIENTS and not arch.startswith("gfx"):
            return None
        as_gemm = gemm_traits(traits["dtype"], *_sizes_inductor_cuts_to(traits))
        listed = GemmRules().as_inductor_lists(arch, "mm", knobs, as_gemm)
        return listed and _with_safe_warps(op, listed, traits)

    def backends_setting(self, op: str) -> str:
        return _CONV_BACKENDS.get(op, "max_autotune_conv_backends")


def why_conv_config_cannot_run(arch: str, op: str, knobs: Knobs, traits: Traits, shared_bytes: float) -> str | None:
    """For a pin, whose config is compiled as it was measured, without clamping."""
    if op != CONV_DEPTHWISE and ConvRules().clamp(arch, op, knobs, traits) != knobs:
        return "the pinned config has a larger tile, more warps or other knobs than this convolution can take"
    if not ConvRules().fits(arch, op, knobs, traits, shared_bytes):
        return "the pinned config needs more threads or shared memory than this GPU has"
    return None


def _input_pixels(traits: Traits) -> int:
    return traits["batch"] * traits["depth"] * traits["height"] * traits["width"]


def _sizes_inductor_cuts_to(traits: Traits) -> tuple[int, int, int]:
    """They are the forward kernel's M, N and K, for the backward kernels too."""
    return _input_pixels(traits), traits["out_channels"], max(traits["in_channels"] // traits["groups"], 1)


def _sizes_of_tiles(op: str, traits: Traits) -> tuple[int, int, int]:
    """What a kernel's tiles run over along M, N and K. The input's pixels stand in for the output's."""
    inputs, outputs = (traits[name] // traits["groups"] for name in ("in_channels", "out_channels"))
    if op == CONV_BWD_INPUT:
        return _input_pixels(traits), inputs, outputs * traits["taps"]
    if op == CONV_BWD_WEIGHT:
        return inputs * traits["taps"], outputs, _input_pixels(traits)
    return _input_pixels(traits), outputs, inputs


def _with_safe_warps(op: str, knobs: Knobs, traits: Traits) -> Knobs:
    if op == CONV_FORWARD and traits["taps"] > 1:
        return knobs | {"num_warps": min(knobs["num_warps"], MOST_WARPS_OVER_TAPS)}
    return knobs
