"""Times from a recording."""

import hashlib
import statistics
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autotune_configs.configs import Config, GemmConfig
from autotune_configs.errors import InputError
from autotune_configs.lookup import AMD_DEFAULTS, major_minor
from autotune_configs.problems import Problem, Workload
from autotune_configs.sets import ConfigTree
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu, listed_gpu
from tuner.ops import OPS
from tuner.records import Record
from tuner.results import ShapeResult, Timing
from tuner.table import stock_configs
from tuner.timers.timer import Timer, Timings, believable
from tuner.workers.futures import finished, mapped
from tuner.workers.pool import Pool
from tuner.workers.process import Task
from tuner.workloads import read_recording


class ReplayTimer(Timer):
    evidence = "measured"
    repeatable = True

    def __init__(self, path: Path, gpu: Gpu, tree: ConfigTree) -> None:
        super().__init__(gpu)
        self._path, self._tree = path, tree
        self._pool: Pool | None = None
        self._wait_s = 0.0
        self._times: dict[Problem, Timings] = {}
        self._finals: dict[Problem, list[Config | None]] = {}
        self._stock: dict[Problem, dict[Config, None]] = defaultdict(dict)
        self.workload: Workload = {}
        self._read()

    def wait_on(self, pool: Pool, seconds: float) -> None:
        """Have a worker wait out each timing, to exercise scheduling without a GPU."""
        self._pool, self._wait_s = pool, seconds

    def identity(self, problems: Sequence[Problem]) -> dict[str, str]:
        return {"timer": "replay", "recording": hashlib.sha256(self._path.read_bytes()).hexdigest()[:16]}

    def source(self) -> str:
        return f"replay of {self._path.name}"

    def space(self, problem: Problem) -> ConfigArray:
        return ConfigArray.of(OPS[problem.op].config_type, filter(None, self._times[problem]))

    def stock(self, problems: Sequence[Problem]) -> list[list[Config]]:
        return [list(self._stock.get(problem) or self._listed_stock(problem)) for problem in problems]

    def trial(self, problem: Problem, config: Config, best_us: float | None) -> Future[Timing]:
        return self._answer(self._times[problem][config], 1)

    def finals(self, shape: ShapeResult, finalists: Sequence[Config]) -> Future[Timings]:
        """A run's own log says which of its times were taken side by side, and then only those count."""
        recorded = self._times[shape.problem]
        wanted = self._finals.get(shape.problem) or [*shape.trials, *finalists, *shape.stock, None]
        timings = {config: recorded[config] for config in wanted if config in recorded}
        return self._answer(timings, len(timings.keys() - shape.trials.keys()))

    def notes(self) -> list[str]:
        return [
            f"The times were recorded earlier, in {self._path.name}, and nothing was compiled or run now. "
            "Only recorded configs could be tried, and the stock list counts only as far as it was recorded."
        ]

    def _answer(self, value: Any, timings: int) -> Future[Any]:
        if not self._pool:
            return finished(value)
        return mapped(self._pool.submit(Task("time:sleep", (self._wait_s * timings,))), lambda _: value)

    def _listed_stock(self, problem: Problem) -> list[Config]:
        """Inductor's logs print AMD knobs that never reached the compiler, so those do not tell configs apart."""
        stock, recorded = stock_configs(self._tree, self.gpu, problem), self._times[problem]
        if not (self.gpu.is_amd and stock):
            return stock
        plain = {replace(config, **AMD_DEFAULTS): config for config in reversed(recorded) if config}
        return [config if config in recorded else plain.get(config, config) for config in stock]

    def _read(self) -> None:
        rows: dict[Problem, dict[Config | None, list[tuple[bool, Timing]]]] = defaultdict(lambda: defaultdict(list))
        labels: set[tuple[str, str]] = set()
        for record in read_recording(self._path):
            self._check(record, labels)
            if self.gpu.arch == "gfx950" and isinstance(record.config, GemmConfig):  # which ignores kpack
                record = replace(record, config=replace(record.config, kpack=1))
            self.workload.setdefault(record.problem, record.count)
            rows[record.problem][record.config].append((record.side_by_side, record.timing))
            if record.phase == "stock" and record.config:
                self._stock[record.problem][record.config] = None
        for problem, configs in rows.items():
            self._times[problem] = {
                config: believable(_folded(repeats), problem, self.gpu) for config, repeats in configs.items()
            }
            self._finals[problem] = [
                config for config, repeats in configs.items() if any(final for final, _ in repeats)
            ]
        timed = {p for p, times in self._times.items() if any(config and t.time_us for config, t in times.items())}
        self.workload = {problem: count for problem, count in self.workload.items() if problem in timed}
        if not self.workload:
            raise InputError(f"no row has a config and a time that {self.gpu.name} could have given", self._path)

    def _check(self, record: Record, seen: set[tuple[str, str]]) -> None:
        if record.predicted:
            raise InputError("this row is predicted, and only measured times can be replayed", self._path, record.line)
        if (record.gpu, record.triton) in seen:
            return
        seen.add((record.gpu, record.triton))
        if record.gpu and not _names(record.gpu, self.gpu):
            cause = f"this row was measured on {record.gpu}, not {self.gpu.name}; pass --gpu {record.gpu!r}"
            raise InputError(cause, self._path, record.line)
        if record.triton:
            if self.triton not in (None, major_minor(record.triton)):
                raise InputError(f"it mixes Triton {self.triton} and {record.triton}", self._path, record.line)
            self.triton = major_minor(record.triton)


def _names(name: str, gpu: Gpu) -> bool:
    try:
        return name == gpu.name or listed_gpu(name) == gpu
    except InputError:
        return False


def _folded(repeats: list[tuple[bool, Timing]]) -> Timing:
    """The lower median, of the final timings where there are any. Repeats that disagree show the noise."""
    if len(repeats) == 1:
        return repeats[0][1]
    timings = [timing for final, timing in repeats if final] or [timing for _, timing in repeats]
    times_us = sorted(timing.time_us for timing in timings if timing.time_us)
    if not times_us:
        return timings[0]
    middle = next(timing for timing in timings if timing.time_us == statistics.median_low(times_us))
    quarter = len(times_us) // 4
    return replace(middle, noise_us=max(middle.noise_us, times_us[-1 - quarter] - times_us[quarter]))
