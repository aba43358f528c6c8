"""One graph, compiled, checked and timed on all three sides."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field

from autotune_configs.errors import TunerError
from tuner.inductor.failures import passing_cause
from tuner.proof.graphs import ProgramGraph, sizes_to_time
from tuner.proof.sides import Side
from tuner.proof_results import PLAIN_COMPILE, WAYS, WITH_TABLE, Way
from tuner.workers.answers import CompiledGraph

# Every order once, so that a GPU which warms up or throttles favours no side.
_ROUNDS = list(itertools.permutations(WAYS))


class TrialFailed(Exception):
    def __init__(self, reason: str, is_the_tables_fault: bool = False) -> None:
        super().__init__(reason)
        self.is_the_tables_fault = is_the_tables_fault


@dataclass
class SideResult:
    compiled: CompiledGraph
    sketches: list[list[float]]
    rounds_us: list[float] = field(default_factory=list)  # of all the graph's calls
    triton_us: tuple[float, float] | None = None  # in generated kernels, and in templates


@dataclass(frozen=True)
class Trial:
    graph: ProgramGraph
    sides: dict[Way, SideResult]


def try_graph(graph: ProgramGraph, sides: Mapping[Way, Side], turn: int) -> Trial:
    """One side works at a time, as they share a GPU and the cores. Another goes first on each `turn`."""
    first = turn % len(WAYS)
    results = _compile(graph, {way: sides[way] for way in WAYS[first:] + WAYS[:first]})
    if results[PLAIN_COMPILE].compiled.compile_s is None:
        return Trial(graph, results)
    calls = sizes_to_time(graph.calls)
    for way in itertools.chain(*_ROUNDS):
        try:
            results[way].rounds_us.append(sides[way].ask("time_round", calls))
        except TunerError as error:
            raise _failure(way, error) from None
    for way, side in sides.items():
        try:
            results[way].triton_us = side.ask("profile_triton", calls)
        except TunerError:  # the other figures stand without it
            break
    return Trial(graph, results)


def _compile(graph: ProgramGraph, sides: Mapping[Way, Side]) -> dict[Way, SideResult]:
    results, failures = {}, {}
    for way, side in sides.items():
        try:
            side.answer(side.get_ready())
            compiled = side.ask("compile_graph", graph.key, way)
            results[way] = SideResult(compiled, side.ask("sketch_results", graph.calls[0]))
        except TunerError as error:
            if way == PLAIN_COMPILE:
                raise TrialFailed(str(error)) from None
            failures[way] = error  # plain compile may fail too, which would clear this side
    for way in reversed(WAYS):
        if way in failures:
            raise _failure(way, failures[way])
    return results


def _failure(way: Way, error: TunerError) -> TrialFailed:
    is_the_tables_fault = way == WITH_TABLE and not passing_cause(str(error))
    return TrialFailed(f"it failed ({way}): {error}", is_the_tables_fault)
