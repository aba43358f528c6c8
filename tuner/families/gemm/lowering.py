"""Run Inductor's whole lowering of a GEMM without timing anything. Only workers import this."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple
from unittest import mock

from torch._inductor.choices import InductorChoices

from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, Mode
from tuner.families.gemm.hook import choice_with, compiled_knobs
from tuner.families.gemm.types import GemmConfig
from tuner.inductor import setup
from tuner.inductor.codegen import TRITON_TEMPLATES_ONLY, Generated
from tuner.inductor.tracing import Traced

_PLAIN_COMPILE = {"max_autotune": False, "max_autotune_gemm": False}


class Lowered(NamedTuple):
    offered: list[Config]  # every choice that Inductor had of the template
    code: Generated


def lower(traced: Traced, template: Any, dtype: str, winner: Config | None, mode: Mode = MAX_AUTOTUNE) -> Lowered:
    """Generate the code with `winner`, or else the first choice. Inductor does not benchmark a lone choice."""
    offered: list[Config] = []
    all_choices = InductorChoices.get_template_configs

    def one_choice(*args: Any, **kwargs: Any) -> list[Any]:
        choices, wanted = all_choices(*args, **kwargs), []
        for choice in choices:
            template_choice = choice.annotations["ktc"]
            if template_choice.template is template:
                config = GemmConfig(**compiled_knobs(template_choice))
                offered.append(config)
                if winner in (None, config):
                    wanted.append(choice)
        return (wanted if mode == MAX_AUTOTUNE else choices)[:1]

    with mock.patch.object(InductorChoices, "get_template_configs", one_choice):
        code = _generate(traced, dtype, mode)
    return Lowered(offered, code)


def lower_with(traced: Traced, template: Any, dtype: str, config: Config) -> Generated:
    """Generate the code as if a table offered this config alone. It is quick, as no other choice is rendered."""
    stock_choices = InductorChoices.get_ktc

    def get_ktc(self: Any, inputs: Any, asked: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
        if asked is template:
            for stock in itertools.islice(stock_choices(self, inputs, asked, *args, **kwargs), 1):
                yield choice_with(stock, config.knobs())

    with mock.patch.object(InductorChoices, "get_ktc", get_ktc):
        return _generate(traced, dtype, MAX_AUTOTUNE)


def _generate(traced: Traced, dtype: str, mode: Mode) -> Generated:
    settings = TRITON_TEMPLATES_ONLY if mode == MAX_AUTOTUNE else _PLAIN_COMPILE
    with setup.matmul_precision(dtype):
        return Generated(traced, settings | {"pattern_matcher": False})
