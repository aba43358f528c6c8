"""A capture's graphs, lowered by the workers under one set of answers after another."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from autotune_configs.errors import TunerError
from autotune_configs.offers import PLAIN, Mode
from tuner.captures.model import CapturedGraph
from tuner.captures.store import Capture, add_kernel
from tuner.choices.program import Answers, Program, Work, work_of
from tuner.choices.times import TimesLog
from tuner.run.budget import Budget
from tuner.run.context import Run
from tuner.workers.answers import Inventory
from tuner.workers.lowerings import Lowering
from tuner.workers.process import Task, TaskFailed, WorkerLost

OUT_OF_TIME = "the time budget ended"

_LOWER = "tuner.workers.tasks.relowering:lower_again"
_AS_CAPTURED = "tuner.workers.tasks.relowering:as_captured"
_COMPILE = "tuner.workers.tasks.alternatives:compile_as_written"
_CHECK = "tuner.workers.tasks.alternatives:why_numbers_differ"
_LOWERING_TIMEOUT_S = 1800.0  # of a whole model's backward pass


@dataclass(frozen=True)
class _Done:
    answers: Answers
    lowering: Lowering

    def holds_for(self, answers: Answers) -> bool:
        """Whether every question that the graph asked would get the same answer."""
        return all(self.answers.get(each.site.key) == answers.get(each.site.key) for each in self.lowering.asked)


class Graphs:
    """Making one lowers every graph as plain compile would, which finds the sites."""

    def __init__(self, run: Run, captures: Sequence[Capture], log: TimesLog, budget: Budget) -> None:
        assert run.compilers and run.devices
        self._compilers, self._devices, self._scratch, self._log = run.compilers.pool, run.devices, run.scratch, log
        self._graphs = _that_ran(captures)
        self._stored = {key for capture in captures for key in capture.kernel_keys}
        self._compiled: set[str] = set()
        self._checks: dict[str, Future[str]] = {}
        self._done: dict[tuple[str, Mode], list[_Done]] = defaultdict(list)
        self.not_replayed = {key: _why_not_replayable(graph) for key, graph in self._graphs.items() if not graph.graph}
        self.not_checked: dict[str, str] = {}

        replayable = [key for key in self._graphs if key not in self.not_replayed]
        (lowered,) = self._lowered(replayable, [{}], PLAIN, budget)
        self.not_replayed |= {key: found for key, found in lowered.items() if isinstance(found, str)}
        self._stock = {key: found for key, found in lowered.items() if isinstance(found, Lowering)}
        listing = {key: self._compilers.submit(Task(_AS_CAPTURED, (key,))) for key in self.not_replayed}
        listed = {key: outcome(future, budget) for key, future in listing.items()}
        self._as_captured = {
            key: self._program_of(key, found) for key, found in listed.items() if isinstance(found, Inventory)
        }

    @property
    def count(self) -> int:
        return len(self._graphs)

    def stock(self) -> Program:
        return self._joined(self._stock)

    def unreplayed(self, dynamic_only: bool = False) -> Program:
        """The graphs that are known only as they were captured."""
        kept = [key for key in self._as_captured if not dynamic_only or _is_dynamic(self._graphs[key])]
        return Program.joined(self._as_captured[key] for key in kept)

    def sites_that_cannot_be_checked(self, keys: set[str], budget: Budget) -> set[str]:
        """Those of the sites that are in a graph which does not run here, or not twice with the same result."""
        asking = {key: lowering for key, lowering in self._stock.items() if keys & _site_keys(lowering)}
        checks = {key: self._check(key, lowering, budget) for key, lowering in asking.items()}
        self.not_checked |= {key: why for key, check in checks.items() if (why := self._failure(check, budget))}
        return {site for key in self.not_checked for site in _site_keys(self._stock[key]) & keys}

    def programs(self, rounds: Sequence[Answers], mode: Mode, budget: Budget, check: bool) -> list[Program | str]:
        """The whole program under each set of answers; or why there is none."""
        programs: list[Program | str] = []
        for lowered in self._lowered(list(self._stock), rounds, mode, budget):
            sound = {key: found for key, found in lowered.items() if isinstance(found, Lowering)}
            failures = [found for found in lowered.values() if isinstance(found, str)]
            if check and not failures:
                changed = [key for key in sound if sound[key] is not self._stock[key] and key not in self.not_checked]
                checks = [self._check(key, sound[key], budget) for key in changed]
                failures = [why for each in checks if (why := self._failure(each, budget))]
            programs.append(failures[0] if failures else self._joined(sound))
        return programs

    def compile_ahead(self, keys: Sequence[str], budget: Budget) -> None:
        """Compile kernels as their sources configure them, on the CPUs."""
        new = [key for key in dict.fromkeys(keys) if key not in self._compiled]
        self._compiled.update(new)
        for future in [self._compilers.submit(Task(_COMPILE, (key,))) for key in new]:
            outcome(future, budget)

    def _lowered(
        self, keys: list[str], rounds: Sequence[Answers], mode: Mode, budget: Budget
    ) -> list[dict[str, Lowering | str]]:
        """A graph is not lowered again for answers that make no difference to it."""
        results: list[dict[str, Lowering | str]] = [{} for _ in rounds]
        pending = []
        for answers, result in zip(rounds, results, strict=True):
            for key in keys:
                earlier = [done.lowering for done in self._done[key, mode] if done.holds_for(answers)]
                result[key] = earlier[0] if earlier else OUT_OF_TIME
                if not earlier and not budget.over:
                    task = Task(_LOWER, (key, answers, mode), _LOWERING_TIMEOUT_S)
                    pending.append((key, answers, result, self._compilers.submit(task)))
        for key, answers, result, future in pending:
            found = result[key] = outcome(future, budget)
            if isinstance(found, Lowering):
                self._done[key, mode].append(_Done(answers, found))
                self._store_kernels(found)
        return results

    def _store_kernels(self, lowering: Lowering) -> None:
        for kernel in lowering.inventory.kernels:
            if kernel.key not in self._stored:
                self._stored.add(kernel.key)
                add_kernel(self._scratch, kernel)

    def _check(self, key: str, lowering: Lowering, budget: Budget) -> str | None:
        """Start comparing a lowering with the unchanged one. Return the check's name, or None if it passed before."""
        rows = sorted((row.key or row.name, row.count) for row in lowering.inventory.rows)
        name = hashlib.sha256(repr((key, rows)).encode()).hexdigest()[:16]
        if name in self._log.checked:
            return None
        if name not in self._checks:
            self.compile_ahead([kernel.key for kernel in lowering.inventory.kernels], budget)
            stock = self._stock[key]
            task = Task(_CHECK, (key, stock.code, lowering.code, stock.updated_inputs))
            self._checks[name] = self._devices.submit(task)
        return name

    def _failure(self, check: str | None, budget: Budget) -> str:
        if check is None or check in self._log.checked:
            return ""
        why: str = outcome(self._checks[check], budget)
        if not why:
            self._log.add_check(check)
        return why

    def _joined(self, lowerings: dict[str, Lowering]) -> Program:
        replayed = [self._replayed_program(key, lowering) for key, lowering in lowerings.items()]
        return Program.joined([*replayed, *self._as_captured.values()])

    def _program_of(self, key: str, inventory: Inventory) -> Program:
        program = Program()
        for row in inventory.rows:
            problem = row.problem
            work = Work("kernel", row.key) if row.key else work_of(problem) if problem else Work("other", row.name)
            program.counts[work] += row.count
            if problem:
                program.problems[work] = problem
        return program

    def _replayed_program(self, key: str, lowering: Lowering) -> Program:
        program = self._program_of(key, lowering.inventory)
        program.benchmarked.update(lowering.benchmarked)
        for kernel, nodes in lowering.nodes.items():
            program.places[Work("kernel", kernel)].update(f"{key} {node}" for node in nodes)
        calls = sum(call.count for call in self._graphs[key].calls)
        for asked in lowering.asked:
            site, places = asked.site, {f"{key} {node}" for node in asked.nodes}
            program.sites[site.key], program.site_places[site.key] = site, places
            program.site_counts[site.key] = asked.occurrences * calls
            program.places[Work("library", site.key)] |= places
            if asked.symbolic:
                program.symbolic.add(site.key)
        return program


def outcome(future: Future[Any], budget: Budget) -> Any:
    """A task's answer, or the reason that it has none."""
    try:
        answer = budget.result(future)
    except WorkerLost:
        raise
    except (TaskFailed, TunerError) as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return OUT_OF_TIME if answer is None and not future.done() else answer


def _that_ran(captures: Sequence[Capture]) -> dict[str, CapturedGraph]:
    graphs: dict[str, CapturedGraph] = {}
    for capture in captures:
        for graph in capture.graphs():
            if graph.calls:
                graphs.setdefault(graph.key, graph)
    return graphs


def _why_not_replayable(graph: CapturedGraph) -> str:
    return graph.why_not_replayable or "the capture holds only its output code"


def _is_dynamic(graph: CapturedGraph) -> bool:
    """A symbolic size is one of a graph's inputs."""
    return any(type(value) is int for value in graph.calls[0].inputs)


def _site_keys(lowering: Lowering) -> set[str]:
    return {asked.site.key for asked in lowering.asked}
