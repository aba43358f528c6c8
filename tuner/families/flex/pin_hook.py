"""Give a pinned flex attention kernel one choice, which Inductor takes untimed. The generated table carries this."""

from pathlib import Path
from typing import Any

from tuner.families.flex.hook import (
    AppendChoice,
    FlexLowering,
    flex_options_with,
    flex_traits_of,
    on_first_flex_choice,
    torch_can_run,
    why_flex_is_left_alone,
)
from tuner.families.flex.rules import FlexRules
from tuner.families.flex.source import flex_key
from tuner.families.hooks import FindPin, Patch, arch_and_shared_bytes


def flex_pin_patches(find_pin: FindPin) -> list[Patch]:
    def obey(lowering: FlexLowering, op: str, options: dict[str, Any], append: AppendChoice) -> None:
        traits, device = flex_traits_of(op, options)[0], options["layout"].device
        if traits is None:
            return
        arch, shared_bytes = arch_and_shared_bytes(device)

        def why_unusable(pin: dict[str, Any]) -> str | None:
            knobs = FlexRules().clamp(arch, op, pin["config"], traits) if "config" in pin else {}
            if not (knobs and FlexRules().fits(arch, op, knobs, traits, shared_bytes) and torch_can_run(op, knobs)):
                return "the pinned config does not suit this mask's block, this GPU or this torch"
            return why_flex_is_left_alone(op)

        key = flex_key(Path(lowering.choices[0].bmreq.module_path).read_text(encoding="utf-8"))
        if pin := find_pin(device, op, key, f"triton_tem_{op}", why_unusable=why_unusable):
            lowering.choices.clear()
            append(**flex_options_with(op, options, FlexRules().clamp(arch, op, pin["config"], traits)))
            lowering.is_settled = True

    return on_first_flex_choice("pins", obey)
