"""A recording that lacks some of Inductor's stock configs must not be what takes them away."""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE
from autotune_configs.sets import ConfigSet
from roofline.config_array import ConfigArray
from tuner.families import OPS, clamped
from tuner.legality import breaches, probes
from tuner.results import RunResult, ShapeResult
from tuner.selection.losses import configs_for
from tuner.selection.select_sets import Selection

if TYPE_CHECKING:
    from roofline.estimator import Estimator

_LEAST_SHARE = 0.05  # of a set's calls, on which the model must put the config first


def keep_unjudged_stock(run: RunResult, selection: Selection, estimator: "Estimator") -> Selection:
    """Add to each set the stock configs that the run never timed and the model favours, beyond the budget."""
    timed = {config for shape in run.shapes for config in shape.times}
    return replace(selection, sets=tuple(_with_favoured(entry, run, timed, estimator) for entry in selection.sets))


def _with_favoured(entry: ConfigSet, run: RunResult, timed: set[Config], estimator: "Estimator") -> ConfigSet:
    if entry.mode != MAX_AUTOTUNE or entry.is_library:
        return entry
    op = OPS[run.op]
    shapes = [shape for shape in run.shapes if entry.covers(shape.problem)]
    unjudged = sorted({config for shape in shapes for config in shape.stock} - timed - set(entry.configs), reverse=True)
    for problem in probes(op, entry.when, run.gpu) if unjudged else ():
        unsafe = breaches(op, unjudged, problem, run.gpu)
        unjudged = [config for config in unjudged if config not in unsafe]
    wins: dict[Config, float] = defaultdict(float)
    for shape in shapes:
        if favourite := _favourite(shape, entry, unjudged, estimator):
            wins[favourite] += shape.count
    calls = sum(shape.count for shape in shapes)
    kept = sorted(config for config, won in wins.items() if won >= _LEAST_SHARE * calls)
    if not kept:
        return entry
    note = f"Not measured: {', '.join(map(str, kept))}, kept from stock as the model favours what the recording lacks."
    return replace(entry, configs=(*entry.configs, *kept), note=" ".join(filter(None, (entry.note, note))))


def _favourite(shape: ShapeResult, entry: ConfigSet, unjudged: list[Config], estimator: "Estimator") -> Config | None:
    """The unjudged config that the model puts ahead of all that the set offers this shape."""
    rivals = {clamped(config, shape.problem, estimator.gpu.arch): config for config in reversed(unjudged)}
    untimed = [config for config in rivals if config in shape.stock and config not in shape.times]
    if not untimed:
        return None
    configs = [*configs_for([entry], shape.problem, estimator.gpu), *untimed]
    best = configs[estimator.times_us(ConfigArray.of(type(configs[0]), configs), shape.problem).argmin()]
    return rivals[best] if best in untimed else None
