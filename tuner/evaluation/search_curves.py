"""The speed found against the trials spent, for each way of searching."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from roofline.config_array import Floats, Ints
from roofline.pruning import Pruned, prune
from tuner.evaluation import TimedShape, speed
from tuner.evaluation.fixed_order import fixed_order
from tuner.evaluation.held_out_split import HeldOutSplit
from tuner.formats import markdown
from tuner.search import Searcher

_MOST_TRIALS = 30
MOST_SHAPES = 120
_BASELINE_RUNS = 60  # shapes times seeds
_SHOWN_TRIALS = (1, 2, 3, 5, 10, 30, 100)


def search_curves(split: HeldOutSplit, trials: int | None = None) -> dict[str, Floats]:
    """For each method, the geometric mean over shapes of the speed after 1, 2, 3... trials."""
    sizes = [len(shape.configs) for shape in split.recording.shapes]
    trials = trials or min(_MOST_TRIALS, int(np.ceil(np.median(sizes) / 3)))
    curves = defaultdict(list)
    for name, shape, tried in _searches(split, trials):
        curves[name].append([speed(shape, tried[: count + 1]) for count in range(trials)])
    return {name: np.exp(np.log(speeds).mean(0)) for name, speeds in curves.items()}


def _searches(split: HeldOutSplit, trials: int) -> Iterator[tuple[str, TimedShape, Ints]]:
    """Each method's name, with a shape and the order in which the method tries its configs."""
    physics, shape_count = split.physics, len(split.cases())
    seeds = range(split.seed, split.seed + max(_BASELINE_RUNS // shape_count, 1))
    stride = math.ceil(shape_count / MOST_SHAPES)
    for fold, calibrated in zip(split.folds, split.calibrated, strict=True):
        ours = Searcher(calibrated, trials=trials, seed=split.seed)
        uncalibrated = Searcher(physics, trials=trials, seed=split.seed)
        fixed = fixed_order(fold.train, split.recording.gpu)
        for shape in fold.test[::stride]:
            pruned = prune(shape.configs, shape.problem, physics)
            yield "Ours, calibrated", shape, _tried(ours, shape, prune(shape.configs, shape.problem, calibrated))
            yield "Ours, physics alone", shape, _tried(uncalibrated, shape, pruned)
            yield "The physics' order, without learning", shape, np.argsort(pruned.times_us, kind="stable")
            yield "A fixed order", shape, np.argsort(fixed(shape), kind="stable")
            for name, sampler, space in _baselines(pruned):
                for seed in seeds:
                    searcher = Searcher(physics, sampler=sampler, trials=trials, seed=seed)
                    yield name, shape, _tried(searcher, shape, space)


def _baselines(pruned: Pruned) -> list[tuple[str, str, Pruned]]:
    """Optuna's own samplers: each one's label, its name, and the space that it draws from."""
    everything = np.ones(len(pruned.configs), bool)
    unpruned = replace(pruned, times_us=np.ones(len(everything)), sensible=everything, kept=everything)
    return [("TPE, after pruning", "tpe", pruned), ("TPE", "tpe", unpruned), ("Random", "random", unpruned)]


def _tried(searcher: Searcher, shape: TimedShape, pruned: Pruned) -> Ints:
    places = {config: place for place, config in enumerate(shape.configs)}
    study, tried = searcher.study(shape.problem, pruned), []
    while config := study.ask():
        tried.append(places[config])
        study.tell(config, float(shape.times_us[tried[-1]]))
    return np.array(tried, np.int64)


def curves_table(curves: dict[str, Floats]) -> str:
    most = len(next(iter(curves.values())))
    counts = [*(count for count in _SHOWN_TRIALS if count < most), most]
    header = ["Speed after trials", *map(str, counts)]
    rows = [[name, *(f"{curve[count - 1]:.1%}" for count in counts)] for name, curve in curves.items()]
    return markdown.table(header, rows, numeric=header[1:])


def save_plot(curves: dict[str, Floats], path: Path) -> None:
    from tuner.reports.plots import canvas

    axes = canvas.new_axes("Trials", "Speed found, % of the best recorded", (7, 4.2))
    for name, curve in curves.items():
        axes.plot(
            np.arange(1, len(curve) + 1), 100 * curve, label=name, linewidth=2.2 if name.startswith("Ours") else 1.1
        )
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.legend(loc="lower right", fontsize=8, frameon=False)
    canvas.save(axes, path)
