"""One slice of a recording, and what it says at the end."""

import math
import time
from collections.abc import Callable, Sequence

from autotune_configs.configs import Config
from autotune_configs.errors import TunerError
from tuner.formats.numbers import counted
from tuner.formats.text_table import text_table
from tuner.inductor.failures import commonest
from tuner.run.budget import Budget
from tuner.run.failure_report import passing_failure_notes
from tuner.run.progress import progress
from tuner.run.settings import Settings
from tuner.sweeps.opening import open_recording
from tuner.sweeps.sweeping import Sweep, plan_sweeps, run_sweeps

_FOR_TRIALS = 0.95  # of the time; the rest is for those in flight, and for the last kernel's final round


def record_slice(settings: Settings, op_names: Sequence[str], announce: Callable[[str], object]) -> str:
    """Record until the time budget ends or nothing is left, and return the summary."""
    whole = Budget.of(settings.time_budget)
    budget = Budget(whole.part(_FOR_TRIALS).due, whole.end)
    with open_recording(settings, op_names, announce) as recording:
        timer, ledger = recording.timer, recording.ledger
        sweeps = plan_sweeps(recording.workload, timer, ledger)
        before, started = _configs_left(sweeps), time.monotonic()
        with progress("sweeping", before) as advance:
            run_sweeps(sweeps, ledger, budget, advance)
        timed, seconds = before - _configs_left(sweeps), time.monotonic() - started
        _require_a_time(sweeps)
        notes = [*timer.notes(), *recording.notes, *passing_failure_notes(ledger, timer)]
    done = [sweep for sweep in sweeps if sweep.is_whole]
    lines = [f"\n{_table(done, timer.evidence)}\n"] if done else []
    lines += notes
    lines.append(f"This slice added {counted(timed, f'{timer.evidence} timing')}. The recording is {recording.path}")
    lines.append(_what_is_left(sweeps, timed / seconds if timed else None))
    return "\n".join(lines)


def _configs_left(sweeps: Sequence[Sweep]) -> int:
    return sum(len(sweep.untimed) for sweep in sweeps)


def _require_a_time(sweeps: Sequence[Sweep]) -> None:
    timings = [timing for sweep in sweeps for timing in sweep.shape.trials.values()]
    if timings and all(timing.error for timing in timings):
        raise TunerError(f"no config worked. {commonest(timing.error for timing in timings)}")


def _table(sweeps: Sequence[Sweep], evidence: str) -> str:
    header = ["kernel", "configs", "failed", f"best, {evidence} us", "plain compile", "descent", "its timings"]
    rows = []
    for sweep in sweeps:
        baseline = sweep.shape.baseline
        failed = sum(bool(sweep.shape.trials[config].error) for config in sweep.configs)
        contenders = ([*filter(None, sweep.final_round or {})], baseline.plain, [*filter(None, [baseline.descended])])
        times = [_best_time(sweep, configs) for configs in contenders]
        counts = [str(len(sweep.configs)), str(failed)]
        rows.append([str(sweep.shape.problem), *counts, *times, str(baseline.descent_timings or "-")])
    return text_table(header, rows)


def _best_time(sweep: Sweep, configs: Sequence[Config]) -> str:
    timings = sweep.final_round or {}
    times_us = [timings[config].time_us for config in configs if config in timings]
    return f"{min(filter(None, times_us)):,.2f}" if any(times_us) else "-"


def _what_is_left(sweeps: Sequence[Sweep], configs_per_second: float | None) -> str:
    unfinished, left = sum(not sweep.is_whole for sweep in sweeps), _configs_left(sweeps)
    progress = f"Whole sweeps: {len(sweeps) - unfinished} of {counted(len(sweeps), 'kernel')}."
    if not unfinished:
        return f"{progress} Nothing is left."
    work = f"{counted(left, 'config')} and {counted(unfinished, 'final round')}"
    if configs_per_second and left:
        work += f", about {counted(math.ceil(left / configs_per_second / 60), 'minute')} at this slice's pace"
    return f"{progress} Left: {work}. The same command carries on."
