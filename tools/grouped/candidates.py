"""How many configs max-autotune compiles with measured sets of grouped matmuls, and how many without.

python -m tools.grouped.candidates --gpu H100 [--max-candidates K]

No recording of a GPU exists, so this makes one up: the model's times on the default workload, each off by up to 10%.
It shows how large the sets come out, and nothing about speed.
"""

import argparse
import contextlib
import csv
import io
import math
import random
import tempfile
from pathlib import Path

import tuner
from autotune_configs.configs import Config
from autotune_configs.load import load_tree
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigTree
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu, find_gpu
from roofline.pruning import prune
from tuner.cli import main as run_command
from tuner.families import SCHEMAS, estimator_for
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.grouped.rules import GROUPED_MM
from tuner.records import Record, columns_for, format_record
from tuner.results import Timing
from tuner.review.inductor_lists import Lists, inductors_own
from tuner.workloads import load_workload, only_op

_MOST_ERROR = 0.1


def write_made_up_recording(path: Path, problems: list[Problem], gpu: Gpu) -> None:
    """Every problem has Inductor's configs, and those that pruning keeps for any of them."""
    estimator, draws = estimator_for(GROUPED_MM, gpu), random.Random(1)
    kept: set[Config] = set()
    for problem in problems:
        pruned = prune(estimator.model.space(problem, gpu), problem, estimator)
        kept.update(pruned.configs.take(pruned.kept))
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns_for([GROUPED_MM]))
        writer.writeheader()
        for problem in problems:
            configs = sorted({*kept, *inductors_own(ConfigTree(), gpu, problem)})
            times_us = estimator.times_us(ConfigArray.of(TileConfig, configs), problem)
            for config, time_us in zip(configs, times_us.tolist(), strict=True):
                if math.isfinite(time_us):
                    timing = Timing(time_us * (1 + _MOST_ERROR * draws.random()))
                    writer.writerow(format_record(Record(problem, config, timing)))


def replayed_tree(problems: list[Problem], gpu: Gpu, max_candidates: int | None) -> ConfigTree:
    """Nothing stays on disk, where the made-up times would pass for measured ones."""
    flags = {"max_candidates": max_candidates} if max_candidates else {}
    with tempfile.TemporaryDirectory() as scratch:
        root, recording, out = (Path(scratch, name) for name in ("tree", "made_up.csv", "run"))
        write_made_up_recording(recording, problems, gpu)
        with contextlib.redirect_stdout(io.StringIO()):
            run_command(["init", str(root), "--empty"])
            tuner.tune(GROUPED_MM, gpu=gpu.name, replay=recording, configs=root, out=out, write=True, **flags)
        return load_tree(root, SCHEMAS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gpu", required=True)
    parser.add_argument("--max-candidates", type=int)
    arguments = parser.parse_args()
    gpu = find_gpu(arguments.gpu)
    problems = list(only_op(load_workload(["default"], op_is_given=True), GROUPED_MM))
    lists = Lists(replayed_tree(problems, gpu, arguments.max_candidates), gpu, GROUPED_MM, None)
    ours = sum(len(lists.of_max_autotune(problem).configs) for problem in problems)
    stock = sum(len(inductors_own(ConfigTree(), gpu, problem)) for problem in problems)
    print(f"{gpu.name}, {len(problems)} shapes: {ours} configs with the sets and {stock} without, {ours / stock:.0%}")


if __name__ == "__main__":
    main()
