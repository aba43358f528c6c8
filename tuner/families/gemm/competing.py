"""Ask Inductor's own lowering of a GEMM which templates compete for it. Only workers import this."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any
from unittest import mock

import torch
from torch._inductor import config as inductor_config
from torch._inductor import utils as inductor_utils
from torch._inductor.choices import InductorChoices
from torch._inductor.lowering import lowerings
from torch._inductor.select_algorithm import AlgorithmSelectorCache

from autotune_configs.offers import USUAL_TEMPLATE
from tuner.families.gemm.switches import PERSISTENT_SWITCH, SPLIT_SWITCH
from tuner.families.gemm.templates import DECOMPOSE_K, TEMPLATES_BY_UID
from tuner.inductor.codegen import Stop

_ATEN_NAMES = {"mm": "mm", "addmm": "addmm", "scaled_mm": "_scaled_mm"}  # the ops with more than one template


def competing_choices(op: str, operands: list[Any], **options: Any) -> dict[str, list[Any]]:
    """Inductor's list for each template that it would try now, by our name. Call it under a graph and max-autotune.

    The usual template's list is left empty, since the caller has it.
    """
    found: dict[str, list[Any]] = {}

    def note(handler: Any, inputs: Any, templates: list[Any], name: str, kwarg_overrides: Any = None) -> list[Any]:
        for template in templates:
            ours = TEMPLATES_BY_UID.get(template.uid)
            if ours == USUAL_TEMPLATE:
                found[ours] = []
            elif ours:
                found[ours] = list(handler.get_ktc(inputs, template, name, (kwarg_overrides or {}).get(template.uid)))
                for choice in found[ours]:
                    choice.layout = inputs.output_layout(flexible=False)
        return []

    if op in _ATEN_NAMES:
        with (
            inductor_config.patch(max_autotune_gemm_backends="TRITON"),
            mock.patch.object(InductorChoices, "get_template_configs", note),
            mock.patch.object(AlgorithmSelectorCache, "__call__", side_effect=Stop),
            contextlib.suppress(Stop),
        ):
            lowerings[getattr(torch.ops.aten, _ATEN_NAMES[op]).default](*operands, **options)
    return found


def reaching(template: str) -> contextlib.AbstractContextManager[None]:
    """Settings under which Inductor asks for a template on every shape that it takes, whatever the user's are."""
    if template == DECOMPOSE_K:
        return with_settings({SPLIT_SWITCH.setting: SPLIT_SWITCH.on_value, "triton.decompose_k_threshold": 1})
    return with_settings({SPLIT_SWITCH.setting: 0, PERSISTENT_SWITCH.setting: template != USUAL_TEMPLATE})


@contextlib.contextmanager
def with_settings(settings: Mapping[str, Any]) -> Iterator[None]:
    """Inductor caches its verdicts on decompose-K by the sizes alone, so they are forgotten on the way in and out."""
    _forget_verdicts()
    try:
        with inductor_config.patch(dict(settings)):
            yield
    finally:
        _forget_verdicts()


def _forget_verdicts() -> None:
    for verdict in (inductor_utils.use_decompose_k_choice, inductor_utils.get_k_splits):
        if hasattr(verdict, "cache_clear"):
            verdict.cache_clear()
