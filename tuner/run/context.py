"""Everything that a run needs before its first trial, checked in the order that fails soonest."""

import contextlib
import functools
import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.names import one_of
from autotune_configs.pins import Pin, is_tuners_own
from autotune_configs.problems import Problem, Workload
from autotune_configs.sets import ConfigSet, ConfigTree
from roofline.estimator import Estimator
from roofline.gpus import Gpu
from tuner.captures.store import Capture
from tuner.families import OPS, estimator_for, family_of
from tuner.families.registry import ops_selected_by
from tuner.kept_times import with_times
from tuner.legality import load_checked
from tuner.results import ShapeResult
from tuner.run.directory import MEASUREMENTS, claim, default_directory, keep_description
from tuner.run.failure_report import passing_failure_notes
from tuner.run.ledger import Ledger
from tuner.run.physics_versions import current_versions, held_to
from tuner.run.programs import capture_programs, with_gpu_named
from tuner.run.settings import Settings, checked
from tuner.run.shapes import by_op, gather_workload, within_limit, workload_specs
from tuner.run.timer_setup import TimerSetup, open_timer
from tuner.search import SAMPLERS
from tuner.selection.losses import configs_for
from tuner.timers.replay_timer import ReplayTimer
from tuner.timers.timer import Timer
from tuner.workers.compilers import Compilers
from tuner.workers.descriptions import known_gpu
from tuner.workers.pool import Pool
from tuner.workers.process import WorkerSpec
from tuner.workers.switches import switch_variables

# From the tree, the timer, and a function that loads the workloads which the settings name.
OwnShapes = Callable[[ConfigTree, Timer, Callable[[], Workload]], Workload]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """A run that is ready for its first trial."""

    settings: Settings
    gpu: Gpu
    tree: ConfigTree
    timer: Timer
    ledger: Ledger
    estimators: Mapping[str, Estimator]
    workloads: dict[str, Workload]  # by op
    folder: Path
    source: str
    notes: list[str]
    captures: list[Capture]  # the programs among the workloads
    scratch: Path  # for kernels that the run itself generates; its workers may run what is here
    compilers: Compilers | None
    devices: Pool | None  # None where no kernel runs: in a prediction or a replay
    device_spec: WorkerSpec | None  # for one more worker like those; None also if they are on other machines

    @property
    def trials(self) -> int:
        return self.settings.trials or self.timer.default_trials

    def offered_now(self, shape: ShapeResult) -> list[Config]:
        """What the sets that this run may replace offer a shape.

        A prediction leaves them out, so as not to depend on the last one. A resumed run leaves out what it found for
        other shapes and passed over for this one, or repeating it after `--write` would time the round again.
        """
        file = self.tree.find(self.gpu.arch, shape.problem.op, "tuned", self.settings.variant)
        sets = [entry for entry in file.sets if entry.gpu == self.gpu.name] if file else []
        offered = configs_for(sets, shape.problem, self.gpu) if self.timer.evidence == "measured" else []
        if (pin := self.pinned_now(shape.problem)) and pin.config:
            offered.append(pin.config)
        passed_over = self.ledger.passed_over(shape.problem)
        return [config for config in offered if config not in passed_over]

    def pinned_now(self, problem: Problem) -> Pin | None:
        """The pin that this run may replace for a kernel."""
        key = family_of(problem.op).shapes.pin_key(problem)
        return self._own_pins.get((problem.op, key)) if key else None

    @functools.cached_property
    def _own_pins(self) -> dict[tuple[str, str], Pin]:
        if not self.captures or self.timer.evidence != "measured":
            return {}
        place, machine = (self.gpu.arch, self.settings.variant), (self.gpu.name, self.timer.triton)
        files = [file for file in self.tree if is_tuners_own(file) and (file.arch, file.variant) == place]
        return {(file.op, pin.key): pin for file in files for pin in file.pins if (pin.gpu, pin.triton) == machine}

    def backed(self, entry: ConfigSet, shapes: Sequence[ShapeResult], stock_sampled: bool = False) -> ConfigSet:
        """A set that the run has measured, with the times behind it. One that was read from the tree stays as it is."""
        if entry.line is not None:
            return entry
        elsewhere = None
        if isinstance(self.timer, ReplayTimer) and not self.settings.keep_times:
            elsewhere = self.timer.name, self.timer.digest
        return with_times(entry, shapes, self.gpu, stock_sampled, elsewhere)

    def notes_on(self, op: str, shapes: list[ShapeResult]) -> list[str]:
        notes = [*self.timer.notes(), *self.notes, *passing_failure_notes(self.ledger, self.timer, op)]
        if OPS[op].fuses_epilogue and (fusion_note := self.timer.fusion_note(op, shapes)):
            notes.append(fusion_note)
        missed = len(self.workloads[op]) - len(shapes)
        if missed:
            why = "the time budget ended" if self.settings.time_budget else "no config of theirs worked"
            notes.append(f"{missed:,} of the {len(self.workloads[op]):,} {op} shapes were not tuned: {why}.")
        notes += self._idle_switches(op, shapes)
        if family_of(op).caveat and self.timer.evidence == "predicted":
            notes.append(family_of(op).caveat)
        return notes

    def _idle_switches(self, op: str, shapes: list[ShapeResult]) -> Iterator[str]:
        """Tell of a template that the user switched on, and that Inductor still does not try."""
        variables = self.compilers.switches if self.compilers else {}
        tried = {template for shape in shapes for template in shape.templates}
        for switch in family_of(op).switches:
            if switch.is_set_in(variables) and tried.isdisjoint(switch.templates):
                yield (
                    f"{switch.variable} is set, but this torch does not try {switch.title} "
                    f"for any of these {op} shapes on {self.gpu.arch}."
                )


@contextlib.contextmanager
def open_run(
    settings: Settings, announce: Callable[[str], object], own_shapes: OwnShapes | None = None
) -> Iterator[Run]:
    """Check the inputs, start the timer and claim the run's directory. A recheck brings its `own_shapes`."""
    settings = with_gpu_named(checked(settings))
    one_of("sampler", settings.sampler, SAMPLERS)
    gpu = known_gpu(settings.arch, settings.gpu, settings.configs)
    ops = ops_selected_by(settings.op)

    @functools.cache
    def estimators(present: Gpu) -> dict[str, Estimator]:
        return {op: estimator_for(op, present, settings.calibration) for op in ops}

    with _held_back_log() as release, contextlib.ExitStack() as stack:
        tree = load_checked(settings.configs, gpu.arch, ops)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="inductor-tuner-")))
        if settings.command:  # whose own output comes first anyway
            release()
        programs = capture_programs(settings, scratch)
        settings = programs.settings
        specs = workload_specs(settings, tree, gpu)
        setup = stack.enter_context(open_timer(settings, gpu, tree, estimators, [*programs.folders, str(scratch)]))
        gpu, timer, notes = setup.timer.gpu, setup.timer, programs.notes(setup.gpu)
        announce(setup.headline)
        release()
        asked = functools.partial(_workload, specs, settings, setup)
        switches = None if settings.replay else switch_variables(programs.folders)
        workloads = by_op(own_shapes(tree, timer, asked) if own_shapes else asked(), settings.op, gpu, notes, switches)
        if not settings.replay:
            for op, workload in workloads.items():
                OPS[op].require_kernel()
                if not (programs.captures or own_shapes):  # every kernel of a program needs its pin
                    workloads[op] = within_limit(workload, settings.max_shapes, gpu, notes)
        counts = {problem: count for workload in workloads.values() for problem, count in workload.items()}
        identity = {"gpu": gpu.name, "op": settings.op, **timer.identity(list(counts))}
        purpose = f"recheck-triton-{timer.triton}" if own_shapes else ""
        folder = settings.out or default_directory(settings, gpu, timer.evidence, purpose)
        calibrated = estimators(gpu)
        versions = stack.enter_context(claim(folder, settings.configs, identity, current_versions(calibrated)))
        calibrated = held_to(calibrated, versions, folder)
        keep_description(folder, gpu)
        ledger = stack.enter_context(contextlib.closing(Ledger(folder / MEASUREMENTS, timer, ops, counts)))
        if ledger.recalled:
            log.info("resuming from %s, which holds earlier times", folder / MEASUREMENTS)
        names = " + ".join(map(programs.name_of, specs))
        source = f"workload {names}, {timer.source()}" if names else timer.source()
        workers = (setup.compilers, setup.devices, setup.device_spec)
        yield Run(
            settings,
            gpu,
            tree,
            timer,
            ledger,
            calibrated,
            workloads,
            folder,
            source,
            notes,
            programs.captures,
            scratch,
            *workers,
        )
        for warning in passing_failure_notes(ledger, timer):
            log.warning("%s", warning)


def _workload(specs: list[str], settings: Settings, setup: TimerSetup) -> Workload:
    """The shapes to tune. With a recording, a workload picks from its shapes and weights them."""
    asked = gather_workload(specs, settings.op, setup.compilers, layout=settings.layout)
    if not isinstance(setup.timer, ReplayTimer):
        return asked
    recorded = setup.timer.workload
    both = {problem: count for problem, count in asked.items() if problem in recorded}
    if specs and not both:
        raise InputError("it holds none of the workload's shapes", setup.timer.name)
    if len(both) < len(asked):
        log.warning("%d of the workload's %d shapes are not in the recording", len(asked) - len(both), len(asked))
    return both if specs else recorded


@contextlib.contextmanager
def _held_back_log() -> Iterator[Callable[[], None]]:
    """Hold back warnings until the run's first line, which says where the times come from, is printed."""
    logger, held = logging.getLogger("tuner"), list[logging.LogRecord]()
    handlers = list(logger.handlers)

    def hold(record: logging.LogRecord) -> bool:
        held.append(record)
        return False

    def release() -> None:
        for handler in handlers:
            handler.removeFilter(hold)
        while held:
            logger.handle(held.pop(0))

    for handler in handlers:
        handler.addFilter(hold)
    try:
        yield release
    finally:
        release()
