"""Times from a recording."""

import functools
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.offers import USUAL_TEMPLATE
from autotune_configs.problems import Problem, Workload
from autotune_configs.sets import ConfigTree
from autotune_configs.targets import major_minor
from autotune_configs.times import digest_of
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families import OPS
from tuner.inductor.baseline import Baseline
from tuner.recording import read_recording, recording_files
from tuner.results import ShapeResult, Timing, Timings
from tuner.rounds import latest_with
from tuner.table import stock_configs
from tuner.timers.replayed_fusion import ReplayedFusion
from tuner.timers.timer import Timer
from tuner.workers.compilers import Compilers
from tuner.workers.futures import finished, mapped
from tuner.workers.pool import Pool
from tuner.workers.process import Task


class ReplayTimer(Timer):
    """Answers with recorded times, and offers only recorded configs."""

    evidence = "measured"
    repeatable = True

    def __init__(
        self, paths: Sequence[Path], gpu: Gpu, tree: ConfigTree, layout: str | None = None, triton: str | None = None
    ) -> None:
        """`layout` and `triton` serve rows that name none."""
        super().__init__(gpu)
        self._paths, self._tree = recording_files(paths), tree
        self.name = " + ".join(path.name for path in self._paths)
        self._pool: Pool | None = None
        self._wait_s = 0.0
        self._fusion: ReplayedFusion | None = None
        recording = read_recording(self._paths, gpu, layout)
        recording.require_one_triton(self._paths, "a set can name only one")
        recording.require_times(self._paths[0])
        recording.warn_of_doubts()
        self.triton = recording.tritons[0] if recording.tritons else triton and major_minor(triton)
        if triton and major_minor(triton) != self.triton:
            raise InputError(f"it was measured with Triton {self.triton}, not {triton}", self._paths[0])
        self.gpu = gpu.compiled_by(self.triton)
        self._shapes = recording.shapes
        self.workload: Workload = {problem: shape.count for problem, shape in self._shapes.items() if shape.is_timed}

    def wait_on(self, pool: Pool, seconds: float) -> None:
        """Have a worker wait out each timing, to exercise scheduling without a GPU."""
        self._pool, self._wait_s = pool, seconds

    def cross_compile_on(self, compilers: Compilers) -> None:
        """Tell whether a config takes a fused epilogue by compiling it, where the recording does not say."""
        self._fusion = ReplayedFusion(compilers)

    @functools.cached_property
    def digest(self) -> str:
        """Of the recording's file, or of its files one after another."""
        return digest_of(b"".join(path.read_bytes() for path in self._paths))

    def identity(self, problems: Sequence[Problem]) -> dict[str, str]:
        return {"timer": "replay", "recording": self.digest}

    def source(self) -> str:
        return f"replay of {self.name}"

    def space(self, problem: Problem, templates: Collection[str] = (USUAL_TEMPLATE,)) -> ConfigArray:
        recorded = [config for config in self._shapes[problem].timings if config and config.template() in templates]
        return ConfigArray.of(OPS[problem.op].config_type, recorded)

    def stock(self, problems: Sequence[Problem]) -> list[list[Config]]:
        """Inductor's lists. With them it plans what to cross-compile, if that was asked for."""
        stock = [list(self._shapes[problem].stock or self._assumed_stock(problem)) for problem in problems]
        if self._fusion:
            self._fusion.plan(problems, stock, [self._shapes[problem].timings for problem in problems])
        return stock

    def baseline(self, problems: Sequence[Problem]) -> list[Baseline[Config]]:
        """The roles that the recording names. If it names no plain config, the family says which those are."""
        baselines = []
        for problem, assumed in zip(problems, super().baseline(problems), strict=True):
            recorded = self._shapes[problem].baseline
            baselines.append(recorded if recorded.plain else replace(recorded, plain=assumed.plain))
        return baselines

    def recorded_baseline(self, problem: Problem) -> Baseline[Config]:
        return self._shapes[problem].baseline

    def trial(self, problem: Problem, config: Config, best_us: float | None) -> Future[Timing]:
        return self._answer(self._shapes[problem].timings[config], 1)

    def finals(self, shape: ShapeResult, finalists: Sequence[Config]) -> Future[Timings]:
        """The recorded times. Where a run's own log says which were taken side by side, only those count.

        The baseline counts even by a trial's time, since what Inductor runs is not picked for a lucky sample.
        """
        recorded = self._shapes[shape.problem]
        wanted = recorded.side_by_side or [*shape.trials, *finalists, *shape.stock, None]
        wanted = [*wanted, *shape.baseline.configs]
        timings = {config: recorded.timings[config] for config in wanted if config in recorded.timings}
        return self._answer(timings, len(timings.keys() - shape.trials.keys()))

    def only_for_baseline(self, shape: ShapeResult, finalists: Sequence[Config]) -> set[Config]:
        side_by_side = self._shapes[shape.problem].side_by_side
        return {config for config in shape.baseline.configs if side_by_side and config not in side_by_side}

    def with_fused_spills(self, shape: ShapeResult, finalists: Sequence[Config], timings: Timings) -> Future[Timings]:
        return self._fusion.with_fused_spills(shape, timings) if self._fusion else finished(timings)

    def fresh(self, shape: ShapeResult, configs: Sequence[Config | None]) -> Future[Timings]:
        return finished(latest_with(self._shapes[shape.problem].fresh, configs))

    def notes(self) -> list[str]:
        now = "nothing was run now" if self._fusion else "nothing was compiled or run now"
        return [
            f"The times were recorded earlier, in {self.name}, and {now}. "
            "Only recorded configs could be tried, and Inductor's own list counts only as far as it was recorded."
        ]

    def fusion_note(self, op: str, shapes: Sequence[ShapeResult]) -> str | None:
        if self._fusion:
            return self._fusion.note(op)
        recorded = (timing.fused_spills for shape in shapes for timing in shape.times.values())
        if any(spills is not None for spills in recorded):
            return "Whether a config takes a fused epilogue is as recorded, and estimated where that does not say."
        return "Whether a config takes a fused epilogue is estimated; --cross-compile compiles it to tell."

    def _answer(self, value: Any, timings: int) -> Future[Any]:
        if not self._pool:
            return finished(value)
        return mapped(self._pool.submit(Task("time:sleep", (self._wait_s * timings,))), lambda _: value)

    def _assumed_stock(self, problem: Problem) -> list[Config]:
        """The tree lists only the usual template. All that was recorded of another counts, so no gain is overstated."""
        shape = self._shapes[problem]
        others = [config for config in shape.timings if config and config.template()]
        others = [config for config in others if config not in shape.baseline.switched_off]
        has_usual = any(config and not config.template() for config in shape.timings)
        return [*(self._listed_stock(problem) if has_usual or not others else ()), *others]

    def _listed_stock(self, problem: Problem) -> list[Config]:
        """The tree's stock list, each entry under the name that the recording has for it.

        Inductor's logs print knobs that it never gave to the compiler, so a recorded config may stand for a stock one.
        """
        stock, recorded = stock_configs(self._tree, self.gpu, problem), self._shapes[problem].timings
        if all(config in recorded for config in stock):
            return stock
        by_compiled = {config.as_stock_compiles(self.gpu.arch): config for config in reversed(recorded) if config}
        return [config if config in recorded else by_compiled.get(config, config) for config in stock]
