import math
import random

import pytest

from roofline.gpus import find_gpu
from tuner.results import Funnel, RunResult, ShapeResult, Timing


@pytest.fixture
def make_run():
    """`times` maps each problem to its configs' true times. `sigma` adds noise, and reports twice that as the noise."""

    def make(times, *, stock=(), counts=None, sigma=0.0, seed=0, evidence="measured", gpu="H100 SXM", variant=None):
        draws = random.Random(seed)
        shapes = []
        for problem, true_us in times.items():
            timings = {
                config: Timing(us * math.exp(draws.gauss(0, sigma)), us * 2 * sigma) if us else Timing(error="failed")
                for config, us in true_us.items()
            }
            count = (counts or {}).get(problem, 1)
            shapes.append(ShapeResult(problem, count, Funnel(1, 1, 1), {}, timings, set(timings), list(stock)))
        return RunResult(shapes[0].problem.op, find_gpu(gpu), evidence, "a test", "3.8", shapes, variant)

    return make
