#!/usr/bin/env python3
"""Time and memory of `tune --replay` as shapes grow, on made-up recordings whose times are the model's with noise."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from roofline.config_array import ConfigArray
from roofline.gpus import find_gpu
from tuner.families.gemm import model as gemm
from tuner.families.gemm.types import GemmConfig, GemmProblem

ROOT = Path(__file__).resolve().parents[2]
GPU = find_gpu("A100 SXM 80GB")
TILES = [(32, 32), (32, 64), (64, 64), (64, 128), (128, 64), (128, 128), (128, 256)]
CONFIGS = ConfigArray.of(GemmConfig, [GemmConfig(*tile, k, s, 4) for tile in TILES for k in (32, 64) for s in (3, 4)])


def write_recording(path: Path, shapes: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["op", "dtype", "m", "n", "k", *GemmConfig.__struct_fields__, "time_us"])
        for sizes in (16 * np.exp2(rng.uniform(4, 10, (shapes, 3))).astype(int)).tolist():
            times_us = gemm.estimate(CONFIGS, GemmProblem("mm", "fp16", *sizes), GPU).time_us
            noisy = times_us * rng.lognormal(0, 0.03, len(CONFIGS))
            writer.writerows(
                ["mm", "fp16", *sizes, *knobs, f"{us:.2f}"] for knobs, us in zip(CONFIGS.columns.T, noisy, strict=True)
            )


def replay(recording: Path, out: Path, trials: int) -> str:
    words = ["--gpu", GPU.name, "--op", "mm", "--replay", recording, "--trials", str(trials), "--out", out]
    child = subprocess.Popen([sys.executable, ROOT / "scripts" / "tune.py", *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("tune failed")
    return f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", type=int, default=[1000, 3000, 10_000])
    parser.add_argument("--trials", type=int, default=30, help=f"of {len(CONFIGS)} configs; fewer bring in the sampler")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="an A100 recording to time instead")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if arguments.replay:
            print(replay(arguments.replay, Path(name) / "run", arguments.trials))
        for count in [] if arguments.replay else arguments.shapes:
            write_recording(Path(name) / f"{count}.csv", count)
            print(
                f"{count:,} shapes: {replay(Path(name) / f'{count}.csv', Path(name) / str(count), arguments.trials)}",
                flush=True,
            )
