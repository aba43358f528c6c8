"""A recording as a lookup: the time of a config on a shape."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from roofline.gpus import Gpu, listed_gpu
from tuner.records import Record
from tuner.workloads import read_recording


@dataclass(frozen=True)
class Recorded:
    gpu: Gpu
    rows: dict[Problem, dict[Config, list[Record]]] = field(repr=False)
    compile_s: float | None  # the mean, where the recording has compile times

    @cached_property
    def configs(self) -> set[Config]:
        """Those timed on any shape. A run times on each shape only the ones that may win there."""
        return {config for of_shape in self.rows.values() for config in of_shape}

    def time_us(self, problem: Problem, config: Config) -> float:
        """Infinite for a config that failed."""
        times = [record.timing.time_us for record in self._best_rows(problem, config) if record.timing.time_us]
        return statistics.median_low(times) if times else math.inf

    def noise_us(self, problem: Problem, config: Config) -> float:
        """As recorded, or the range of the repeats; 0 when there is neither."""
        timings = [record.timing for record in self._best_rows(problem, config)]
        times = [timing.time_us for timing in timings if timing.time_us] or [0]
        return max(timing.noise_us for timing in timings) or max(times) - min(times)

    def _best_rows(self, problem: Problem, config: Config) -> list[Record]:
        """A run times its finalists again, side by side, and those times are the comparable ones."""
        rows = self.rows[problem][config]
        return rows if len(rows) == 1 else [record for record in rows if record.side_by_side] or rows


def read_recorded(paths: Sequence[Path], gpu: Gpu | None) -> Recorded:
    """`gpu` may be left out where the rows name theirs."""
    rows: dict[Problem, dict[Config, list[Record]]] = defaultdict(lambda: defaultdict(list))
    compile_times = []
    for path in paths:
        timed = False
        for record in read_recording(path):
            if record.predicted:
                raise InputError(
                    "its times are predicted, not measured; leave --replay out to predict", path, record.line
                )
            if record.gpu and record.gpu != (gpu and gpu.name):
                gpu = _agreed(gpu, record, path)
            if record.config:
                rows[record.problem][record.config].append(record)
                timed = timed or bool(record.timing.time_us)
            if record.timing.binary and record.timing.binary.compile_s:
                compile_times.append(record.timing.binary.compile_s)
        if not timed:
            raise InputError("it has no row with both a config and a time_us", path)
    if gpu is None:
        raise InputError("it does not say which GPU it was made on; name that with --gpu", paths[0])
    return Recorded(
        gpu,
        {problem: dict(of) for problem, of in rows.items()},
        statistics.fmean(compile_times) if compile_times else None,
    )


def _agreed(gpu: Gpu | None, record: Record, path: Path) -> Gpu:
    try:
        named = listed_gpu(record.gpu)
    except InputError as error:
        if gpu:  # a part outside our table, which the user has named for us
            return gpu
        raise error.at(path, record.line) from None
    if gpu and gpu.name != named.name:
        raise InputError(f"it was made on {named.name}, not {gpu.name}", path, record.line)
    return named
