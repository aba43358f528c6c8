#!/usr/bin/env python3
"""CPU time of ranking 12,000 configs, and of one trial of each sampler."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tuner.families import estimator_for

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from roofline.estimator import Estimator
from roofline.gpus import find_gpu
from roofline.pruning import prune
from tuner.families.gemm import model as gemm
from tuner.families.gemm.types import GemmProblem
from tuner.search import SAMPLERS, Searcher

PROBLEM = GemmProblem("mm", "bf16", 4096, 4096, 4096, "nt")
CONFIGS = 12_000
TRIALS = 50


def median_ms(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1e3 * statistics.median(times)


def ranking_ms(name: str, calibration: str | None) -> float:
    """A space of fewer configs is repeated."""
    gpu = find_gpu(name)
    space = gemm.space(PROBLEM, gpu)
    configs = space.take(np.random.default_rng(0).permutation(max(len(space), CONFIGS))[:CONFIGS] % len(space))
    estimator = estimator_for("mm", gpu, calibration)
    return median_ms(lambda: estimator.times_us(configs, PROBLEM).argsort(), 21)


def trial_ms(sampler: str) -> float:
    """Opening the study is counted in."""
    estimator = Estimator(gemm, find_gpu("MI300X"))
    pruned = prune(gemm.space(PROBLEM, estimator.gpu), PROBLEM, estimator)
    searcher, rng = Searcher(estimator, sampler=sampler, trials=TRIALS), np.random.default_rng(0)

    def search() -> None:
        study = searcher.study(PROBLEM, pruned)
        while config := study.ask():
            study.tell(config, rng.uniform(250, 350))

    return median_ms(search, 5) / TRIALS


if __name__ == "__main__":
    for gpu_name, choice in (("MI300X", "none"), ("H100 SXM", "none"), ("H100 SXM", None)):
        model = "physics alone" if choice else "calibrated"
        print(f"rank {CONFIGS:,} configs, {gpu_name}, {model}: {ranking_ms(gpu_name, choice):.1f} ms")
    for sampler_name in SAMPLERS:
        print(f"one trial of the {sampler_name} sampler, MI300X: {trial_ms(sampler_name):.1f} ms")
