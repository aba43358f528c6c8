"""Run Inductor's whole lowering of a grouped matmul without timing anything. Only workers import this."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from unittest import mock

from torch._inductor.kernel import mm_grouped
from torch._inductor.virtualized import V

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.grouped.hook import grouped_knobs_in
from tuner.inductor.codegen import MODE_SETTINGS, Generated, Stop
from tuner.inductor.tracing import Traced

_SETTINGS = {
    MAX_AUTOTUNE: {"max_autotune_gemm": True, "max_autotune_gemm_backends": "ATEN,TRITON"},
    PLAIN: MODE_SETTINGS[PLAIN] | {"max_autotune_gemm": False},
}
_TEMPLATES = ("triton_grouped_mm_template", "triton_scaled_grouped_mm_template")


@dataclass
class Listed:
    """The Triton choices that a lowering asked for, none of them rendered."""

    options: list[dict[str, Any]] = field(default_factory=list)  # the template's arguments for each
    template: Any = None
    graph: Any = None  # Inductor's, in which the arguments' nodes live

    @property
    def configs(self) -> list[TileConfig]:
        return [TileConfig(**grouped_knobs_in(options)) for options in self.options]


def listed(traced: Traced, mode: Mode) -> Listed:
    """Every choice of the template that Inductor would time, with any table that is installed."""
    found = Listed()

    def note(template: Any, choices: list[Any], options: dict[str, Any]) -> None:
        found.template, found.graph = template, V.graph
        found.options.append(options)

    with _appending(note), mock.patch.object(mm_grouped, "autotune_select_algorithm", side_effect=Stop("", {})):
        _generate(traced, mode)
    return found


def lower(traced: Traced, winner: TileConfig, mode: Mode) -> Generated:
    """Generate the code with one of the offered configs as the winner. Inductor does not benchmark a lone choice."""

    def keep_the_winner(template: Any, choices: list[Any], options: dict[str, Any]) -> None:
        if grouped_knobs_in(options) == winner.knobs():
            choices.clear()
            template.maybe_append_choice(choices, **options)

    with _appending(keep_the_winner):
        return _generate(traced, mode)


@contextlib.contextmanager
def _appending(append: Callable[[Any, list[Any], dict[str, Any]], None]) -> Iterator[None]:
    """Have `append` called, with the real template, for each choice that would be rendered."""

    def stand_in(template: Any) -> Any:
        return mock.Mock(maybe_append_choice=lambda choices, **options: append(template, choices, options))

    with mock.patch.multiple(mm_grouped, **{name: stand_in(getattr(mm_grouped, name)) for name in _TEMPLATES}):
        yield


def _generate(traced: Traced, mode: Mode) -> Generated:
    return Generated(traced, _SETTINGS[mode] | {"pattern_matcher": False})
