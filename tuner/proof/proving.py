"""Take a program's graphs through the three ways, the costliest first, for as long as the budget lasts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from autotune_configs.errors import TunerError
from tuner.captures.store import Capture
from tuner.proof.graphs import ProgramGraph, costliest_first
from tuner.proof.sides import OutOfTime, Side, open_sides
from tuner.proof.totals import figures_of, slowdown, unsteady_numbers, wrong_numbers
from tuner.proof.trial import Trial, TrialFailed, try_graph
from tuner.proof_results import PLAIN_COMPILE, PROOF_FILE, WAYS, WITH_TABLE, LeftOut, Proof, Way
from tuner.run.budget import Budget
from tuner.run.context import Run
from tuner.run.own_files import write_own_files
from tuner.run.progress import progress
from tuner.workers.answers import Installation

_OUT_OF_TIME = "the time budget ended"


@dataclass
class _Findings:
    trials: dict[str, Trial] = field(default_factory=dict)  # by the graph's key
    reasons: dict[str, str] = field(default_factory=dict)  # why a graph has no trial
    faults: list[str] = field(default_factory=list)  # failures that the table alone has


def prove(run: Run, captures: Sequence[Capture], table: Path, budget: Budget) -> Proof:
    """Time the program three ways, and keep the figures in the run's directory.

    `table` is run as code, so it must be the one that this run has just generated.
    """
    if run.device_spec is None:
        return Proof(notes=["The program was not compiled and timed three ways: that needs a GPU on this machine."])
    graphs = costliest_first(captures)
    found = _Findings(reasons={graph.key: graph.why_not_replayable for graph in graphs if graph.why_not_replayable})
    replayable = [graph for graph in graphs if not graph.why_not_replayable]
    stopped_by = _OUT_OF_TIME
    if replayable:
        with open_sides(run.device_spec, Installation(str(table.resolve()), run.settings.variant), budget) as sides:
            try:
                _try_each(replayable, sides, found)
            except OutOfTime:
                pass
            except TunerError as error:
                stopped_by = str(error)
    untried = [graph for graph in graphs if graph.key not in found.trials]
    left_out = [LeftOut(one.key, one.pass_, one.count, found.reasons.get(one.key, stopped_by)) for one in untried]
    proof = _summed_up(list(found.trials.values()), left_out, found.faults)
    write_own_files(run.folder, {Path(PROOF_FILE): msgspec.json.format(msgspec.json.encode(proof)) + b"\n"})
    return proof


def _try_each(graphs: Sequence[ProgramGraph], sides: Mapping[Way, Side], found: _Findings) -> None:
    with progress("compiling the program three ways", len(graphs)) as advance:
        warming_up = {side: side.get_ready() for side in sides.values()}
        for side, ready in warming_up.items():
            side.answer(ready)
        for turn, graph in enumerate(graphs):
            try:
                found.trials[graph.key] = try_graph(graph, sides, turn)
            except TrialFailed as failure:
                found.reasons[graph.key] = str(failure)
                if failure.is_the_tables_fault:
                    found.faults.append(f"The {graph.pass_} graph {graph.key} runs in plain compile, but {failure}")
            advance(1)


def _summed_up(trials: Sequence[Trial], left_out: list[LeftOut], faults: list[str]) -> Proof:
    if not trials:
        return Proof(left_out=left_out, objections=faults)
    ways = {way: figures_of([trial.sides[way] for trial in trials]) for way in WAYS}
    hits: dict[tuple[str, str], str] = {}
    misses: dict[tuple[str, str], str] = {}
    for trial in trials:
        hits |= trial.sides[WITH_TABLE].compiled.pin_hits
        misses |= trial.sides[WITH_TABLE].compiled.pin_misses
    objections = [*map(wrong_numbers, trials), *faults, slowdown(ways[PLAIN_COMPILE], ways[WITH_TABLE])]
    return Proof(
        ways=ways,
        graphs=len(trials),
        calls=sum(trial.graph.count for trial in trials),
        left_out=left_out,
        pin_hits=len(hits),
        pin_misses=list(misses.values()),
        objections=list(filter(None, objections)),
        notes=list(filter(None, map(unsteady_numbers, trials))),
    )
