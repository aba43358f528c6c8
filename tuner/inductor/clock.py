"""Time launches on the device: with a cold cache, and without the host's launch overhead.

Triton's and Inductor's timers do neither: they flush too little on an MI300X, and let the GPU wait for Python.
"""

import functools
import statistics
from collections.abc import Callable
from typing import Any

import torch

from roofline.gpus import Gpu
from tuner.inductor import REFERENCE_SIDE

Launch = Callable[[], object]

_HOST_US_PER_LAUNCH = 60
_SHORTEST_HIP_EVENT_US = 10  # below this HIP's events are unreliable, down to zero and less
_FEWEST_IN_A_BURST = 20


class DeviceClock:
    def __init__(self, gpu: Gpu, device: torch.device) -> None:
        self._gpu, self._device = gpu, device
        # Twice the cache, since no GPU evicts strictly the oldest line.
        self._cache = torch.empty(2 * gpu.last_level_cache_bytes // 4, dtype=torch.int32, device=device)

    def sampler(self, floor_us: float) -> Callable[[Launch, int], float]:
        """The one way to time every launch of a problem that takes at least `floor_us`.

        A pair of events adds a microsecond or two that a difference does not, so their times cannot be compared. The
        choice therefore rests on no reading, and is the same for every config, worker and run.
        """
        may_be_too_short = self._gpu.is_amd and floor_us < _SHORTEST_HIP_EVENT_US
        return self.by_difference_us if may_be_too_short else self.sample_us

    def sample_us(self, launch: Launch, repeats: int) -> float:
        """The median of `repeats` launches, each after a flush that is outside its pair of events."""
        events = [(_event(), _event()) for _ in range(repeats)]
        self._queue_ahead(repeats)
        for start, end in events:
            self._cache.zero_()
            start.record()
            launch()
            end.record()
        torch.cuda.synchronize()
        return float(statistics.median(1e3 * start.elapsed_time(end) for start, end in events))

    def by_difference_us(self, launch: Launch, repeats: int) -> float:
        """Time a launch as many flushes with a launch after each, less the same flushes alone."""
        repeats = max(repeats, _FEWEST_IN_A_BURST)
        together_us = self._burst_us(lambda: (self._cache.zero_(), launch()), repeats)
        return together_us - self._burst_us(self._cache.zero_, repeats)

    def reference_us(self) -> float:
        """Time a fixed library GEMM. It is a mean, so that another process's turns on the GPU show in it."""
        return self._burst_us(self._reference, 8)

    @functools.cached_property
    def _reference(self) -> Launch:
        matrix = torch.randn(REFERENCE_SIDE, REFERENCE_SIDE, dtype=torch.float16, device=self._device)
        launch = functools.partial(torch.mm, matrix, matrix, out=torch.empty_like(matrix))
        launch()
        return launch

    def _burst_us(self, launch: Launch, repeats: int) -> float:
        start, end = _event(), _event()
        self._queue_ahead(repeats)
        start.record()
        for _ in range(repeats):
            launch()
        end.record()
        torch.cuda.synchronize()
        return 1e3 * start.elapsed_time(end) / repeats

    def _queue_ahead(self, repeats: int) -> None:
        """Keep the GPU busy until the host has queued every launch."""
        torch.cuda._sleep(int((repeats + 2) * _HOST_US_PER_LAUNCH * self._gpu.peak_clock_mhz))


def _event() -> Any:
    return torch.cuda.Event(enable_timing=True)
