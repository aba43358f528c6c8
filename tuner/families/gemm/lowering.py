"""Run Inductor's whole lowering of a GEMM without timing anything. Only workers import this."""

from typing import Any, NamedTuple
from unittest import mock

from torch._inductor.choices import InductorChoices

from autotune_configs.configs import Config
from tuner.families.gemm.hook import compiled_knobs
from tuner.families.gemm.types import GemmConfig
from tuner.inductor import setup
from tuner.inductor.codegen import TRITON_TEMPLATES_ONLY, Generated
from tuner.inductor.tracing import Traced


class Lowered(NamedTuple):
    offered: list[Config]  # every choice that Inductor had of the template
    code: Generated


def lower(traced: Traced, template: Any, dtype: str, winner: Config | None) -> Lowered:
    """Generate the code with `winner`, or else the first choice. Inductor does not benchmark a lone choice."""
    offered: list[Config] = []
    all_choices = InductorChoices.get_template_configs

    def one_choice(*args: Any, **kwargs: Any) -> list[Any]:
        wanted = []
        for choice in all_choices(*args, **kwargs):
            template_choice = choice.annotations["ktc"]
            if template_choice.template is template:
                config = GemmConfig(**compiled_knobs(template_choice))
                offered.append(config)
                if winner in (None, config):
                    wanted.append(choice)
        return wanted[:1]

    with mock.patch.object(InductorChoices, "get_template_configs", one_choice), setup.matmul_precision(dtype):
        code = Generated(traced, TRITON_TEMPLATES_ONLY | {"pattern_matcher": False})
    return Lowered(offered, code)
