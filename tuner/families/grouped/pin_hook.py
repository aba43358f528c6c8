"""Give a pinned grouped matmul one choice, which Inductor takes untimed. The generated table carries this file."""

from collections.abc import Callable
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from tuner.families.gemm.pin_hook import final_letter, flexible_buffer, why_gemm_pin_is_barred
from tuner.families.grouped.hook import GroupedCall, OfferingTemplate, around_grouped_lowering, grouped_traits_of
from tuner.families.grouped.rules import GROUPED_MM, GroupedRules, grouped_key
from tuner.families.hooks import FindPin, Patch, arch_and_shared_bytes, warn_of_missing_hook

_ONLY_THE_LIBRARY = {"max_autotune": False, "max_autotune_gemm": False}
_ONLY_THE_TEMPLATE = {"max_autotune_gemm": True, "max_autotune_gemm_backends": "TRITON"}


def grouped_pin_patches(find_pin: FindPin) -> list[Patch]:
    from torch._inductor import config
    from torch._inductor.select_algorithm import realize_inputs

    def lower(stock: Callable[..., Any], call: GroupedCall) -> Any:
        # Only now have the operands strides. Inductor's lowering does the same first.
        call["mat_a"], call["mat_b"] = realize_inputs(call["mat_a"], call["mat_b"])
        try:
            pin = _grouped_pin(find_pin, call)
        except (AttributeError, KeyError, TypeError) as error:  # what only a real call can show of another torch
            warn_of_missing_hook("pinned grouped matmul", error)
            pin = None
        if pin is None:
            return stock(**call)
        if "config" in pin:
            return _lower_grouped_with(pin["config"], stock, call)
        with config.patch(_ONLY_THE_LIBRARY):
            return stock(**call)

    return [around_grouped_lowering(lower)]


def _lower_grouped_with(knobs: Knobs, stock: Callable[..., Any], call: GroupedCall) -> Any:
    from torch._inductor import config
    from torch._inductor.virtualized import V

    for operand in (call["mat_a"], call["mat_b"]):
        if buffer := flexible_buffer(operand):
            buffer.decide_layout()  # as it would be for the library, which is the layout that was timed
    given = call["kernel_template"]
    template = given.stock if isinstance(given, OfferingTemplate) else given  # past the sets' hook
    with config.patch(_ONLY_THE_TEMPLATE):
        node = stock(**call | {"kernel_template": OfferingTemplate(template, lambda _: ([knobs], True))})
    # It was timed alone. A fused epilogue would also miss any rows after the last group, which a mask may set.
    V.graph.no_fuse_buffer_names.add(node.get_name())
    return node


def _grouped_pin(find_pin: FindPin, call: GroupedCall) -> dict[str, Any] | None:
    """The pin, if there is one that can be used, with any config as it is compiled."""
    from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols

    a, b = call["mat_a"], call["mat_b"]
    if free_unbacked_symbols([*a.get_size(), *b.get_size()]):  # no key speaks of sizes that depend on the data
        return None
    as_lowered, symbolic = grouped_traits_of(a, b, call)
    if as_lowered is None:
        return None
    traits: Traits = {**as_lowered, "layout": final_letter(a) + final_letter(b)}

    def knobs_of(pin: dict[str, Any]) -> Knobs | None:
        arch, shared_bytes = arch_and_shared_bytes(a.get_device())
        return GroupedRules().pinned(arch, pin["config"], traits, shared_bytes)

    def why_unusable(pin: dict[str, Any]) -> str | None:
        if reason := why_gemm_pin_is_barred(symbolic, pin):
            return reason
        if "config" not in pin:
            return None
        if not _has_grouped_template(call):
            return "Inductor has no Triton template for it"
        return None if knobs_of(pin) else "the pinned config needs more threads or shared memory than this GPU has"

    key = grouped_key(traits)
    pin = find_pin(a.get_device(), GROUPED_MM, key, key, why_unusable=why_unusable)
    return {"config": knobs_of(pin)} if pin and "config" in pin else pin


def _has_grouped_template(call: GroupedCall) -> bool:
    """The lowering's own tests, but for the mode. Were the library left out and one of them to fail, it would raise."""
    from torch._inductor.kernel import mm_grouped

    a, b, offsets = call["mat_a"], call["mat_b"], call["offs"]
    layout = mm_grouped.grouped_mm_args(a, b, offsets, out_dtype=call["out_dtype"])[2]
    takes_scales = getattr(mm_grouped, "has_scaled_grouped_mm_triton_support", lambda *_: True)
    return bool(
        mm_grouped.use_triton_template(layout, check_max_autotune=False)
        and mm_grouped.can_use_triton_kernel(a, b, offsets, call["bias"], call["scale_result"])
        and (call["scale_a"] is None or takes_scales(a, b))
    )
