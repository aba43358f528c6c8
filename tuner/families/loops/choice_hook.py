"""Pin the choices that Inductor makes by formula, and that change a reduction's code.

A key reads like `splits x=768 r=32768 outer bf16+fp32 1a2b3c4d`: the choice, the sizes, Inductor's hint, the dtypes,
and a hash of the ATen ops that the reduction came from.
"""

import hashlib
import inspect
import math
import threading
from collections.abc import Iterable
from typing import Any

from autotune_configs.targets import TORCH_DTYPES, next_power_of_two
from tuner.families.hooks import FindPin, Patch, order_of_sums_is_fixed

PERSISTENT, SPLITS, MIX_ORDER_SPLIT = "persistent", "splits", "mix_order_split"
LONGEST_PERSISTENT_ROW = 16384  # the longest that Inductor itself ever holds in one block
MIX_ORDER_SPLITS = (8, 16, 32, 64, 128, 256, 512, 1024)  # Inductor's own search stops at 8


def choice_patches(find_pin: FindPin) -> list[Patch]:
    return [*_persistent_patches(find_pin), *_split_patches(find_pin), *_mix_order_patches(find_pin)]


def is_legal_choice(choice: str, value: int, r: int) -> bool:
    """Whether a reduction over `r` elements may be given this value."""
    if choice == PERSISTENT:
        return value == 0 or (value == 1 and r <= LONGEST_PERSISTENT_ROW)
    if choice == SPLITS:
        return 1 <= value < r and (value - 1) * math.ceil(r / value) < r  # no split is left empty
    return choice == MIX_ORDER_SPLIT and value in MIX_ORDER_SPLITS


def _persistent_patches(find_pin: FindPin) -> list[Patch]:
    from torch._inductor import config
    from torch._inductor.choices import InductorChoices

    stock = InductorChoices.should_use_persistent_reduction

    def should_use_persistent_reduction(features: Any, cooperative_reduction: bool, *args: Any, **kwargs: Any) -> bool:
        own = bool(stock(features, cooperative_reduction, *args, **kwargs))
        is_users_choice = config.triton.multi_kernel or not config.triton.persistent_reductions
        if cooperative_reduction or is_users_choice or not _may_loop_or_not(features):
            return own
        x, r = int(features.numel), int(features.reduction_numel)
        form = f"x={x} r={r} {features.get_reduction_hint().name.lower()}"
        origins = _origins_of(features.scheduler_nodes())
        device = features.reduction_nodes()[0].get_device()
        op = "persistent_reduction" if own else "reduction"
        pinned = _pinned_choice(find_pin, device, op, PERSISTENT, form, origins, int(own), r)
        return own if pinned is None else bool(pinned)

    return [(InductorChoices, "should_use_persistent_reduction", staticmethod(should_use_persistent_reduction))]


def _may_loop_or_not(features: Any) -> bool:
    if not features.reduction_nodes() or not _are_static([features.numel, features.reduction_numel]):
        return False
    has_fixed_order = getattr(features, "strict_sum_rblock", lambda: None)() is not None
    return not has_fixed_order and not any(map(features.contains_op, ("sort", "scan", "dot")))


def _split_patches(find_pin: FindPin) -> list[Patch]:
    """`reduction_split_factor` is asked only where a split is legal, but sees only hints. Its caller sees the rest."""
    from torch._inductor import ir
    from torch._inductor.choices import InductorChoices
    from torch._inductor.virtualized import V

    stock_caller, stock_factor = ir.Reduction.num_splits, InductorChoices.reduction_split_factor
    caller_signature, factor_signature = inspect.signature(stock_caller), inspect.signature(stock_factor)
    if not caller_signature.parameters.keys() >= {"ranges", "reduction_numel", "reduction_type"}:
        raise AttributeError("Reduction.num_splits takes other arguments")
    if not factor_signature.parameters.keys() >= {"device", "reduction_numel_hint", "numel_hint", "inner_reduction"}:
        raise AttributeError("InductorChoices.reduction_split_factor takes other arguments")
    state = threading.local()

    def num_splits(*args: Any, **kwargs: Any) -> Any:
        given = caller_signature.bind(*args, **kwargs).arguments
        state.may_pin = given["reduction_type"] != "scan" and _are_static([*given["ranges"], given["reduction_numel"]])
        try:
            return stock_caller(*args, **kwargs)
        finally:
            state.may_pin = False

    def reduction_split_factor(*args: Any, **kwargs: Any) -> int:
        own = stock_factor(*args, **kwargs)
        if not getattr(state, "may_pin", False):
            return own
        given = factor_signature.bind(*args, **kwargs).arguments
        x, r = int(given["numel_hint"]), int(given["reduction_numel_hint"])
        # Inductor asks again about the first stage of a split, and might split that too. A pin counts all the splits.
        asked = (id(V.graph), str(V.graph.current_node))
        if getattr(state, "first_stage", None) == (asked, x, r):
            return 1 if state.was_pinned else own
        form = f"x={x} r={r} {'inner' if given['inner_reduction'] else 'outer'}"
        origins = ir.IRNode._current_origins
        pinned = _pinned_choice(find_pin, given["device"], "reduction", SPLITS, form, origins, own, r)
        splits = own if pinned is None else pinned
        state.first_stage = (asked, x * splits, math.ceil(r / splits)) if splits > 1 else None
        state.was_pinned = pinned is not None
        return splits

    takes_self = "self" in factor_signature.parameters  # not on torch 2.11
    return [
        (ir.Reduction, "num_splits", staticmethod(num_splits)),
        (
            InductorChoices,
            "reduction_split_factor",
            reduction_split_factor if takes_self else staticmethod(reduction_split_factor),
        ),
    ]


def _mix_order_patches(find_pin: FindPin) -> list[Patch]:
    """Inductor has one setting for every kernel, so it is set around each. While it is set, nothing is benchmarked."""
    from torch._inductor import config
    from torch._inductor.codegen.simd import SIMDScheduling
    from torch._inductor.runtime.hints import DeviceProperties
    from torch._inductor.scheduler import MixOrderReduction
    from torch._inductor.virtualized import V

    stock = SIMDScheduling._codegen_mix_order_reduction

    def codegen_mix_order_reduction(self: Any, rowwise: Any, columnwise: Any) -> Any:
        rows, columns = MixOrderReduction.get_numel_rnumel(rowwise)
        if config.triton.mix_order_reduction_split_size is not None or not _are_static([columns]):
            return stock(self, rowwise, columnwise)
        hint = getattr(V.graph.sizevars, "optimization_hint", None) or V.graph.sizevars.size_hint
        x, r, device = int(hint(rows)), int(columns), rowwise.get_device()
        # Any split is right for any number of rows. Symbolic ones are rounded, as they are in a kernel's size hints.
        form = f"x={x} r={r}" if _are_static([rows]) else f"x~{next_power_of_two(x)} r={r}"
        origins = _origins_of([*rowwise.get_nodes(), *columnwise.get_nodes()])
        own = _own_mix_order_split(x, DeviceProperties.create(device).multi_processor_count)
        pinned = _pinned_choice(find_pin, device, "persistent_reduction", MIX_ORDER_SPLIT, form, origins, own, r)
        with config.patch({"triton.mix_order_reduction_split_size": pinned}):
            return stock(self, rowwise, columnwise)

    return [(SIMDScheduling, "_codegen_mix_order_reduction", codegen_mix_order_reduction)]


def _own_mix_order_split(rows: int, cus: int) -> int:
    """What plain compile picks: about eight blocks for each CU. Inductor's formula is not a function we can call."""
    rows_for_each_block = max(rows // (8 * cus), 1)
    return min(max(1 << (rows_for_each_block.bit_length() - 1), 16), 128)


def _pinned_choice(
    find_pin: FindPin, device: Any, op: str, choice: str, form: str, origins: Iterable[Any], own: int, r: int
) -> int | None:
    """The pinned value, if there is a legal one. `own` is Inductor's answer, which goes into the lookup's name."""
    if order_of_sums_is_fixed():
        return None
    calls = [node for node in origins if node.op == "call_function" and not getattr(node.target, "is_view", False)]
    aten_ops = sorted({str(node.target) for node in calls if hasattr(node.target, "overloadpacket")})
    digest = hashlib.sha256(" ".join(aten_ops).encode()).hexdigest()[:8]
    key = f"{choice} {form} {_input_dtypes(calls)} {digest}"
    pin = find_pin(device, op, key, f"{choice} {form}, where Inductor picks {own}", optional=True)
    value = (pin or {}).get("choices", {}).get(choice)
    return value if value is not None and is_legal_choice(choice, value, r) else None


def _origins_of(scheduler_nodes: Iterable[Any]) -> list[Any]:
    return [origin for node in scheduler_nodes for origin in node.node.origins]


def _input_dtypes(calls: list[Any]) -> str:
    values = [source.meta.get("val") for node in calls for source in node.all_input_nodes]
    names = {str(value.dtype) for value in values if hasattr(value, "dtype")}
    return "+".join(sorted(TORCH_DTYPES.get(name, name.removeprefix("torch.")) for name in names)) or "none"


def _are_static(sizes: Iterable[Any]) -> bool:
    from torch._inductor.virtualized import V

    return not any(getattr(V.graph.sizevars.simplify(size), "free_symbols", ()) for size in sizes)
