"""Times from GPUs. Every kernel is compiled ahead on another core, so a GPU only checks and times."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from msgspec.structs import replace

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.sets import Evidence
from autotune_configs.targets import major_minor
from roofline.estimator import Estimator
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.families import OPS, family_of
from tuner.inductor import REFERENCE_SIDE
from tuner.legality import breaches
from tuner.recording import believable
from tuner.results import ShapeResult, Timing, Timings
from tuner.timers.timer import Timer
from tuner.workers.answers import Measured
from tuner.workers.compilers import COMPILE_TIMEOUT_S, Compilers
from tuner.workers.pool import Pool
from tuner.workers.process import Task, TaskFailed

TIMEOUT_S = 120.0
_TIMEOUT_FOR_EACH_S = 10.0
_STEADY_WITHIN = 1.15
_BUSY_BEYOND = 3.0  # times the roofline, for a large library GEMM
_COMPILE = "tuner.workers.tasks.compiling:compile_ahead"
_JOBS = 128  # in flight; each is a thread that only waits


class GpuTimer(Timer):
    """Times kernels on GPUs.

    With `ship`, the devices are on other machines than the compilers, and the binaries travel.
    """

    evidence: Evidence = "measured"
    trials_in_flight = 3

    def __init__(self, gpu: Gpu, compilers: Compilers, devices: Pool, ship: bool = False) -> None:
        super().__init__(gpu)
        self._compilers, self._devices, self._ship = compilers, devices, ship
        self._jobs = ThreadPoolExecutor(_JOBS)
        self._references_us: dict[str, list[float]] = defaultdict(list)
        self._software: dict[str, str] = devices.submit(Task("tuner.inductor.setup:software")).result()
        self.triton = major_minor(self._software["triton"])

    def identity(self, problems: Sequence[Problem]) -> dict[str, str]:
        """The software's versions, and a hash of each kernel's source."""
        samples = dict(family_of(problem.op).shapes.identity_sample(problem) for problem in reversed(problems))
        hashes = {
            f"kernel {name}": self._compilers.pool.submit(Task("tuner.workers.tasks.compiling:kernel_hash", (problem,)))
            for name, problem in sorted(samples.items())
        }
        return {"timer": "gpu", **self._software, **{name: future.result() for name, future in hashes.items()}}

    def source(self) -> str:
        return f"torch {self._software['torch']}"

    def stock(self, problems: Sequence[Problem]) -> list[list[Config]]:
        return self._compilers.stock(problems)

    def trial(self, problem: Problem, config: Config, best_us: float | None) -> Future[Timing]:
        return self._jobs.submit(lambda: self._measure(problem, [config], best_us)[config])

    def finals(self, shape: ShapeResult, finalists: Sequence[Config]) -> Future[Timings]:
        """Time them all in one task, so that a shape's times come from one device."""
        problem = shape.problem
        configs = list(dict.fromkeys([*finalists, *shape.stock]))
        illegal = breaches(OPS[problem.op], configs, problem, self.gpu)
        known: Timings = {config: Timing(error=reason) for config, reason in illegal.items()}
        known |= {config: timing for config, timing in shape.trials.items() if timing.error and config in configs}
        library = [None] if OPS[problem.op].has_library else []
        untimed = [*(config for config in configs if config not in known), *library]
        return self._jobs.submit(lambda: self._measure(problem, untimed, None) | known)

    def notes(self) -> list[str]:
        notes = [f"Dropped during the run: {loss}." for loss in self._devices.losses]
        floor_us = 2 * REFERENCE_SIDE**3 / self.gpu.peak_tflops("fp16") / 1e6
        for device, times_us in sorted(self._references_us.items()):
            usual_us, ends = statistics.median(times_us), sorted(times_us)
            low_us, high_us = ends[len(ends) // 20], ends[-1 - len(ends) // 20]
            seen = f"a reference GEMM took {low_us:.0f} to {high_us:.0f} us over {len(times_us)} checks"
            if usual_us > _BUSY_BEYOND * floor_us:
                notes.append(f"WARNING: {device} seems busy or throttled: {seen}, against {floor_us:.0f} us at peak.")
            elif high_us > _STEADY_WITHIN * low_us:
                notes.append(
                    f"WARNING: {device} was busy or throttling at times: {seen}. The best configs were timed in turns."
                )
            else:
                notes.append(f"{device} was steady: {seen}.")
        return notes

    def _measure(self, problem: Problem, configs: Sequence[Config | None], best_us: float | None) -> Timings:
        """Compile the configs on the CPUs, then time those that compiled."""
        compiling = {
            config: self._compilers.pool.submit(Task(_COMPILE, (problem, config, self._ship), COMPILE_TIMEOUT_S))
            for config in filter(None, configs)
        }
        timings: Timings = {}
        binaries: dict[Config | None, Binary] = {}
        shipped = []
        for config, future in compiling.items():
            try:
                found, entry = future.result()
            except TaskFailed as error:
                found, entry = f"compiler {error}", None
            if isinstance(found, str):
                timings[config] = Timing(error=found)
            else:
                binaries[config] = found
                if entry:
                    shipped.append(entry)
        timed = self._on_device(problem, [config for config in configs if config not in timings], best_us, shipped)
        return timings | {config: replace(timing, binary=binaries.get(config)) for config, timing in timed.items()}

    def _on_device(
        self, problem: Problem, configs: list[Config | None], best_us: float | None, shipped: list[object]
    ) -> Timings:
        """Time compiled configs on a GPU.

        When a batch takes its worker down, each config runs alone, and the batch runs again without the culprits.
        """
        if not configs:
            return {}
        arguments, timeout_s = (problem, configs, best_us, shipped), TIMEOUT_S + _TIMEOUT_FOR_EACH_S * len(configs)
        try:
            measured = self._devices.submit(
                Task("tuner.workers.tasks.measuring:measure", arguments, timeout_s)
            ).result()
        except TaskFailed as error:
            if len(configs) == 1:
                return {configs[0]: Timing(error=str(error))}
            alone = {config: self._on_device(problem, [config], None, shipped)[config] for config in configs}
            sound = [config for config in configs if not alone[config].error]
            return alone | (self._on_device(problem, sound, None, shipped) if len(sound) < len(configs) else {})
        return self._accept(problem, measured)

    def _accept(self, problem: Problem, measured: Measured) -> Timings:
        if measured.reference_us:
            self._references_us[measured.device].append(measured.reference_us)
        return {config: believable(timing, problem, self.gpu) for config, timing in measured.timings.items()}


class RehearsalTimer(GpuTimer):
    """Every step of the GPU timer but the clock, in Triton's interpreter. The model supplies the times."""

    evidence = "predicted"

    def identity(self, problems: Sequence[Problem]) -> dict[str, str]:
        return super().identity(problems) | {"timer": "rehearsal"}

    def notes(self) -> list[str]:
        return ["A rehearsal: kernels were checked in Triton's interpreter, and every time is the model's estimate."]

    def _accept(self, problem: Problem, measured: Measured) -> Timings:
        estimator = Estimator(OPS[problem.op].model, self.gpu)
        return {
            config: timing if timing.error or not config else Timing(round(estimator.time_us(config, problem), 4))
            for config, timing in measured.timings.items()
        }
