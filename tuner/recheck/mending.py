"""New configs for a set that no longer holds. It keeps its name and its shapes, so that no other set changes."""

from dataclasses import replace

from autotune_configs.offers import PLAIN
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigSet
from tuner.families import SCHEMAS, clamped
from tuner.results import RunResult
from tuner.selection.coverage import exactly
from tuner.selection.drafts import templates_timed
from tuner.selection.harm import harm_of, lacks_baseline
from tuner.selection.library import won_by_library
from tuner.selection.losses import tabulate, usable_times
from tuner.selection.plain import plain_sets
from tuner.selection.subsets import choose


def mended(entry: ConfigSet, run: RunResult, max_candidates: int) -> list[ConfigSet]:
    """What takes a set's place, from a new search of its shapes. Nothing does where stock is now as good."""
    shapes = [shape for shape in run.shapes if usable_times(shape) and not lacks_baseline(shape)]
    if not shapes:
        return []
    if entry.mode == PLAIN:
        return plain_sets(run, shapes, present=[])[0]
    if entry.is_library:
        won = won_by_library(run, shapes, [entry])
        lost = [exactly(shape.problem) for shape in run.shapes if shape.problem not in won]
        return [replace(relabelled(entry, run), unless=[*entry.unless, *lost])] if won else []
    losses = tabulate(run, shapes, Regions(SCHEMAS[run.op]).around(entry), present=[])
    if not losses.configs:
        return []
    columns = choose(losses.judged, losses.weights, max(max_candidates, len(entry.configs)))
    configs = sorted(losses.configs[column] for column in columns)
    served = set()
    for shape in shapes:
        if not harm_of(run, shape, [clamped(config, shape.problem, run.gpu.arch) for config in configs]):
            served.add(shape.problem)
    if not served:
        return []
    spared = [exactly(shape.problem) for shape in run.shapes if shape.problem not in served]
    renewed = replace(relabelled(entry, run), configs=tuple(configs), templates=templates_timed(run, shapes))
    return [replace(renewed, unless=[*entry.unless, *spared])]


def relabelled(entry: ConfigSet, run: RunResult) -> ConfigSet:
    """The set as this run's own. What it said of its earlier times no longer applies."""
    return replace(
        entry, source=run.source, triton=run.triton, note=None, transfers=(), times=None, line=None, config_lines=()
    )
