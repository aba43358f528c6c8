#!/usr/bin/env python3
"""Selection on a recording in which every config is timed: its cost as shapes grow, and its diffs under added noise."""

import argparse
import math
import random
import sys
import time
from itertools import cycle, islice
from pathlib import Path

from tuner.recording import Recording, read_recording

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from msgspec.structs import replace

from autotune_configs.load import SHIPPED_TREE, load_tree
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigTree
from roofline.gpus import find_gpu
from tuner.families import SCHEMAS
from tuner.families.gemm.types import GemmProblem
from tuner.results import Funnel, RunResult, ShapeResult, Timing
from tuner.selection import merge, select
from tuner.table import stock_configs

STOCK = ConfigTree(tuple(file for file in load_tree(SHIPPED_TREE, SCHEMAS) if file.role == "stock"))
RERUNS = 10


def run_of(recorded: Recording, problems: list[Problem], sigma: float = 0, seed: int = 0) -> RunResult:
    """The noise that the run reports is twice `sigma`."""
    draws = random.Random(seed)
    shapes = []
    for problem in problems:
        true_us = recorded.shapes[problem].times_us
        times = {
            config: Timing(us * math.exp(draws.gauss(0, sigma)), 2 * sigma * us) if us < math.inf else Timing()
            for config, us in true_us.items()
        }
        stock = stock_configs(STOCK, recorded.gpu, problem)
        shapes.append(ShapeResult(problem, 1, Funnel(0, 0, 0), {}, times, set(times), stock))
    return RunResult("mm", recorded.gpu, "measured", "benchmark", None, shapes)


def cpu_seconds(recorded: Recording, count: int) -> float:
    """Beyond the recording's own shapes, copies with a longer K stand in."""
    run = run_of(recorded, list(islice(cycle(recorded.shapes), count)))
    for index, shape in enumerate(run.shapes):
        assert isinstance(shape.problem, GemmProblem)
        if shape.problem.k > 256:
            shape.problem = replace(shape.problem, k=shape.problem.k + 16 * (index // len(recorded.shapes)))
    start = time.process_time()
    select(run, STOCK, 4)
    return time.process_time() - start


def reruns_with_a_diff(recorded: Recording, count: int, sigma: float) -> int:
    problems = random.Random(0).sample(sorted(recorded.shapes), min(count, len(recorded.shapes)))
    first, *reruns = (run_of(recorded, problems, sigma, seed) for seed in range(1 + RERUNS))
    tree = merge(STOCK, first, select(first, STOCK, 4))
    return sum(merge(tree, run, select(run, tree, 4)) is not tree for run in reruns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, help="of mm")
    parser.add_argument("--gpu", required=True)
    arguments = parser.parse_args()
    recorded = read_recording([arguments.recording], find_gpu(arguments.gpu))
    for count in (1000, len(recorded.shapes), 10_000):
        print(f"{count:,} shapes: {cpu_seconds(recorded, count):.1f} s of CPU")
    for count, sigma in ((40, 0.01), (40, 0.03), (400, 0.01), (400, 0.03)):
        diffs = reruns_with_a_diff(recorded, count, sigma)
        print(f"{count} shapes, noise of {sigma:.0%}: {diffs} of {RERUNS} reruns change the tree")


if __name__ == "__main__":
    main()
