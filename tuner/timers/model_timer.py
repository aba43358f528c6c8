"""Times from the model, corrected by what the best configs really compile to."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Future

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigTree
from autotune_configs.targets import major_minor
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.families import OPS, family_of
from tuner.inductor.baseline import Baseline
from tuner.results import ShapeResult, Timing, Timings
from tuner.table import stock_configs
from tuner.timers.cross_compiling import StandIns, compile_fused
from tuner.timers.timer import Timer
from tuner.workers.compilers import Compilers, binary_or_reason, installed_versions
from tuner.workers.futures import chained, finished, gathered, mapped


class ModelTimer(Timer):
    """Predicts times. Without `compilers`, as when torch is not installed, nothing is corrected."""

    evidence = "predicted"
    default_trials = 6  # the model is its own judge here, so more would only confirm it

    def __init__(
        self, gpu: Gpu, estimators: Mapping[str, Estimator], tree: ConfigTree, compilers: Compilers | None
    ) -> None:
        super().__init__(gpu)
        self._estimators, self._tree, self._compilers = estimators, tree, compilers
        self._stand_ins = StandIns()
        self._compiled: dict[tuple[Problem, Config], Future[Binary | str]] = {}
        self.triton = major_minor(installed_versions()["triton"]) if compilers else None

    def identity(self, problems: Sequence[Problem]) -> dict[str, str]:
        return {"timer": "predict", **installed_versions()}

    def source(self) -> str:
        compiled = f"cross-compiled with torch {installed_versions()['torch']}" if self._compilers else "never compiled"
        return f"the model's picks, {compiled}"

    def stock(self, problems: Sequence[Problem]) -> list[list[Config]]:
        """Inductor's lists.

        It also picks, among problems that compile alike, the one on which to cross-compile for all.
        """
        self._stand_ins.choose_among(problems)
        if self._compilers:
            return self._compilers.stock(problems)
        return [stock_configs(self._tree, self.gpu, problem) for problem in problems]

    def baseline(self, problems: Sequence[Problem]) -> list[Baseline[Config]]:
        return self._compilers.baseline(problems) if self._compilers else super().baseline(problems)

    def trial(self, problem: Problem, config: Config, best_us: float | None) -> Future[Timing]:
        return finished(_timing(self._estimators[problem.op].time_us(config, problem)))

    def finals(self, shape: ShapeResult, finalists: Sequence[Config]) -> Future[Timings]:
        problem, estimator = shape.problem, self._estimators[shape.problem.op]
        configs = list(dict.fromkeys([*finalists, *shape.stock, *shape.baseline.configs]))
        times_us = estimator.times_us(ConfigArray.of(OPS[problem.op].config_type, configs), problem)
        assumed = dict(zip(configs, times_us.tolist(), strict=True))
        # The best of stock is compiled too, so that the comparison corrects both sides.
        ours, theirs = family_of(problem.op).cross_compiled
        chosen = [*finalists[:ours], *sorted(shape.stock, key=assumed.__getitem__)[:theirs]] if self._compilers else []
        binaries = {config: self._compile(problem, config) for config in chosen if math.isfinite(assumed[config])}

        def correct(_: None) -> Timings:
            shown = [*(binaries if self._compilers else finalists), *shape.stock, *shape.baseline.configs]
            timings: Timings = {config: _timing(assumed[config]) for config in shown}
            for config, future in binaries.items():
                found = binary_or_reason(future)
                if isinstance(found, str):
                    timings[config] = Timing(error=found)
                else:
                    timings[config] = _timing(estimator.time_us(config, problem, found), found)
            return timings

        corrected = mapped(gathered(list(binaries.values())), correct)
        return chained(corrected, lambda timings: self.with_fused_spills(shape, finalists, timings))

    def with_fused_spills(self, shape: ShapeResult, finalists: Sequence[Config], timings: Timings) -> Future[Timings]:
        """Whatever was cross-compiled is compiled fused as well, unless it leaves no doubt."""
        if not self._compilers:
            return finished(timings)
        problem, surely_fuses = shape.problem, family_of(shape.problem.op).autotuning.surely_fuses
        binaries = {config: timing.binary for config, timing in timings.items() if config and timing.binary}
        doubtful = [config for config in binaries if not surely_fuses(config, binaries[config], problem, self.gpu)]
        return compile_fused(self._compilers, self._stand_ins[problem], doubtful, timings)

    def only_for_baseline(self, shape: ShapeResult, finalists: Sequence[Config]) -> set[Config]:
        return set(shape.baseline.configs) - {*finalists, *shape.stock}

    def vouches_for(self, timing: Timing) -> bool:
        return timing.time_us is not None and (timing.binary is not None or not self._compilers)

    def notes(self) -> list[str]:
        notes = [
            "Nothing ran on a GPU. A predicted gain is the model judging its own picks, so expect less of it on "
            "hardware. Predicted sets are only ever added to Inductor's list."
        ]
        if not self._compilers:
            return [*notes, "torch and Triton are not installed, so nothing was cross-compiled either."]
        dropped = sum(isinstance(binary_or_reason(future), str) for future in self._compiled.values() if future.done())
        return [
            *notes,
            f"{len(self._compiled)} kernels were cross-compiled for {self.gpu.arch}, and their true shared memory, "
            f"registers and spills correct the estimates; {dropped} proved unusable.",
        ]

    def _compile(self, problem: Problem, config: Config) -> Future[Binary | str]:
        assert self._compilers
        key = problem if config.is_subgraph() else self._stand_ins[problem], config
        return self._compiled.setdefault(key, self._compilers.binary(*key))


def _timing(time_us: float, binary: Binary | None = None) -> Timing:
    if not math.isfinite(time_us):
        return Timing(error="it breaks a hard limit of the GPU", binary=binary)
    return Timing(round(time_us, 4), binary=binary)
