"""Config sets chosen on some shapes, and judged on the others."""

import math

import numpy as np

from autotune_configs.configs import Config
from autotune_configs.load import SHIPPED_TREE, load_tree
from autotune_configs.sets import ConfigSet, ConfigTree
from roofline.gpus import Gpu
from tuner.evaluation import Shape, geomean, speed
from tuner.evaluation.held_out_split import HeldOutSplit
from tuner.families import SCHEMAS
from tuner.formats import markdown
from tuner.results import Funnel, RunResult, ShapeResult, Timing
from tuner.selection import select
from tuner.selection.losses import configs_for
from tuner.table import stock_configs


def sets(split: HeldOutSplit, max_candidates: int) -> str:
    """A shape that no class covers keeps Inductor's list, as it does with the table installed."""
    gpu, tree = split.recording.gpu, load_tree(SHIPPED_TREE, SCHEMAS)
    ours, stock = [], []
    for fold in split.folds:
        ops = {shape.problem.op for shape in fold.test}
        chosen = {op: _select(op, gpu, [s for s in fold.train if s.problem.op == op], max_candidates) for op in ops}
        for shape in fold.test:
            stock.append((shape, stock_configs(tree, gpu, shape.problem)))
            ours.append((shape, configs_for(chosen[shape.problem.op], shape.problem, gpu) or stock[-1][1]))
    header = ("Offered", "Speed", "Candidates for a shape", f"Shapes with at most {max_candidates}")
    rows = [
        _row("Selected sets", ours, max_candidates),
        _row("Inductor's list, as far as recorded", stock, max_candidates),
    ]
    return markdown.table(header, rows, numeric=header[1:])


def _select(op: str, gpu: Gpu, shapes: list[Shape], max_candidates: int) -> tuple[ConfigSet, ...]:
    results = []
    for shape in shapes:
        pairs = zip(shape.configs, shape.times_us.tolist(), strict=True)
        times = {config: Timing(time_us if time_us < math.inf else None) for config, time_us in pairs}
        results.append(ShapeResult(shape.problem, 1, Funnel(0, 0, 0), times=times, eligible=set(times)))
    return select(RunResult(op, gpu, "measured", "benchmark", None, results), ConfigTree(()), max_candidates).sets


def _row(name: str, offers: list[tuple[Shape, list[Config]]], max_candidates: int) -> list[str]:
    speeds = (speed(shape, np.array([config in configs for config in shape.configs])) for shape, configs in offers)
    counts = np.array([len(configs) for _, configs in offers])
    within = (counts > 0) & (counts <= max_candidates)
    return [name, f"{geomean(speeds):.1%}", f"{counts.mean():.1f}", f"{within.mean():.1%}"]
