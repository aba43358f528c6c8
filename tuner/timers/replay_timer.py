"""Times from a recording."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem, Workload
from autotune_configs.sets import ConfigTree
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families import OPS
from tuner.recording import read_recording
from tuner.results import ShapeResult, Timing, Timings
from tuner.table import stock_configs
from tuner.timers.timer import Timer
from tuner.workers.futures import finished, mapped
from tuner.workers.pool import Pool
from tuner.workers.process import Task


class ReplayTimer(Timer):
    """Answers with recorded times, and offers only recorded configs."""

    evidence = "measured"
    repeatable = True

    def __init__(self, path: Path, gpu: Gpu, tree: ConfigTree) -> None:
        super().__init__(gpu)
        self._path, self._tree = path, tree
        self._pool: Pool | None = None
        self._wait_s = 0.0
        recording = read_recording([path], gpu)
        if len(recording.tritons) > 1:
            raise InputError(f"it mixes Triton {' and '.join(recording.tritons)}, and a set can name only one", path)
        recording.require_times(path)
        recording.warn_of_doubts()
        self.triton = recording.tritons[0] if recording.tritons else None
        self._shapes = recording.shapes
        self.workload: Workload = {problem: shape.count for problem, shape in self._shapes.items() if shape.is_timed}

    def wait_on(self, pool: Pool, seconds: float) -> None:
        """Have a worker wait out each timing, to exercise scheduling without a GPU."""
        self._pool, self._wait_s = pool, seconds

    def identity(self, problems: Sequence[Problem]) -> dict[str, str]:
        return {"timer": "replay", "recording": hashlib.sha256(self._path.read_bytes()).hexdigest()[:16]}

    def source(self) -> str:
        return f"replay of {self._path.name}"

    def space(self, problem: Problem) -> ConfigArray:
        return ConfigArray.of(OPS[problem.op].config_type, filter(None, self._shapes[problem].timings))

    def stock(self, problems: Sequence[Problem]) -> list[list[Config]]:
        return [list(self._shapes[problem].stock or self._listed_stock(problem)) for problem in problems]

    def trial(self, problem: Problem, config: Config, best_us: float | None) -> Future[Timing]:
        return self._answer(self._shapes[problem].timings[config], 1)

    def finals(self, shape: ShapeResult, finalists: Sequence[Config]) -> Future[Timings]:
        """The recorded times. Where a run's own log says which were taken side by side, only those count."""
        recorded = self._shapes[shape.problem]
        wanted = recorded.side_by_side or [*shape.trials, *finalists, *shape.stock, None]
        timings = {config: recorded.timings[config] for config in wanted if config in recorded.timings}
        return self._answer(timings, len(timings.keys() - shape.trials.keys()))

    def notes(self) -> list[str]:
        return [
            f"The times were recorded earlier, in {self._path.name}, and nothing was compiled or run now. "
            "Only recorded configs could be tried, and Inductor's own list counts only as far as it was recorded."
        ]

    def _answer(self, value: Any, timings: int) -> Future[Any]:
        if not self._pool:
            return finished(value)
        return mapped(self._pool.submit(Task("time:sleep", (self._wait_s * timings,))), lambda _: value)

    def _listed_stock(self, problem: Problem) -> list[Config]:
        """The tree's stock list, each entry under the name that the recording has for it.

        Inductor's logs print knobs that it never gave to the compiler, so a recorded config may stand for a stock one.
        """
        stock, recorded = stock_configs(self._tree, self.gpu, problem), self._shapes[problem].timings
        if all(config in recorded for config in stock):
            return stock
        by_compiled = {config.as_stock_compiles(self.gpu.arch): config for config in reversed(recorded) if config}
        return [config if config in recorded else by_compiled.get(config, config) for config in stock]
