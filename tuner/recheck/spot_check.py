"""One short round for each shape: what the tree offers it, the library, and a few of Inductor's own configs.

Timing all of stock would cost half as much as tuning. Its best two of last time are the likeliest rivals, and a third
changes with each shape and Triton, so that the whole list is seen over a set's shapes.
"""

import math
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autotune_configs.configs import Config
from autotune_configs.offers import PLAIN
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from tuner.families import OPS, clamped
from tuner.inductor.baseline import Baseline
from tuner.recheck.subjects import SetSubject, Subjects
from tuner.recording import RecordedShape
from tuner.results import Funnel, ShapeResult
from tuner.run.context import Run
from tuner.run.finals import start_round, take_round
from tuner.run.progress import progress

_LIKELIEST = 2


@dataclass
class _Wanted:
    """What one shape's round must hold."""

    ours: list[Config] = field(default_factory=list)
    earlier: RecordedShape | None = None
    needs_stock: bool = False  # max-autotune's list; plain compile's default is always timed
    needs_all_stock: bool = False


def spot_check(run: Run, subjects: Subjects) -> dict[Problem, ShapeResult]:
    counts = {problem: count for workload in run.workloads.values() for problem, count in workload.items()}
    wanted = {problem: one for problem, one in _wanted(run, subjects).items() if problem in counts}
    problems, rounds = list(wanted), []
    for problem, stock, baseline in zip(problems, run.timer.stock(problems), run.timer.baseline(problems), strict=True):
        one = wanted[problem]
        if not one.needs_stock:
            stock, baseline = [], Baseline(plain=baseline.plain)
        elif not (one.needs_all_stock or run.timer.repeatable):
            stock, baseline = _sample_of_stock(run, problem, stock, baseline, one.earlier)
        shape = ShapeResult(problem, counts[problem], Funnel(0, 0, 0), stock=stock, baseline=baseline, is_minor=True)
        rounds.append((shape, start_round(shape, one.ours, run.timer, run.ledger)))
    with progress("rechecking", len(rounds)) as advance:
        for shape, future in rounds:
            take_round(shape, wanted[shape.problem].ours, future.result(), run.timer)
            advance(1)
    return {shape.problem: shape for shape, _ in rounds}


def _wanted(run: Run, subjects: Subjects) -> dict[Problem, _Wanted]:
    wanted: dict[Problem, _Wanted] = defaultdict(_Wanted)
    for subject in subjects.sets:
        for problem, configs in _configs_to_time(subject, run.gpu.arch).items():
            one = wanted[problem]
            one.ours += configs
            if subject.entry.mode != PLAIN:
                one.earlier, one.needs_stock = subject.earlier.get(problem), True
                one.needs_all_stock |= not subject.earlier
    for pinned in subjects.pins:
        one = wanted[pinned.problem]
        one.ours += [clamped(pinned.pin.config, pinned.problem, run.gpu.arch)] if pinned.pin.config else []
        one.needs_stock = True
    return wanted


def _configs_to_time(subject: SetSubject, arch: str) -> dict[Problem, list[Config]]:
    """Each shape's winner of last time. A config that won nowhere is timed once too, to show that it still works."""
    configs = subject.entry.configs
    if not subject.earlier or subject.entry.is_library:
        return {problem: [clamped(config, problem, arch) for config in configs] for problem in subject.workload}
    chosen: dict[Problem, list[Config]] = {}
    for problem in subject.workload:
        times_us = subject.earlier[problem].times_us
        earlier_us = [times_us.get(clamped(config, problem, arch), math.inf) for config in configs]
        chosen[problem] = [configs[earlier_us.index(min(earlier_us))]]
    winners = {config for won in chosen.values() for config in won}
    next(iter(chosen.values())).extend(config for config in configs if config not in winners)
    return {problem: [clamped(config, problem, arch) for config in own] for problem, own in chosen.items()}


def _sample_of_stock(
    run: Run, problem: Problem, stock: list[Config], baseline: Baseline[Config], earlier: RecordedShape | None
) -> tuple[list[Config], Baseline[Config]]:
    """Without earlier times, the model says which configs are the likeliest."""
    descended = earlier.baseline.descended if earlier else None
    pool = list(dict.fromkeys(filter(None, [*stock, *baseline.rivals, descended])))
    expected_us = earlier.times_us if earlier else _estimates_us(run, problem, pool)
    ranked = sorted(pool, key=lambda config: expected_us.get(config, math.inf))
    sample, others = ranked[:_LIKELIEST], ranked[_LIKELIEST:]
    others = [config for config in others if config not in expected_us] or others  # new entries of the list go first
    if others:
        sample.append(others[zlib.crc32(f"{run.timer.triton} {problem}".encode()) % len(others)])
    rivals = tuple(config for config in baseline.rivals if config in sample)
    sampled = Baseline(baseline.plain, rivals, descended if descended in sample else None)
    return [config for config in stock if config in sample], sampled


def _estimates_us(run: Run, problem: Problem, configs: Sequence[Config]) -> dict[Config, float]:
    if not configs:
        return {}
    times_us = run.estimators[problem.op].times_us(ConfigArray.of(OPS[problem.op].config_type, configs), problem)
    return dict(zip(configs, times_us.tolist(), strict=True))
