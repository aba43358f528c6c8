"""What a run says of its failures."""

from collections.abc import Iterable

from autotune_configs.errors import TunerError
from tuner.formats.numbers import counted
from tuner.inductor.failures import commonest
from tuner.results import ShapeResult, Timing
from tuner.run.budget import Budget
from tuner.run.ledger import Ledger
from tuner.timers.timer import Timer


def require_a_working_config(timed: Iterable[list[ShapeResult]], ledger: Ledger, budget: Budget) -> None:
    """Fail a run that has no shape to show because its configs failed. `timed` has each op's shapes."""
    failures = [timing for (_, config), timing in dict(ledger.failures).items() if config]
    if any(timed) or not failures or (budget.limited and ledger.has_a_time):
        return
    advice = "; the same command retries them" if _passing(failures) else ""
    raise TunerError(f"no config worked. {commonest(timing.error for timing in failures)}{advice}")


def passing_failure_notes(ledger: Ledger, timer: Timer, op: str | None = None) -> list[str]:
    """A sentence on the timings of one op, or of all, that the machine failed. Empty if there are none."""
    failures = (timing for (problem, _), timing in dict(ledger.failures).items() if op in (None, problem.op))
    reasons = _passing(failures)
    if not reasons:
        return []
    remedy = "The command that made the recording" if timer.repeatable else "The same command"
    return [
        f"{counted(len(reasons), 'timing')} failed through no fault of the config. {commonest(reasons)}. "
        f"{remedy} retries them."
    ]


def _passing(failures: Iterable[Timing]) -> list[str]:
    return [timing.error for timing in failures if timing.is_passing_failure]
