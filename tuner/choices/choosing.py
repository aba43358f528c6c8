"""Settle a program's choices stage by stage, then tune what it runs under them in either mode."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN
from autotune_configs.pins import Pin, is_tuners_own
from tuner.captures.store import Capture
from tuner.choices.bench import Tune, WorkerBench
from tuner.choices.contest import Settled, Trial, settle
from tuner.choices.lowered import OUT_OF_TIME, Graphs
from tuner.choices.program import Program, Work, work_of
from tuner.choices.result import ChoiceRow, CodeChoices
from tuner.choices.standings import best_us, standing_of
from tuner.choices.times import TimesLog
from tuner.families import OPS, family_of
from tuner.families.choices import Answer, Site
from tuner.formats.numbers import counted
from tuner.results import ShapeResult
from tuner.run.budget import Budget
from tuner.run.context import Run
from tuner.workloads.subset import cost_us

_LEAST_SHARE = 0.002  # of the program's time; a site that costs less is not worth lowering its graph for
_MOST_SITES = 16  # in one stage

log = logging.getLogger(__name__)


def choose_code(
    run: Run, captures: Sequence[Capture], timed: Mapping[str, list[ShapeResult]], tune: Tune, budget: Budget
) -> CodeChoices:
    """Decide what changes a program's generated code. `timed` are its kernels and GEMMs as they were captured.

    `tune(workload, trials=None)` searches and times more problems, of any of the run's ops.
    """
    return _Chooser(run, captures, timed, tune, budget).choose()


class _Chooser:
    def __init__(
        self, run: Run, captures: Sequence[Capture], timed: Mapping[str, list[ShapeResult]], tune: Tune, budget: Budget
    ) -> None:
        self._run, self._tune, self._budget = run, tune, budget
        shapes = [shape for of_op in timed.values() for shape in of_op]
        self._timed = {work: shape for shape in shapes if (work := work_of(shape.problem)).key}
        self._captured = {Work("kernel", key) for capture in captures for key in capture.kernel_keys}
        self._earlier = _earlier_pins(run)
        self._notes: list[str] = []
        self._cut_short: set[str] = set()  # sites whose alternatives the time budget left untimed

        times = TimesLog(run.folder)
        log.info("lowering the program's graphs again, to find the choices that change their code")
        self._graphs = Graphs(run, captures, times, budget)
        self._stock = self._graphs.stock()
        self._settled = Settled(self._stock)
        self._searching = budget.before_fresh()  # the rest is for the kernels that are kept
        self._bench = WorkerBench(run, self._graphs, times, self._timed, tune, self._searching)

    def choose(self) -> CodeChoices:
        considered: set[str] = set()
        while waiting := [site for site in self._sites() if site.key not in considered]:
            stage = min(map(_stage_of, waiting))
            sites = [site for site in waiting if _stage_of(site) == stage]
            considered.update(site.key for site in sites)
            self._settle_stage(sites)
        self._undo_earlier_pins()
        programs = self._in_both_modes()
        kernels = self._kernels_of(programs)
        replaced = [self._timed[work].problem for work in self._timed if work.kind == "kernel" and work not in kernels]
        pins = defaultdict(list)
        for op, pin in self._pins(programs, kernels):
            earlier = self._earlier.get(pin.key)
            says_the_same = earlier and (earlier.config, earlier.choices) == (pin.config, pin.choices)
            # So that noise alone does not change the YAML, nor a lack of time undo what an earlier run found.
            pins[op].append(earlier if earlier and (says_the_same or pin.key in self._cut_short) else pin)
        rows = [self._row(trial) for trial in self._settled.trials]
        return CodeChoices(dict(pins), list(kernels.values()), replaced, rows, [*self._graph_notes(), *self._notes])

    def _sites(self) -> list[Site]:
        return [site for site in self._settled.program.sites.values() if site.op in self._run.estimators]

    def _settle_stage(self, sites: list[Site]) -> None:
        alternatives = self._worth_trying(sites)
        if not alternatives:
            return
        count = sum(map(len, alternatives.values()))
        log.info("trying %s at %s", counted(count, "other answer"), counted(len(alternatives), "site"))
        settle(self._settled, alternatives, self._bench)
        if self._bench.out_of_time:
            self._cut_short |= alternatives.keys() - self._settled.answers.keys()

    def _worth_trying(self, sites: list[Site]) -> dict[str, list[Answer]]:
        """The alternatives by site, the costliest site first."""
        program = self._settled.program
        works_at = {site.key: program.work_at(site.key) for site in sites}
        alternatives = {}
        for site in sites:
            if site.key not in program.symbolic and not any(map(self._was_left_out, works_at[site.key])):
                standing = standing_of(self._timed.get(Work("library", site.key)))
                alternatives[site.key] = family_of(site.op).choices.alternatives(site, standing, self._run.gpu)
        costs_us = {key: sum(map(self._cost_us, works_at[key])) for key, answers in alternatives.items() if answers}
        by_cost = sorted(costs_us, key=lambda key: (-costs_us[key], key))
        least_us = _LEAST_SHARE * sum(map(self._cost_us, program.counts))
        in_depth = {key for key in by_cost[:_MOST_SITES] if costs_us[key] >= least_us}
        # A pin holds in every graph, also in one where its effect on other kernels cannot be seen or checked.
        in_depth -= {work_of(problem).key for problem in self._graphs.unreplayed().problems.values()}
        in_depth -= {key for key in in_depth if not self._graphs.unreplayed().counts.keys().isdisjoint(works_at[key])}
        in_depth -= self._graphs.sites_that_cannot_be_checked(in_depth, self._searching)

        kept = {}
        for key in by_cost:
            choices = family_of(program.sites[key].op).choices
            answers = [each for each in alternatives[key] if key in in_depth or not choices.changes_other_kernels(each)]
            if answers:
                kept[key] = answers
        return kept

    def _was_left_out(self, work: Work) -> bool:
        """Whether a captured kernel was not tuned: the user took out its row, or a limit on shapes or time did."""
        is_tunable = self._bench.is_tuned_here(self._stock, work)
        return work in self._captured and is_tunable and work not in self._timed

    def _cost_us(self, work: Work) -> float:
        """It never rests on an alternative's times, which a resumed run may not have."""
        program = self._settled.program
        if work in self._timed and (time_us := best_us(self._timed[work])):
            return program.counts[work] * time_us
        return cost_us(program.problems[work], program.counts[work], self._run.gpu) if work in program.problems else 0.0

    def _undo_earlier_pins(self) -> None:
        """Where an earlier run's choice did not win again, pin Inductor's own, or the program would be another."""
        for site in self._sites():
            choices = family_of(site.op).choices
            if site.key in self._earlier.keys() - self._cut_short and not choices.is_benchmarked(site):
                self._settled.answers.setdefault(site.key, choices.own(site))

    def _in_both_modes(self) -> list[Program]:
        programs = []
        for mode in (PLAIN, MAX_AUTOTUNE):
            (program,) = self._graphs.programs([self._settled.answers], mode, self._budget, check=False)
            if isinstance(program, str):
                self._notes.append(f"The program was not lowered in {mode} mode, where pins may miss: {program}.")
                continue
            programs.append(program)
            pinned_later = {op for op in self._run.estimators if OPS[op].pinned_as_captured}
            if benchmarked := sorted(program.benchmarked - pinned_later):
                self._notes.append(f"In {mode} mode Inductor still benchmarks {', '.join(benchmarked)}.")
        return programs or [self._settled.program]

    def _kernels_of(self, programs: list[Program]) -> dict[Work, ShapeResult]:
        """The results of every generated kernel of either mode. Those that the capture lacks are tuned now."""
        counts, workload = {}, {}
        for program in reversed(programs):  # plain compile's counts go over the others
            for work, count in program.counts.items():
                if work.kind == "kernel" and self._bench.is_tuned_here(program, work):
                    counts[work] = count
                    if work not in self._captured and work not in self._timed:
                        workload[work] = program.problems[work]
        results = dict(self._bench.results)
        if workload and not self._budget.over:
            shapes = self._tune({workload[work]: float(counts[work]) for work in sorted(workload)})
            results |= {work_of(shape.problem): shape for shape in shapes}
        if missed := len(workload.keys() - results.keys()):
            self._notes.append(f"Not tuned, and so not pinned: {counted(missed, 'kernel')} that the capture lacks.")
        kernels = {work: replace(results[work], count=count) for work, count in counts.items() if work in results}
        # A capture under max-autotune, or with passes of the user's own, has kernels that no lowering here gives.
        only_captured = {
            work: shape
            for work, shape in self._timed.items()
            if work.kind == "kernel" and work not in self._stock.counts and work not in kernels
        }
        if only_captured and not self._graphs.not_replayed:
            found = counted(len(only_captured), "captured kernel")
            self._notes.append(
                f"Lowering the graphs again did not give {found}. They are pinned as they were captured."
            )
        return kernels | only_captured

    def _pins(self, programs: list[Program], kernels: dict[Work, ShapeResult]) -> Iterator[tuple[str, Pin]]:
        whole = Program.joined([self._settled.program, *programs])
        won = {key for trial in self._settled.winners for key in trial.answers}
        for trial in self._settled.winners:
            times_us = trial.verdict.after_us / trial.calls, trial.verdict.before_us / trial.calls
            for site in trial.sites:
                if site.key in whole.sites:  # a later winner may have replaced its kernel
                    yield site.op, self._pin(site.name, site.key, trial.answers[site.key], *times_us)
        for key, site in whole.sites.items():
            choices = family_of(site.op).choices
            needs_own = key in self._settled.answers or choices.is_benchmarked(site)
            if needs_own and key not in won and site.op in self._run.estimators and choices.own(site).choices:
                times = [best_us(kernels[work]) for work in whole.work_at(key) if work in kernels]
                if time_us := max(filter(None, times), default=None):
                    yield site.op, self._pin(site.name, key, choices.own(site), time_us, None)
        dynamic = {work_of(problem) for problem in self._graphs.unreplayed(dynamic_only=True).problems.values()}
        for work, shape in self._timed.items():
            if work.key in won or not (standing := standing_of(shape)):
                continue
            choices = family_of(shape.problem.op).choices
            was_contested = work.key in self._settled.program.sites and work.key not in self._cut_short
            if was_contested and not choices.SETTLED_ALONE:
                answer: Answer | None = Answer()
            else:
                is_known = work.key in whole.sites or work in self._graphs.unreplayed().counts
                is_static = is_known and work not in dynamic and work.key not in whole.symbolic
                answer = choices.unseen(standing, is_static, self._run.gpu)
            if answer:
                time_us = standing.triton_us[answer.config] if answer.config else standing.library_us
                yield shape.problem.op, self._pin(str(shape.problem), work.key, answer, time_us, standing.library_us)

    def _pin(self, name: str, key: str, answer: Answer, time_us: float, plain_us: float | None) -> Pin:
        run = self._run
        origin = (run.gpu.name, run.timer.triton or "", run.source)
        return Pin(name, key, *origin, time_us, plain_us, answer.config, dict(answer.choices))

    def _row(self, trial: Trial) -> ChoiceRow:
        sites, verdict, calls = trial.sites, trial.verdict, trial.calls
        return ChoiceRow(
            op=sites[0].op,
            site="; ".join(site.key for site in sites),
            own="; ".join(str(family_of(site.op).choices.own(site)) for site in sites),
            tried="; ".join(map(str, trial.answers.values())),
            calls=calls,
            own_us=None if verdict.error else verdict.before_us / calls,
            tried_us=None if verdict.error else verdict.after_us / calls,
            kept=trial in self._settled.winners and sites[0].key in self._settled.program.sites,
            error=verdict.error,
        )

    def _graph_notes(self) -> Iterator[str]:
        graphs = self._graphs
        if reasons := list(graphs.not_replayed.values()):
            yield (
                f"{len(reasons):,} of the {graphs.count:,} graphs could not be lowered again ({reasons[0]}). They keep "
                "Inductor's choices, and a GEMM of theirs is pinned only where its times without an epilogue settle it."
            )
        if reasons := list(graphs.not_checked.values()):
            yield (
                f"{len(reasons):,} of the {graphs.count:,} graphs could not be run to check an alternative's numbers "
                f"({reasons[0]}). They keep Inductor's choices, and fuse nothing into a GEMM."
            )
        if self._cut_short:
            yield f"Not every alternative was timed at {counted(len(self._cut_short), 'site')}: {OUT_OF_TIME}."


def _earlier_pins(run: Run) -> dict[str, Pin]:
    """The tuner's own pins that hold on this machine, by key. A variant's go over the others."""
    files = [file for file in run.tree if is_tuners_own(file) and file.arch == run.gpu.arch]
    in_force = [file for variant in (None, run.settings.variant) for file in files if file.variant == variant]
    machine = (run.gpu.name, run.timer.triton)
    return {pin.key: pin for file in in_force for pin in file.pins if (pin.gpu, pin.triton) == machine}


def _stage_of(site: Site) -> int:
    return family_of(site.op).choices.stage(site) or 0
