"""Run Inductor's whole lowering of a GEMM without timing anything. Only workers import this."""

import itertools
from collections.abc import Iterator
from typing import Any
from unittest import mock

from torch._inductor.choices import InductorChoices
from torch._inductor.select_algorithm import AlgorithmSelectorCache

from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.families.gemm.competing import reaching
from tuner.families.gemm.hook import choice_with, compiled_knobs
from tuner.families.gemm.templates import TEMPLATES_BY_UID
from tuner.families.gemm.types import GemmConfig
from tuner.inductor import setup
from tuner.inductor.codegen import MODE_SETTINGS, TRITON_TEMPLATES_ONLY, Generated, Stop
from tuner.inductor.tracing import Traced

_SETTINGS = {MAX_AUTOTUNE: TRITON_TEMPLATES_ONLY, PLAIN: MODE_SETTINGS[PLAIN] | {"max_autotune_gemm": False}}


def compiled_config(choice: Any) -> GemmConfig:
    """What one of Inductor's choices compiles to here. Triton itself resets a knob that the arch ignores."""
    return GemmConfig.from_knobs(compiled_knobs(choice)).without_ignored_knobs(setup.role.gpu.arch)


def offered_configs(traced: Traced, dtype: str, mode: Mode) -> list[Config]:
    """Every choice of our templates that Inductor would time. It stops there, and generates no code."""
    offered: list[Config] = []

    def stop_at_autotuning(self: Any, name: str, choices: list[Any], *args: Any, **kwargs: Any) -> None:
        offered.extend(filter(None, map(_config_of, choices)))
        raise Stop("", {})

    with mock.patch.object(AlgorithmSelectorCache, "__call__", stop_at_autotuning):
        _generate(traced, dtype, _SETTINGS[mode])
    return offered


def lower(traced: Traced, dtype: str, winner: Config, mode: Mode) -> Generated:
    """Generate the code with one of Inductor's choices as the winner. Inductor does not benchmark a lone choice."""
    all_choices = InductorChoices.get_template_configs

    def one_choice(*args: Any, **kwargs: Any) -> list[Any]:
        choices = all_choices(*args, **kwargs)
        if args[3] == "bmm" and winner.is_subgraph():  # the product of the slices, which is the library's
            return choices[:1]
        return [choice for choice in choices if _config_of(choice) == winner][:1]

    backends = {"max_autotune_gemm_backends": "ATEN,TRITON"} if winner.is_subgraph() else {}
    with mock.patch.object(InductorChoices, "get_template_configs", one_choice):
        return _generate(traced, dtype, _SETTINGS[mode] | backends)


def lower_with(traced: Traced, dtype: str, config: Config) -> Generated:
    """Generate the code as if a table offered this config alone. It is quick, as no other choice is rendered."""
    stock_choices = InductorChoices.get_ktc

    def get_ktc(self: Any, inputs: Any, asked: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
        if TEMPLATES_BY_UID.get(asked.uid) == config.template():
            for stock in itertools.islice(stock_choices(self, inputs, asked, *args, **kwargs), 1):
                yield choice_with(stock, config.knobs())

    with mock.patch.object(InductorChoices, "get_ktc", get_ktc), reaching(config.template()):
        return _generate(traced, dtype, TRITON_TEMPLATES_ONLY)


def _generate(traced: Traced, dtype: str, settings: dict[str, Any]) -> Generated:
    with setup.matmul_precision(dtype):
        return Generated(traced, settings | {"pattern_matcher": False})


def _config_of(choice: Any) -> GemmConfig | None:
    """None for the library, or a template that is not tuned."""
    template_choice = choice.annotations.get("ktc")
    is_tuned = template_choice and template_choice.template.uid in TEMPLATES_BY_UID
    return compiled_config(template_choice) if is_tuned else None
