"""Count the candidates that Inductor times: GEMM choices, a kernel's configs, and each step of coordinate descent."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from unittest import mock

from torch._inductor.runtime.benchmarking import benchmarker

_METHODS = ("benchmark", "benchmark_cpu", "benchmark_gpu", "benchmark_gpu_with_cuda_graph")


@dataclass
class BenchmarkCount:
    total: int = 0
    _depth: int = 0  # the methods call each other

    def counting(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def counted(*args: Any, **kwargs: Any) -> Any:
            if not self._depth:
                self.total += 1
            self._depth += 1
            try:
                return method(*args, **kwargs)
            finally:
                self._depth -= 1

        return counted


@contextlib.contextmanager
def counting_benchmarks() -> Iterator[BenchmarkCount]:
    count = BenchmarkCount()
    with contextlib.ExitStack() as stack:
        for name in _METHODS:
            if hasattr(benchmarker, name):
                stack.enter_context(mock.patch.object(benchmarker, name, count.counting(getattr(benchmarker, name))))
        yield count
