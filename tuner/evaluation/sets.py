"""Score config sets that were chosen on some shapes, on the others."""

import math

import numpy as np

from autotune_configs.configs import Config
from autotune_configs.load import SHIPPED_TREE, load_tree
from autotune_configs.sets import ConfigSet, ConfigTree
from roofline.gpus import Gpu
from tuner.evaluation import TimedShape, geomean, speed
from tuner.evaluation.held_out_split import HeldOutSplit
from tuner.families import SCHEMAS
from tuner.formats import markdown
from tuner.results import Funnel, RunResult, ShapeResult, Timing
from tuner.selection import select
from tuner.selection.losses import configs_for
from tuner.table import stock_configs


def sets(split: HeldOutSplit, max_candidates: int) -> str:
    """A table of our sets beside Inductor's list. A shape that no set covers keeps that list, as it would in use."""
    gpu, tree = split.recording.gpu, load_tree(SHIPPED_TREE, SCHEMAS)
    ours, inductors = [], []
    for fold in split.folds:
        ops = {shape.problem.op for shape in fold.test}
        chosen = {op: _select(op, gpu, fold.train, tree, max_candidates) for op in ops}
        for shape in fold.test:
            stock = _stock(shape, tree, gpu)
            inductors.append((shape, stock))
            ours.append((shape, configs_for(chosen[shape.problem.op], shape.problem, gpu) or stock))
    header = ("Offered", "Speed", "Candidates for a shape", f"Shapes with at most {max_candidates}")
    rows = [
        _row("Selected sets", ours, max_candidates),
        _row("Inductor's list, as far as recorded", inductors, max_candidates),
    ]
    return markdown.table(header, rows, numeric=header[1:])


def _select(
    op: str, gpu: Gpu, shapes: list[TimedShape], tree: ConfigTree, max_candidates: int
) -> tuple[ConfigSet, ...]:
    results = [_as_result(shape, _stock(shape, tree, gpu)) for shape in shapes if shape.problem.op == op]
    return select(RunResult(op, gpu, "measured", "benchmark", None, results), ConfigTree(()), max_candidates).sets


def _stock(shape: TimedShape, tree: ConfigTree, gpu: Gpu) -> list[Config]:
    return shape.stock or stock_configs(tree, gpu, shape.problem)


def _as_result(shape: TimedShape, stock: list[Config]) -> ShapeResult:
    times = {}
    for config, time_us in zip(shape.configs, shape.times_us.tolist(), strict=True):
        times[config] = Timing(time_us if time_us < math.inf else None)
    return ShapeResult(shape.problem, 1, Funnel(0, 0, 0), times=times, eligible=set(times), stock=stock)


def _row(name: str, offers: list[tuple[TimedShape, list[Config]]], max_candidates: int) -> list[str]:
    speeds = []
    for shape, configs in offers:
        is_offered = np.array([config in configs for config in shape.configs])
        speeds.append(speed(shape, is_offered))
    counts = np.array([len(configs) for _, configs in offers])
    within = (counts > 0) & (counts <= max_candidates)
    return [name, f"{geomean(speeds):.1%}", f"{counts.mean():.1f}", f"{within.mean():.1%}"]
