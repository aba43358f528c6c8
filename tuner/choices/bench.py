"""Time what an alternative changes: tune the kernels that it brings, then time both sides in turns."""

from collections.abc import Callable, Iterable, Sequence

from autotune_configs.offers import PLAIN
from tuner.choices.contest import Verdict
from tuner.choices.lowered import OUT_OF_TIME, Graphs, outcome
from tuner.choices.program import Answers, Change, Program, Work, work_of
from tuner.choices.times import TimesLog
from tuner.results import ShapeResult, Timing
from tuner.run.budget import Budget
from tuner.run.context import Run
from tuner.selection.contest import fastest
from tuner.workers.lowerings import Runnable
from tuner.workers.process import Task

Tune = Callable[..., list[ShapeResult]]  # takes a workload, and optionally the number of trials

_TRIALS = 6  # for a kernel that may be thrown away; Inductor's own configs are timed besides
_TIME = "tuner.workers.tasks.alternatives:time_together"


class WorkerBench:
    def __init__(
        self, run: Run, graphs: Graphs, log: TimesLog, timed: dict[Work, ShapeResult], tune: Tune, budget: Budget
    ) -> None:
        self._run, self._graphs, self._log, self._tune, self._budget = run, graphs, log, tune, budget
        self.results = dict(timed)  # with those of the alternatives' kernels
        self._searched = set(timed)

    @property
    def out_of_time(self) -> bool:
        return self._budget.spent

    def lower(self, rounds: Sequence[Answers]) -> list[Program | str]:
        return self._graphs.programs(rounds, PLAIN, self._budget, check=True)

    def judge(self, before: Program, changes: Sequence[tuple[Program, Change]]) -> list[Verdict]:
        known = Program.joined([before, *{id(after): after for after, _ in changes}.values()])
        groups = [tuple(sorted([*change.gone, *change.come])) for _, change in changes]
        untimed = [group for group in dict.fromkeys(groups) if not self._log.times_of(group)]
        self._tune_new(known, [work for group in untimed for work in group], changes)
        failures = self._time(known, untimed)
        return [
            Verdict(error=failures[group]) if group in failures else self._verdict(change, group)
            for group, (_, change) in zip(groups, changes, strict=True)
        ]

    def is_tuned_here(self, program: Program, work: Work) -> bool:
        """Whether the work has a search of its own. A template's problem is the library's, which is other work."""
        problem = program.problems.get(work)
        return problem is not None and problem.op in self._run.estimators and work_of(problem) == work

    def _tune_new(self, known: Program, works: Iterable[Work], changes: Sequence[tuple[Program, Change]]) -> None:
        counts = {work: count for _, change in changes for work, count in (change.gone | change.come).items()}
        new = [work for work in dict.fromkeys(works) if work not in self._searched and self.is_tuned_here(known, work)]
        if new and not self._budget.over:
            self._searched.update(new)
            workload = {known.problems[work]: float(counts[work]) for work in new}
            for shape in self._tune(workload, min(self._run.trials, _TRIALS)):
                self.results[work_of(shape.problem)] = shape

    def _time(self, known: Program, groups: list[tuple[Work, ...]]) -> dict[tuple[Work, ...], str]:
        """Put each group's times in the log. Return why there are none, for those that failed."""
        assert self._run.devices
        failures, pending = {}, {}
        runnables = {work: self._runnable(known, work) for group in groups for work in group}
        as_written = [each.kernel_key for each in runnables.values() if isinstance(each, Runnable) and not each.config]
        self._graphs.compile_ahead(list(filter(None, as_written)), self._budget)
        for group in groups:
            wanted = [runnables[work] for work in group]
            if reasons := [each for each in wanted if isinstance(each, str)]:
                failures[group] = reasons[0]
            elif self._budget.over:
                failures[group] = OUT_OF_TIME
            else:
                pending[group] = self._run.devices.submit(Task(_TIME, (wanted,)))
        for group, future in pending.items():
            answer = outcome(future, self._budget)
            timings = [Timing(error=answer)] * len(group) if isinstance(answer, str) else answer
            if errors := [timing.error for timing in timings if timing.error]:
                failures[group] = errors[0]
            else:
                times = [(timing.time_us or 0.0, timing.noise_us) for timing in timings]
                self._log.add_times(dict(zip(group, times, strict=True)))
        return failures

    def _runnable(self, known: Program, work: Work) -> Runnable | str:
        """The work as it would run once pinned; or why it cannot be timed."""
        shape = self.results.get(work)
        problem = shape.problem if shape else known.problems.get(work)
        if work.kind == "other":
            return f"it changes the calls of {work.key}, which cannot be timed alone"
        if work.kind == "library":
            return Runnable(problem)
        if not self.is_tuned_here(known, work):
            return Runnable(problem, kernel_key=work.key)
        winner = shape and fastest(shape, sorted(shape.eligible))
        if not winner:
            return OUT_OF_TIME if self._budget.spent else f"no config of {problem} worked"
        return Runnable(problem, winner, work.key)

    def _verdict(self, change: Change, group: tuple[Work, ...]) -> Verdict:
        times = self._log.times_of(group)
        assert times
        before_us, after_us = (
            sum(count * times[work][0] for work, count in side.items()) for side in (change.gone, change.come)
        )
        noise_us = sum(count * times[work][1] for work, count in (change.gone | change.come).items())
        return Verdict(before_us, after_us, noise_us)
