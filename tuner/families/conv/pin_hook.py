"""Give a pinned convolution one choice, which Inductor takes without timing it. The generated table carries this file.

The lowerings ask `use_triton_template` before they list any config, in plain compile too. The pin is looked up there,
and decides the answer.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import Offer
from tuner.families.conv.geometry import (
    CONV_BWD_INPUT,
    CONV_BWD_WEIGHT,
    CONV_DEPTHWISE,
    ConvGeometry,
    conv_geometry,
    conv_key,
    forward_op_of,
    why_conv_has_no_template,
)
from tuner.families.conv.hook import ConvOptions, before_first_conv_choice, conv_dtype, conv_layout_for, conv_pins_here
from tuner.families.conv.rules import ConvRules, conv_traits, why_conv_config_cannot_run
from tuner.families.hooks import (
    FindPin,
    Patch,
    arch_and_shared_bytes,
    library_is_a_backend,
    order_of_sums_is_fixed,
    size_hint,
    warn_of_missing_hook,
)

_CONV_PIN_MARK = "inductor_tables_conv_pin"  # in a choice's annotations


def conv_pin_patches(find_pin: FindPin) -> list[Patch]:
    from torch._inductor.kernel import conv
    from torch._inductor.select_algorithm import AlgorithmSelectorCache

    stock_use, stock_select = conv.use_triton_template, AlgorithmSelectorCache.__call__

    def use_triton_template(result: Any, *args: Any, **kwargs: Any) -> bool:
        autotunes = stock_use(result, *args, **kwargs)
        try:
            pins = _find_conv_pins(find_pin, result, stock_use(result, check_max_autotune=False))
        except (AttributeError, KeyError, TypeError, ValueError) as error:  # only a real call shows these
            warn_of_missing_hook("pinned convolution", error)
            return autotunes
        for op, pin in pins.items():
            if pin is not None or not autotunes:
                conv_pins_here()[op] = pin or {}  # plain compile calls the library for what has no pin
        if any(pin and "config" in pin for pin in pins.values()):
            return True
        return autotunes and (not pins or None in pins.values())

    def select(self: Any, name: str, choices: list[Any], *args: Any, **kwargs: Any) -> Any:
        """Leave only a pinned config. The lowering adds the library's choices itself, without asking our hook."""
        pinned = [choice for choice in choices if _CONV_PIN_MARK in getattr(choice, "annotations", {})]
        return stock_select(self, name, pinned or choices, *args, **kwargs)

    return [
        (conv, "use_triton_template", use_triton_template),
        (AlgorithmSelectorCache, "__call__", select),
        *before_first_conv_choice(_offer_conv_pin),
    ]


def conv_allows_tf32(op: str, is_backward_pass: bool) -> bool:
    """Whether Inductor lets a template compute fp32 as tf32. Its forward and backward lowerings read other switches."""
    import torch

    if op == CONV_DEPTHWISE:
        return False
    cudnn = torch.backends.cudnn
    return cudnn.allow_tf32 if is_backward_pass else cudnn.fp32_precision == "tf32"


def _offer_conv_pin(op: str, options: ConvOptions, add: Callable[[Knobs], Any]) -> Offer:
    pin = conv_pins_here().get(op)
    if pin is None:
        return Offer([], False)
    if "config" not in pin:
        return Offer([], library_is_a_backend(ConvRules().backends_setting(op)))
    choice = add(pin["config"])
    if choice is None:
        return Offer([], False)
    choice.annotations[_CONV_PIN_MARK] = True
    if not pin.get("choices", {}).get("fuse", 1):
        choice.output_node = functools.partial(_left_unfused, choice.output_node)
    return Offer([pin["config"]], True)


def _left_unfused(output_node: Callable[[], Any]) -> Any:
    """Inductor would fuse any epilogue into a lone choice, untimed."""
    from torch._inductor.virtualized import V

    node = output_node()
    V.graph.no_fuse_buffer_names.add(node.get_name())
    return node


def _find_conv_pins(find_pin: FindPin, result: Any, has_templates: bool) -> dict[str, dict[str, Any] | None]:
    """By op, the pin or None for each kernel that may write `result`."""
    import torch
    from torch._inductor.virtualized import V

    is_backward_pass = V.graph.current_node.target is torch.ops.aten.convolution_backward.default
    symbolic = any(not isinstance(size, int) for shape in _operand_shapes() for size in shape)
    pins = {}
    for op, geometry in _kernels_that_write(result):
        dtype = conv_dtype(result.dtype, conv_allows_tf32(op, is_backward_pass))
        if dtype is None or why_conv_has_no_template(op, geometry):
            continue
        key, traits = conv_key(op, dtype, geometry), conv_traits(dtype, geometry)
        why_unusable = functools.partial(_why_conv_pin_is_barred, op, traits, result.device, symbolic, has_templates)
        pins[op] = find_pin(result.device, op, key, key, why_unusable=why_unusable)
    return pins


def _operand_shapes() -> list[Any]:
    """The tensors of the ATen call that is being lowered. Empty unless it is a convolution that a key can name."""
    import torch
    from torch._inductor.virtualized import V
    from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols

    node, aten = V.graph.current_node, torch.ops.aten
    count = {aten.convolution.default: 2, aten.convolution_backward.default: 3}.get(node.target, 0)
    tensors = [argument.meta["val"] for argument in node.args[:count]]
    if len({tensor.dim() for tensor in tensors}) != 1 or free_unbacked_symbols(tensors):
        return []
    return [tensor.shape for tensor in tensors]


def _kernels_that_write(result: Any) -> Iterator[tuple[str, ConvGeometry]]:
    """A backward pass asks once for each gradient. Both match if the input and the weight have the same sizes."""
    import torch
    from torch._inductor.virtualized import V

    shapes = [[_traced_size(size) for size in shape] for shape in _operand_shapes()]
    if not shapes or not all(map(all, shapes)):
        return
    stride, padding, dilation, transposed, _, _, *mask = V.graph.current_node.args[len(shapes) + 1 :]
    if not all(isinstance(value, int) for value in (*stride, *padding, *dilation)):
        return
    *_, input_shape, weight_shape = shapes
    result_shape, settings = list(map(size_hint, result.size)), (stride, padding, dilation, conv_layout_for(result))
    if transposed:
        if torch.version.hip and not mask:
            yield CONV_BWD_INPUT, conv_geometry(result_shape, weight_shape, *settings)
        return
    geometry = conv_geometry(input_shape, weight_shape, *settings)
    if not mask:
        yield forward_op_of(geometry), geometry
        return
    for op, shape, is_wanted in zip((CONV_BWD_INPUT, CONV_BWD_WEIGHT), shapes[1:], mask[0], strict=False):
        if is_wanted and shape == result_shape:
            yield op, geometry


def _traced_size(size: Any) -> int:
    return size if isinstance(size, int) else size_hint(size.node.expr)


def _why_conv_pin_is_barred(
    op: str, traits: Traits, device: Any, symbolic: bool, has_templates: bool, pin: dict[str, Any]
) -> str | None:
    from torch._inductor import config

    if (config.max_autotune or config.max_autotune_gemm) and config.max_autotune_gemm_search_space == "EXHAUSTIVE":
        return "an exhaustive search was asked for"
    if "config" not in pin:
        setting = ConvRules().backends_setting(op)
        return None if library_is_a_backend(setting) else f"{setting} leaves out the library"
    if not has_templates:
        return "Inductor uses no Triton template on this GPU, or max_autotune_gemm_backends leaves out Triton"
    if symbolic:
        return "its sizes are symbolic, and the pinned config was measured on fixed ones"
    if order_of_sums_is_fixed():
        return "deterministic mode is on"
    arch, shared_bytes = arch_and_shared_bytes(device)
    return why_conv_config_cannot_run(arch, op, pin["config"], traits, shared_bytes)
