"""Give a pinned GEMM one choice, which Inductor takes without timing it. The generated table carries this file."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.offers import USUAL_TEMPLATE
from tuner.families.gemm.hook import choice_with, gemm_scaling_of, gemm_traits_of, has_scales_along_k, layout_letter
from tuner.families.gemm.rules import BIASED_OPS, GEMM_OPS, GemmRules, bias_kind, gemm_key
from tuner.families.gemm.templates import BLOCKWISE, DECOMPOSE_K, TEMPLATES_BY_UID, gemm_template_of
from tuner.families.hooks import FindPin, Patch, arch_and_shared_bytes, order_of_sums_is_fixed, warn_of_missing_hook

_PINNED_MARK = "inductor_tables_pinned"  # in a choice's annotations
_AS_PLAIN = {"max_autotune": False, "max_autotune_gemm": False}
_WITH_TEMPLATES = {"max_autotune_gemm": True, "max_autotune_gemm_search_space": "DEFAULT"}


def gemm_pin_patches(find_pin: FindPin) -> list[Patch]:
    from torch._inductor.choices import InductorChoices
    from torch._inductor.select_algorithm import AlgorithmSelectorCache
    from torch._inductor.virtualized import V

    stock_choices, stock_select = InductorChoices.get_template_configs, AlgorithmSelectorCache.__call__
    stock_template_choices = InductorChoices.get_ktc  # the sets' hook is not yet around it
    signature = inspect.signature(stock_choices)
    if list(signature.parameters)[1:] != ["kernel_inputs", "templates", "op_name", "kwarg_overrides"]:
        raise AttributeError("InductorChoices.get_template_configs takes other arguments")

    def get_template_configs(*args: Any, **kwargs: Any) -> list[Any]:
        given = signature.bind(*args, **kwargs)
        given.apply_defaults()
        handler, inputs, templates, op, overrides = given.args
        if op not in GEMM_OPS:
            return stock_choices(*args, **kwargs)
        # Under max-autotune, one addmm asks several times. The first answer stands.
        asked = (V.graph.current_node, *inputs.mat1mat2())
        earlier, choice = vars(V.graph).get("inductor_tables_gemm", ((), None))
        if list(map(id, earlier)) != list(map(id, asked)):
            stock = functools.partial(stock_choices, handler), functools.partial(stock_template_choices, handler)
            try:
                choice = _GemmLowering(inputs, templates, op, overrides or {}, *stock).pinned_choice(find_pin)
            except (AttributeError, KeyError, TypeError) as error:  # what only a real call can show of another torch
                warn_of_missing_hook("pinned GEMM", error)
                choice = None
            vars(V.graph)["inductor_tables_gemm"] = asked, choice
        return [choice] if choice else stock_choices(*args, **kwargs)

    def select(self: Any, name: str, choices: list[Any], *args: Any, **kwargs: Any) -> Any:
        """CUTLASS and other backends add their choices by another road."""
        pinned = [choice for choice in choices if getattr(choice, "annotations", {}).get(_PINNED_MARK)]
        return stock_select(self, name, pinned[:1] or choices, *args, **kwargs)

    return [
        (InductorChoices, "get_template_configs", get_template_configs),
        (AlgorithmSelectorCache, "__call__", select),
    ]


def why_gemm_pin_is_barred(symbolic: bool, pin: dict[str, Any]) -> str | None:
    """What rules a pin out before its GEMM is lowered: the user's settings, and symbolic sizes."""
    from torch._inductor import config
    from torch._inductor.utils import use_aten_gemm_kernels

    if (config.max_autotune or config.max_autotune_gemm) and config.max_autotune_gemm_search_space == "EXHAUSTIVE":
        return "an exhaustive search was asked for"
    if "config" not in pin:
        return None if use_aten_gemm_kernels() else "max_autotune_gemm_backends leaves out the library"
    if "TRITON" not in config.max_autotune_gemm_backends.upper().replace(" ", "").split(","):
        return "max_autotune_gemm_backends leaves out Triton"
    template = gemm_template_of(pin["config"])
    if template == DECOMPOSE_K and not config.triton.num_decompose_k_splits:
        return "it is for decompose-K, and triton.num_decompose_k_splits is 0"
    if template not in (USUAL_TEMPLATE, DECOMPOSE_K) and not config.triton.enable_persistent_tma_matmul:
        return "it is for a persistent template, and triton.enable_persistent_tma_matmul is off"
    if symbolic:
        return "its sizes are symbolic, and the pinned config was measured on fixed ones"
    return "deterministic mode is on" if order_of_sums_is_fixed() else None


class _GemmLowering:
    """One GEMM, as Inductor's lowering asks for its choices."""

    def __init__(
        self,
        inputs: Any,
        templates: list[Any],
        op: str,
        overrides: dict[str, Any],
        stock_choices: Callable[..., Any],
        stock_template_choices: Callable[..., Any],
    ) -> None:
        self._inputs, self._templates, self._op, self._overrides = inputs, templates, op, overrides
        self._stock_choices, self._stock_template_choices = stock_choices, stock_template_choices
        self._choice: Any = None

    def pinned_choice(self, find_pin: FindPin) -> Any:
        """None if there is no pin that can be used."""
        if not self._can_be_named():
            return None
        traits, symbolic = gemm_traits_of(self._inputs)
        if traits is None:
            return None
        traits = {**traits, "layout": "".join(map(final_letter, self._inputs.mat1mat2()))}
        key = gemm_key(self._op, traits, self._bias(), gemm_scaling_of(self._inputs))

        def why_unusable(pin: dict[str, Any]) -> str | None:
            return why_gemm_pin_is_barred(symbolic, pin) or self._make_choice(pin, traits)

        if find_pin(self._inputs.device(), self._op, key, key, why_unusable=why_unusable) is None:
            return None
        self._choice.annotations[_PINNED_MARK] = True
        return self._choice

    def _can_be_named(self) -> bool:
        """No key speaks of a wider output, or of sizes that depend on the data."""
        from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols

        a, b = self._inputs.mat1mat2()
        has_wider_output = self._op in ("mm", "bmm") and self._inputs.out_dtype() != a.get_dtype()
        return not has_wider_output and not free_unbacked_symbols([*a.get_size(), *b.get_size()])

    def _bias(self) -> str:
        if self._op not in BIASED_OPS:
            return ""
        bias, a, _ = self._inputs.nodes()
        return bias_kind(bias.get_size(), bias.maybe_get_stride() or [], len(a.get_size()))

    def _make_choice(self, pin: dict[str, Any], traits: Traits) -> str | None:
        """Returns why there is none."""
        if "config" not in pin:
            self._choice = self._library_choice()
            return None if self._choice else "Inductor does not offer the library for it"
        arch, shared_bytes = arch_and_shared_bytes(self._inputs.device())
        knobs = GemmRules().clamp(arch, self._op, pin["config"], traits)
        template = gemm_template_of(knobs)
        if not GemmRules().takes(arch, self._op, template, traits):
            return "Inductor does not use the pinned config's template for it"
        if template == BLOCKWISE and not has_scales_along_k(self._inputs):
            return "the block-wise template would read its scales in the wrong order"
        if not GemmRules().fits(arch, self._op, knobs, traits, shared_bytes):
            return "the pinned config needs more threads or shared memory than this GPU has"
        self._choice = self._template_choice(knobs)
        if not self._choice:
            return f"Inductor has no {template or 'Triton'} template for it"
        if template != DECOMPOSE_K:
            _limit_fusion(self._choice, fuses_epilogue=bool(pin.get("choices", {}).get("fuse", 1)))
        return None

    def _library_choice(self) -> Any:
        """As plain compile calls it, so that the kernels around it are the same in both modes."""
        from torch._inductor import config
        from torch._inductor.select_algorithm import ExternKernelChoice

        calls = [template for template in self._templates if isinstance(template, ExternKernelChoice)]
        # torch 2.11 lists bias_addmm first, which plain compile never uses and which takes no full bias.
        library = [call for call in calls if call.name != "bias_addmm"][:1]
        with config.patch(_AS_PLAIN):
            return next(iter(self._stock_choices(self._inputs, library, self._op, self._overrides)), None)

    def _template_choice(self, knobs: Knobs) -> Any:
        from torch._inductor import config

        name = gemm_template_of(knobs)
        template = next((each for each in self._usable_templates(name) if TEMPLATES_BY_UID.get(each.uid) == name), None)
        if template is None:
            return None
        inputs = self._with_expanded_bias() if self._op == "addmm" else self._inputs
        for operand in filter(None, map(flexible_buffer, inputs.mat1mat2())):
            operand.decide_layout()
        with config.patch(_WITH_TEMPLATES):
            listed = self._stock_template_choices(inputs, template, self._op, self._overrides.get(template.uid))
            stock = next(iter(listed), None)
        if stock is None:
            return None
        ours = choice_with(stock, knobs)
        ours.layout = inputs.output_layout(flexible=False)
        return ours.choice

    def _usable_templates(self, name: str) -> list[Any]:
        """mm and addmm name their templates only under max-autotune, so for those it asks Inductor's own tests."""
        import torch
        from torch._inductor import utils
        from torch._inductor.kernel import mm

        if self._op not in ("mm", "addmm"):
            return self._templates
        operands, layout = self._inputs.mat1mat2(), self._inputs.output_layout(flexible=False)
        if not utils.use_triton_template(layout, check_max_autotune=False):
            return []
        if name == USUAL_TEMPLATE:
            return [mm.mm_template]
        if name == DECOMPOSE_K:
            splits = utils.use_decompose_k_choice(*self._inputs.mnk_symbolic())
            return [mm.decompose_k_subgraph_template] if splits else []
        if utils.use_triton_blackwell_tma_template(*operands, output_layout=layout):
            return [mm.blackwell_ws_persistent_device_tma_mm_template]
        if utils.use_triton_tma_template(*operands, output_layout=layout):
            return [mm.persistent_mm_template if torch.version.hip else mm.persistent_tma_mm_template]
        return []

    def _with_expanded_bias(self) -> Any:
        from torch._inductor import ir
        from torch._inductor.kernel.mm_common import mm_args

        bias, a, b = self._inputs.nodes()
        *_, a, b, expanded = mm_args(a, b, bias if isinstance(bias, ir.TensorBox) else ir.TensorBox(bias))
        scalars = {name: self._inputs.get_scalar(name) for name in ("alpha", "beta")}
        return type(self._inputs)([expanded, a, b], scalars=scalars)


def flexible_buffer(operand: Any) -> Any:
    """The buffer of an operand whose strides Inductor has yet to settle, or else None."""
    from torch._inductor import ir

    while isinstance(operand, ir.MutableBox):
        operand = operand.data
    is_flexible = isinstance(operand, ir.ComputedBuffer) and isinstance(operand.layout, ir.FlexibleLayout)
    return operand if is_flexible else None


def final_letter(operand: Any) -> str:
    """An operand's letter in the layout as the program will run, which is what a capture sees."""
    from torch._inductor import ir

    buffer = flexible_buffer(operand)
    order = buffer.get_fill_order() if buffer else None
    strides = ir.FlexibleLayout.fill_ordered(buffer.get_size(), order) if order else operand.maybe_get_stride()
    return layout_letter(strides)


def _limit_fusion(choice: Any, fuses_epilogue: bool) -> None:
    """Inductor fuses all that it can into a lone choice. A prologue often slows it, and nobody has timed that."""
    from torch._inductor.virtualized import V

    choice.allowed_prologue_inps = type(choice.allowed_prologue_inps)()
    stock_output = choice.output_node

    def output_node() -> Any:
        node = stock_output()
        V.graph.no_fuse_buffer_names.add(node.get_name())
        return node

    if not fuses_epilogue:
        choice.output_node = output_node
