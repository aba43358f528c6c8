"""Gets a recording ready: its timer, its kernels in the order of their value, and its directory."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.problems import Workload
from autotune_configs.sets import ConfigTree
from roofline.gpus import Gpu
from tuner.families import FAMILIES, OPS, family_of
from tuner.families.registry import ops_selected_by
from tuner.run.directory import MEASUREMENTS, claim, default_directory, keep_description
from tuner.run.ledger import Ledger
from tuner.run.programs import capture_programs, with_gpu_named
from tuner.run.settings import Settings, checked
from tuner.run.shapes import by_op, gather_workload
from tuner.run.timer_setup import TimerSetup, open_timer
from tuner.timers.gpu_timer import SweepRehearsalTimer
from tuner.timers.timer import Timer
from tuner.workers.descriptions import known_gpu
from tuner.workers.devices import has_torch, visible_devices
from tuner.workloads.subset import cost_us

DEFAULT_WORKLOAD, REHEARSED_WORKLOAD = "sweeps", "tiny"
_NO_GPU = "a recording needs a GPU, and none is present; --rehearse --arch ARCH runs the steps without one"


@dataclass(frozen=True)
class OpenRecording:
    timer: Timer
    ledger: Ledger
    workload: Workload  # most valuable first
    path: Path
    notes: list[str]


@contextlib.contextmanager
def open_recording(
    settings: Settings, op_names: Sequence[str], announce: Callable[[str], object]
) -> Iterator[OpenRecording]:
    ops = _ops(op_names)
    settings = _with_gpu(checked(settings))
    gpu = known_gpu(settings.arch, settings.gpu, settings.configs)
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="inductor-tuner-")))
        programs = capture_programs(settings, scratch)
        setup = stack.enter_context(open_timer(programs.settings, gpu, ConfigTree(), lambda _: {}, programs.folders))
        timer, notes = _timer(settings, setup), list[str]()
        announce(setup.headline)
        workload = _workload(programs.settings, ops, setup, notes)

        folder = settings.out or default_directory(replace(settings, op="sweeps"), setup.gpu, timer.evidence)
        identity = {"gpu": setup.gpu.name, "op": "sweeps", **timer.identity(list(workload))}
        stack.enter_context(claim(folder, settings.configs, identity, physics={}))
        keep_description(folder, setup.gpu)
        # Without a workload, the log keeps the kernels of earlier slices, whatever this one asks for.
        ledger = stack.enter_context(contextlib.closing(Ledger(folder / MEASUREMENTS, timer, ops)))
        yield OpenRecording(timer, ledger, workload, folder / MEASUREMENTS, notes)


def _ops(names: Sequence[str]) -> list[str]:
    selected = dict.fromkeys(op for name in names for op in ops_selected_by(name))
    return list(selected) or [name for name, op in OPS.items() if op.lacks_sweeps]


def _with_gpu(settings: Settings) -> Settings:
    """Name the GPU that is present, unless the flags or a capture name one. Only a rehearsal does without."""
    if not settings.rehearse and not (has_torch() and visible_devices()):
        raise InputError(_NO_GPU)
    settings = with_gpu_named(replace(settings, require_gpu=not settings.rehearse))
    if not (settings.arch or settings.gpu):
        raise InputError("name the GPU to rehearse for with --arch or --gpu")
    return settings


def _timer(settings: Settings, setup: TimerSetup) -> Timer:
    if not settings.rehearse:
        return setup.timer
    assert setup.compilers and setup.devices
    return SweepRehearsalTimer(setup.gpu, setup.compilers, setup.devices)


def _workload(settings: Settings, ops: list[str], setup: TimerSetup, notes: list[str]) -> Workload:
    specs = list(settings.workload) or [REHEARSED_WORKLOAD if settings.rehearse else DEFAULT_WORKLOAD]
    found = gather_workload(specs, "all", setup.compilers, every_kernel=True, layout=settings.layout)
    wanted = {problem: count for problem, count in found.items() if problem.op in ops}
    if not wanted:
        present = ", ".join(sorted({problem.op for problem in found}))
        raise InputError(f"the workload has no {' or '.join(ops)}, only {present or 'nothing'}; choose with --op")
    runnable = by_op(wanted, "all", setup.gpu, notes)
    for op in runnable:
        OPS[op].require_kernel()
    listed = {problem: count for problem, count in wanted.items() if problem in runnable.get(problem.op, {})}
    return _family_by_family(listed) if specs == [DEFAULT_WORKLOAD] else _costliest_first(listed, setup.gpu)


def _family_by_family(workload: Workload) -> Workload:
    """Within a family, the built-in workload already lists the most valuable kernels first."""
    families = list(FAMILIES)
    problems = sorted(workload, key=lambda problem: families.index(family_of(problem.op).name))
    return {problem: workload[problem] for problem in problems}


def _costliest_first(workload: Workload, gpu: Gpu) -> Workload:
    problems = sorted(workload, key=lambda problem: cost_us(problem, workload[problem], gpu), reverse=True)
    return {problem: workload[problem] for problem in problems}
