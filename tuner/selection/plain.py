"""Sets for plain compile, which benchmarks little or nothing: one config, only where it was measured to win."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.offers import PLAIN
from autotune_configs.problems import Problem
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigSet
from tuner.families import SCHEMAS
from tuner.results import RunResult, ShapeResult
from tuner.selection.boxes import as_when_and_within, joined
from tuner.selection.contest import plain_contest, timing_of
from tuner.selection.coverage import group_of, neighbourhood
from tuner.selection.gains import gain_of
from tuner.selection.losses import configs_for, covering_any, usable_times
from tuner.selection.naming import set_name, unique

_LEAST_SPEEDUP = 1.02  # to be worth displacing a default that serves every other kernel of these sizes too
_AS_GOOD_WITHIN = 1.02  # a config that is already in use keeps its place unless another beats it by more


@dataclass(frozen=True)
class _Cell:
    """Shapes that a set cannot tell apart, so that one config must suit them all."""

    box: Condition
    shapes: list[ShapeResult]


def plain_sets(
    run: RunResult, shapes: Sequence[ShapeResult], present: Sequence[ConfigSet]
) -> tuple[list[ConfigSet], list[Condition]]:
    """The sets for these shapes, and where they replace earlier ones. That is nowhere if the tree's still hold."""
    cells = [cell for cell in _cells(shapes) if all(_has_sound_default(run, shape) for shape in cell.shapes)]
    by_config: dict[Config, list[_Cell]] = defaultdict(list)
    is_changed = False
    for cell in cells:
        before = configs_for(present, cell.shapes[0].problem, run.gpu, PLAIN)
        winner = _winner(run, cell, in_use=[*before, *by_config])
        is_changed |= before != ([winner] if winner else [])
        if winner:
            by_config[winner].append(cell)
    if not is_changed:
        return covering_any(present, [shape.problem for shape in shapes], PLAIN), []
    sets: list[ConfigSet] = []
    for config, won in sorted(by_config.items()):
        sets.append(_as_set(run, config, won, taken=[entry.name for entry in sets]))
    return sets, joined(cell.box for cell in cells)


def _cells(shapes: Sequence[ShapeResult]) -> list[_Cell]:
    cells: dict[str, _Cell] = {}
    for shape in shapes:
        box = _box(shape.problem)
        cells.setdefault(str(box), _Cell(box, [])).shapes.append(shape)
    return list(cells.values())


def _box(problem: Problem) -> Condition:
    """The shape's neighbourhood, narrowed to kernels that are built like it."""
    schema, values = SCHEMAS[problem.op], problem.traits()
    known = [trait.name for trait in schema.traits if trait.role == "plain" and values[trait.name]]
    return schema.in_order(
        neighbourhood(problem) | {name: {"min": values[name], "max": values[name]} for name in known}
    )


def _has_sound_default(run: RunResult, shape: ShapeResult) -> bool:
    """Whether the default was timed side by side with the rest. One short sample of it may have been a stall."""
    winners = plain_contest(shape, run.gpu, []).winners
    return winners is not None and (winners[0] in shape.eligible or timing_of(shape, winners[0]).noise_us > 0)


def _winner(run: RunResult, cell: _Cell, in_use: list[Config]) -> Config | None:
    """The config that gains most on the cell's shapes and slows none of them. None if the default is as good."""
    speedups = {config: _speedup(run, cell, config) for config in sorted(usable_times(cell.shapes[0]))}
    winning = {config: speedup for config, speedup in speedups.items() if speedup >= _LEAST_SPEEDUP}
    if not winning:
        return None
    best = max(winning, key=winning.__getitem__)
    return next((config for config in in_use if winning.get(config, 0) * _AS_GOOD_WITHIN >= winning[best]), best)


def _speedup(run: RunResult, cell: _Cell, config: Config) -> float:
    """A geometric mean weighted by calls; 0 if the config is unusable, or slower than the default, on any shape."""
    weighted_logs = 0.0
    for shape in cell.shapes:
        gain = gain_of(plain_contest(shape, run.gpu, [config]), measured=True)
        if config not in shape.eligible or gain is None or gain.speedup < 1:
            return 0
        weighted_logs += shape.count * math.log(gain.speedup)
    return math.exp(weighted_logs / sum(shape.count for shape in cell.shapes))


def _as_set(run: RunResult, config: Config, cells: list[_Cell], taken: list[str]) -> ConfigSet:
    schema = SCHEMAS[run.op]
    when, within = as_when_and_within([cell.box for cell in cells], Regions(schema))
    kind = set_name(schema, group_of(cells[0].shapes[0].problem), {})
    tile = "x".join(str(side) for side in config.tile() if side)
    return ConfigSet(
        name=unique(f"plain-{kind}-{tile}", taken),
        evidence=run.evidence,
        source=run.source,
        configs=(config,),
        gpu=run.gpu.name,
        triton=run.triton,
        mode=PLAIN,
        when=when,
        within=within,
    )
