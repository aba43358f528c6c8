"""What a recheck is about: the tuner's measured sets and pins for this GPU, and the shapes behind them."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from autotune_configs.errors import InputError
from autotune_configs.pins import is_tuners_own
from autotune_configs.problems import Problem, Workload
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree, Pin
from autotune_configs.targets import major_minor
from tuner.families import family_of
from tuner.families.registry import ops_selected_by
from tuner.formats.numbers import counted
from tuner.kept_times import read_kept
from tuner.legality import gpu_named_in
from tuner.recording import RecordedShape
from tuner.run.settings import Settings
from tuner.timers.replay_timer import ReplayTimer
from tuner.timers.timer import Timer
from tuner.workloads import representative

_NEEDS_PROGRAM = "only their program has their kernels; add -- COMMAND, or its capture as --workload"


@dataclass(frozen=True)
class SetSubject:
    file: ConfigFile
    entry: ConfigSet
    workload: Workload
    earlier: dict[Problem, RecordedShape]  # its kept times; empty if it has none
    stays: bool  # other machines rely on its transfer tests, so what takes over here goes beside it


@dataclass(frozen=True)
class PinSubject:
    file: ConfigFile
    pin: Pin
    problem: Problem


@dataclass
class Subjects:
    """It is filled in by `find`, once the run knows its GPU."""

    settings: Settings
    sets: list[SetSubject] = field(default_factory=list)
    pins: list[PinSubject] = field(default_factory=list)
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)  # by `set` or `pin`, and the reason

    def find(self, tree: ConfigTree, timer: Timer, load_asked: Callable[[], Workload]) -> Workload:
        """The shapes to time. Workloads are loaded only if the user named one, or a set keeps no times."""
        settings, asked = self.settings, functools.cache(load_asked)
        named = asked() if settings.workload or settings.command else {}
        ops = ops_selected_by(settings.op)
        for file in tree:
            if file.arch == timer.gpu.arch and file.variant == settings.variant and file.op in ops:
                self._find_sets(file, timer, asked, named)
                self._find_pins(file, timer, named)
        workload: Workload = {subject.problem: named.get(subject.problem, 1) for subject in self.pins}
        for subject in self.sets:
            workload |= subject.workload
        if not workload:
            cause = f"it has no measured set or pin of {timer.gpu.name} to recheck"
            raise InputError(". ".join([cause, *self.notes()]), settings.configs)
        return workload

    def notes(self) -> Iterator[str]:
        for (kind, reason), count in self.left_out.items():
            yield f"Left as they are, {counted(count, kind)}: {reason}"

    def _find_sets(self, file: ConfigFile, timer: Timer, asked: Callable[[], Workload], named: Workload) -> None:
        for entry in file.sets:
            if entry.evidence != "measured" or not _is_for(file, entry.gpu, timer):
                continue
            if file.role != "tuned":
                self.left_out["set", "the tuner rewrites only its own files"] += 1
                continue
            stays = bool(entry.passed_transfers) and major_minor(entry.triton or "") != timer.triton
            if stays and _has_successor(file, entry):
                continue
            kept = read_kept(file, entry)
            earlier = kept.shapes if kept else {}
            known = {problem: shape.count for problem, shape in earlier.items()} or asked()
            covered = {problem: known[problem] for problem in known if problem.op == file.op and entry.covers(problem)}
            workload = {problem: count for problem, count in covered.items() if _can_time(problem, timer, named)}
            if len(workload) > self.settings.max_shapes:
                workload = representative(workload, timer.gpu, self.settings.max_shapes)[0]
            if workload:
                self.sets.append(SetSubject(file, entry, workload, earlier, stays))
            else:
                self.left_out["set", _why_without_shapes(covered, timer)] += 1

    def _find_pins(self, file: ConfigFile, timer: Timer, named: Workload) -> None:
        """Of a kernel's pins for several Tritons, this Triton's is rechecked, or else the last one."""
        shapes = family_of(file.op).shapes
        by_key = {shapes.pin_key(problem): problem for problem in named if problem.op == file.op}
        own = [pin for pin in file.pins if is_tuners_own(file) and _is_for(file, pin.gpu, timer)]
        latest = {pin.key: pin for pin in sorted(own, key=lambda pin: major_minor(pin.triton) == timer.triton)}
        for pin in latest.values():
            problem = by_key.get(pin.key) or shapes.problem_of_pin(pin)
            if pin.choices:
                self.left_out["pin", "they choose a program's code, which `tune -- COMMAND` judges"] += 1
            elif problem and _can_time(problem, timer, named):
                self.pins.append(PinSubject(file, pin, problem))
            else:
                self.left_out["pin", "the program no longer has their kernels" if named else _NEEDS_PROGRAM] += 1


def _is_for(file: ConfigFile, name: str | None, timer: Timer) -> bool:
    gpu = gpu_named_in(file, name)
    return (gpu.name if gpu else name) == timer.gpu.name


def _has_successor(file: ConfigFile, entry: ConfigSet) -> bool:
    """Whether an earlier recheck put a set for the same shapes beside this one."""
    place = (entry.gpu, entry.mode, entry.when, entry.within)
    return any((one.gpu, one.mode, one.when, one.within) == place and not one.transfers for one in file.sets)


def _can_time(problem: Problem, timer: Timer, named: Workload) -> bool:
    if isinstance(timer, ReplayTimer):
        return problem in timer.workload
    return problem in named or not family_of(problem.op).shapes.needs_capture(problem)


def _why_without_shapes(covered: Workload, timer: Timer) -> str:
    if not covered:
        return "they keep no times, and cover no shape of the workload; name theirs with --workload"
    return "the recording lacks their shapes" if isinstance(timer, ReplayTimer) else _NEEDS_PROGRAM
