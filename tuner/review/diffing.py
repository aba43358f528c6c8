"""Two config trees compared: what changed, and what that does to speed and compile time."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from autotune_configs.conditions import covers
from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigSet, ConfigTree
from roofline.gpus import Gpu
from tuner.families import OPS, clamped
from tuner.legality import Illegal, gpus_served, never_running
from tuner.recording import Recording, read_recording
from tuner.review.changes import ClassChange, class_changes
from tuner.review.effects import Basis, Effect, Judge, Side
from tuner.review.inductor_lists import as_listed
from tuner.review.samples import sample_shapes
from tuner.workloads import load_workload

USUAL_COMPILE_S = 0.3  # the median of Inductor's GEMM template, cross-compiled
_WORKLOADS = ("default", "llm", "training", "vision")
_PREDICTED_SHAPES = 400  # in all, so that a change to the whole tree is still reviewed in seconds
_SHAPES_OF_A_CLASS = 12

_Target = tuple[Gpu, str | None, str]  # with the variant and the op


@dataclass(frozen=True)
class Figures:
    """One op on one GPU, over the shapes that were judged on one basis."""

    gpu: Gpu
    variant: str | None
    op: str
    basis: Basis
    effects: list[Effect]
    compile_s: float | None  # for one candidate, where it was recorded

    @property
    def changed(self) -> list[Effect]:
        return [effect for effect in self.effects if effect.is_changed]

    @property
    def noise(self) -> float:
        return fmean(effect.noise for effect in self.changed or self.effects)

    @property
    def candidates(self) -> tuple[float, float]:
        """For the mean changed shape, before and after."""
        effects = self.changed or self.effects
        return fmean(len(e.old.candidates) for e in effects), fmean(len(e.new.candidates) for e in effects)

    @property
    def unrecorded(self) -> set[Config]:
        sides = [side for effect in self.changed for side in (effect.old, effect.new)]
        return {config for side in sides for config in side.candidates if config not in side.times_us}

    def geomean_speedup(self, effects: Sequence[Effect]) -> float | None:
        """None when no change could be compared."""
        if self.changed and not any(effect.speedup for effect in self.changed):
            return None
        return math.exp(fmean([math.log(effect.speedup) for effect in effects if effect.speedup] or [0]))


@dataclass
class WinRecord:
    """How one config of a changed class does on its shapes: in the new tree, or in the old one if it is gone."""

    judged: int = 0
    wins: list[tuple[Gpu, Effect]] = field(default_factory=list)
    bases: set[Basis] = field(default_factory=set)


@dataclass(frozen=True)
class Diff:
    changes: list[ClassChange]
    figures: list[Figures]
    standings: dict[tuple[ClassChange, Config], WinRecord]
    illegal: list[Illegal]  # in the new tree's changed files

    def regressions(self) -> list[tuple[Figures, Effect]]:
        """Beyond the noise: the measured ones first, and the worst first."""
        found = [(figures, effect) for figures in self.figures for effect in figures.effects if effect.slowdown]
        return sorted(found, key=lambda pair: (pair[1].basis, -pair[1].slowdown))

    def never_winning(self) -> list[tuple[ClassChange, Config]]:
        """Those with the most evidence against them first."""
        idle = [key for key, standing in self.standings.items() if standing.judged and not standing.wins]
        idle.sort(key=lambda key: (min(self.standings[key].bases), -self.standings[key].judged))
        return [(change, config) for change, config in idle if change.new and config in change.new.configs]


def diff_trees(
    old: ConfigTree,
    new: ConfigTree,
    *,
    gpu: Gpu | None = None,
    replay: Sequence[Path] = (),
    workloads: Sequence[str] = (),
    noise: float = 0.01,
) -> Diff:
    """Compare two trees. `gpu` is judged for its whole arch, and `noise` is assumed where none is recorded."""
    recording = _read(replay, gpu) if replay else None
    changes = class_changes(old, new)
    workload = list(load_workload(workloads or _WORKLOADS))
    targets = _targets(changes, recording.gpu if recording else gpu)
    figures = []
    standings = {(change, c.config): WinRecord() for change in changes for c in change.configs}
    for (part, variant, op), of_target in targets.items():
        own = recording if recording and recording.gpu == part else None
        budget = _PREDICTED_SHAPES // len(targets) + 1
        shapes = [problem for problem in (own.shapes if own else ()) if problem.op == op]
        shapes = shapes or _thinned([p for p in workload if p.op == op], len(workload) if workloads else budget)
        shapes += _for_classes_missed(of_target, shapes, part, budget)
        judge = Judge(old, new, part, variant, own, noise)
        effects = [effect for problem in dict.fromkeys(shapes) if (effect := judge.effect(problem))]
        for basis in ("measured", "predicted"):
            if of_basis := [effect for effect in effects if effect.basis == basis]:
                figures.append(Figures(part, variant, op, basis, of_basis, own.compile_s if own else None))
        for change in of_target:
            _tally(change, part, effects, standings)
    return Diff(changes, figures, standings, _illegal(changes))


def _read(paths: Sequence[Path], gpu: Gpu | None) -> Recording:
    recording = read_recording(paths, gpu)
    recording.require_times(paths[0])
    recording.warn_of_doubts()
    return recording


def _targets(changes: list[ClassChange], chosen: Gpu | None) -> dict[_Target, list[ClassChange]]:
    targets: dict[_Target, list[ClassChange]] = defaultdict(list)
    for change in changes:
        parts = [gpu for entry in _versions(change) for gpu in gpus_served(change.file, entry)]
        for gpu in dict.fromkeys(chosen if chosen and chosen.arch == gpu.arch else gpu for gpu in parts):
            targets[gpu, change.file.variant, change.file.op].append(change)
    return targets


def _versions(change: ClassChange) -> list[ConfigSet]:
    return [entry for entry in (change.old, change.new) if entry]


def _thinned(shapes: list[Problem], count: int) -> list[Problem]:
    return shapes if len(shapes) <= count else [shapes[index * len(shapes) // count] for index in range(count)]


def _for_classes_missed(changes: list[ClassChange], shapes: list[Problem], gpu: Gpu, budget: int) -> list[Problem]:
    count = min(budget // len(changes) + 1, _SHAPES_OF_A_CLASS)
    missed = [entry for change in changes for entry in _versions(change) if not any(map(entry.covers, shapes))]
    return [shape for entry in missed for shape in sample_shapes(OPS[changes[0].file.op], entry, gpu, count)]


def _tally(
    change: ClassChange, gpu: Gpu, effects: list[Effect], standings: dict[tuple[ClassChange, Config], WinRecord]
) -> None:
    for config, effect, side in _contests(change, effects):
        fitted = (
            as_listed(config, effect.problem, gpu) if change.is_stock else clamped(config, effect.problem, gpu.arch)
        )
        if fitted and (time_us := side.times_us.get(fitted)) is not None:
            standing = standings[change, config]
            standing.judged += 1
            standing.bases.add(effect.basis)
            if time_us == side.time_us < math.inf:
                standing.wins.append((gpu, effect))


def _illegal(changes: list[ClassChange]) -> list[Illegal]:
    files = {change.file.relative_path: change.file for change in changes if change.new and not change.is_stock}
    return [illegal for file in files.values() for illegal in never_running(file)]


def _contests(change: ClassChange, effects: list[Effect]) -> Iterator[tuple[Config, Effect, Side]]:
    gone = [config.config for config in change.configs if config.status == "removed"]
    for entry, configs in ((change.new, dict.fromkeys(change.new.configs if change.new else ())), (change.old, gone)):
        for effect in effects if entry and configs else ():
            if entry and covers(entry.when, entry.unless, effect.traits):
                yield from ((config, effect, effect.new if entry is change.new else effect.old) for config in configs)
