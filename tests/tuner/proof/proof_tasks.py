import math

import torch
from torch._inductor.runtime.benchmarking import benchmarker

from tuner.inductor.benchmark_count import counting_benchmarks
from tuner.inductor.sketches import sketch


def probe():
    """How far rounding, and one lost row in a hundred, move a sketch; and the count after two benchmarks."""
    torch.manual_seed(0)
    right = torch.randn(100, 512)
    wrong = torch.cat([right[:-1], torch.zeros(1, 512)])
    errors = [math.dist(sketch(other), sketch(right)) / float(right.norm()) for other in (right.bfloat16(), wrong)]
    with counting_benchmarks() as benchmarks:
        benchmarker.benchmark(torch.sin, (right,), {}, warmup=1, rep=1)
        benchmarker.benchmark_cpu(right.sin, warmup=1, rep=1)
    return *errors, benchmarks.total
