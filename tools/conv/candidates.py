"""How many Triton candidates max-autotune renders for a workload, without measured sets and with them.

python -m tools.conv.candidates [--gpu gfx942] [--workload resnet-nchw] [--op convolution]... [--library-share 2]

No convolution has been timed on a GPU, so the sets come from a replay of made-up times, in a temporary folder. Each
config takes the model's time, off by up to 30%. The counts are Inductor's own, with that table installed.
"""

import argparse
import csv
import math
import random
import tempfile
from pathlib import Path

import tuner
from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.targets import major_minor
from roofline.gpus import Gpu, find_gpu
from tuner.cli import main as command_line
from tuner.families import estimator_for
from tuner.records import Record, columns_for, format_record
from tuner.results import Timing
from tuner.table import TABLE_NAME
from tuner.workers.answers import Installation
from tuner.workers.compilers import Compilers, installed_versions
from tuner.workers.process import Task
from tuner.workloads import load_workload

_MOST_ERROR = 1.3


def offered(compilers: Compilers, problems: list[Problem], table: Installation | None) -> list[list[Config]]:
    tasks = [Task("tuner.workers.tasks.verifying:offered", (table, problem)) for problem in problems]
    return [future.result() for future in list(map(compilers.pool.submit, tasks))]


def write_made_up_times(path: Path, stock: dict[Problem, list[Config]], gpu: Gpu, library_share: float) -> None:
    draws, triton = random.Random(0), major_minor(installed_versions()["triton"])
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns_for({problem.op for problem in stock}))
        writer.writeheader()
        for problem, configs in stock.items():
            estimator = estimator_for(problem.op, gpu)
            times_us: dict[Config | None, float] = {}
            for config in configs:
                times_us[config] = estimator.time_us(config, problem) * draws.uniform(1, _MOST_ERROR)
            times_us[None] = max(library_share * min(times_us.values()), estimator.model.floor_us(problem, gpu))
            for choice, time_us in times_us.items():
                timing = Timing(time_us) if math.isfinite(time_us) else Timing(error="it does not fit")
                writer.writerow(format_record(Record(problem, choice, timing, gpu=gpu.name, triton=triton)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gpu", default="gfx942")
    parser.add_argument("--workload", default="resnet-nchw")
    parser.add_argument("--op", action="append", help="exactly these ops; the default is convolution and mm")
    parser.add_argument(
        "--library-share",
        type=float,
        action="append",
        help="the library's time as a share of the best config's; the default is 2, where it never wins, and 0.5",
    )
    arguments = parser.parse_args()
    gpu, ops = find_gpu(arguments.gpu), arguments.op or ["convolution", "mm"]
    problems = [problem for problem in load_workload([arguments.workload]) if problem.op in ops]
    with Compilers(gpu) as compilers:
        stock = dict(zip(problems, offered(compilers, problems, None), strict=True))
        before = sum(map(len, stock.values()))
        for share in arguments.library_share or (2, 0.5):
            with tempfile.TemporaryDirectory() as scratch:
                times, tree, run = (Path(scratch, name) for name in ("times.csv", "tree", "run"))
                write_made_up_times(times, stock, gpu, share)
                command_line(["init", str(tree), "--empty"])
                tuner.tune("all", gpu=gpu.name, replay=times, configs=tree, out=run)
                left = offered(compilers, problems, Installation(str(run / TABLE_NAME)))
            after = sum(map(len, left))
            print(
                f"The library at {share:g} of Triton's time: {after} of {before} candidates ({after / before:.1%}) "
                f"for {len(problems)} shapes, of which {left.count([])} have none."
            )


if __name__ == "__main__":
    main()
