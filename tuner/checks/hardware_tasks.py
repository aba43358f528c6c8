"""The hardware check's comparison of our clock with Triton's."""

import statistics

from triton.testing import do_bench

from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.inductor import setup
from tuner.workers.tasks.measuring import checked_launch, clock


def compare_clocks(size: int) -> dict[str, float]:
    """Time one square GEMM with each clock. The interpreter only checks it."""
    launch = checked_launch(GemmProblem("mm", "fp16", size, size, size), GemmConfig(64, 64, 32, 2, 4))
    if not setup.on_gpu():
        return {}
    return {
        "ours_us": statistics.median(clock().sample_us(launch, 20) for _ in range(5)),
        "ours_by_difference_us": statistics.median(clock().by_difference_us(launch, 20) for _ in range(5)),
        "do_bench_us": 1e3 * do_bench(launch, return_mode="median"),
    }
