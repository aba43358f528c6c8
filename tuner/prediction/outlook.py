"""Where a workload's time goes, and the best few configs for each shape."""

import logging
from dataclasses import dataclass

import numpy as np

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem, Workload
from roofline.gpus import Gpu
from roofline.pruning import Pruned
from tuner.families import OPS
from tuner.prediction.predictor import Predictor
from tuner.reports.roofline_points import RooflinePoint, roofline_point

_MANY_SHAPES = 500

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pick:
    config: Config
    time_us: float
    grid_size: int
    shared_bytes: int
    largest_term: str


@dataclass(frozen=True)
class ShapeOutlook:
    problem: Problem
    count: float
    picks: list[Pick]  # fastest first
    point: RooflinePoint

    @property
    def total_us(self) -> float:
        return self.count * self.picks[0].time_us


def outlook(workload: Workload, predictor: Predictor, top: int) -> list[ShapeOutlook]:
    """Each shape with its best configs, the costliest shape first.

    Shapes that the GPU cannot run are left out with a warning.
    """
    if len(workload) > _MANY_SHAPES:
        log.info("ranking the configs of %d shapes; `shapes --limit N` picks fewer", len(workload))
    shapes = []
    for problem in runnable(workload, predictor.gpu):
        if picks := best_picks(predictor.judge(problem), top):
            point = roofline_point(problem, predictor.gpu, picks[0].time_us, workload[problem])
            shapes.append(ShapeOutlook(problem, workload[problem], picks, point))
        else:
            log.warning("left out %s: no config can run it", problem)
    if not shapes:
        raise InputError(f"no config can run these shapes on {predictor.gpu.name}; --pruned says why")
    return sorted(shapes, key=lambda shape: -shape.total_us)


def runnable(workload: Workload, gpu: Gpu) -> list[Problem]:
    problems, refusals = [], []
    for problem in workload:
        try:
            OPS[problem.op].model.check_problem(problem, gpu)
            problems.append(problem)
        except InputError as error:
            refusals.append(error)
    if not problems:
        raise refusals[0]
    if refusals:
        log.warning("left out %d of %d shapes; the first because %s", len(refusals), len(workload), refusals[0])
    return problems


def best_picks(pruned: Pruned, top: int) -> list[Pick]:
    """The best config of each of the best tiles: settings of one tile tie so often that they would fill the list."""
    kept = np.flatnonzero(pruned.kept)
    picks: dict[tuple[int, ...], Pick] = {}
    estimate = pruned.estimate
    for index in kept[pruned.times_us[kept].argsort(kind="stable")]:
        config = pruned.configs[index]
        tile = config.tile()
        if tile not in picks:
            sizes = int(estimate.grid_size[index]), int(estimate.shared_bytes[index])
            picks[tile] = Pick(config, float(pruned.times_us[index]), *sizes, estimate.bound(index))
            if len(picks) == top:
                break
    return list(picks.values())
