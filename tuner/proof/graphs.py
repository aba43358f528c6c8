"""Which of a program's graphs the proof takes, in what order, and at which sizes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tuner.captures.model import GraphCall, Pass, TensorSpec
from tuner.captures.store import Capture

_MOST_SIZES = 6


@dataclass(frozen=True)
class ProgramGraph:
    key: str
    pass_: Pass
    calls: tuple[GraphCall, ...]
    why_not_replayable: str

    @property
    def count(self) -> int:
        return sum(call.count for call in self.calls)


def costliest_first(captures: Sequence[Capture]) -> list[ProgramGraph]:
    """The graphs that ran, by the size of all their calls' inputs. One that several captures hold is listed once."""
    graphs: dict[str, ProgramGraph] = {}
    for capture in captures:
        for graph in capture.graphs():
            earlier = graphs[graph.key].calls if graph.key in graphs else ()
            reason = "" if graph.graph else graph.why_not_replayable or "the capture does not hold it"
            graphs[graph.key] = ProgramGraph(graph.key, graph.pass_, earlier + graph.calls, reason)
    ran = [graph for graph in graphs.values() if graph.count]
    return sorted(ran, key=lambda graph: -sum(call.count * _elements(call) for call in graph.calls))


def sizes_to_time(calls: Sequence[GraphCall]) -> list[GraphCall]:
    """At most a few sizes, which share the whole count.

    Beyond that the calls are sorted by size and cut into equal shares, and the middle call of each stands for it.
    """
    if len(calls) <= _MOST_SIZES:
        return list(calls)
    total, passed = sum(call.count for call in calls), 0
    shares: dict[int, list[GraphCall]] = {}
    for call in sorted(calls, key=_elements):
        shares.setdefault(int((passed + call.count / 2) * _MOST_SIZES / total), []).append(call)
        passed += call.count
    return [GraphCall(_middle(share).inputs, sum(call.count for call in share)) for share in shares.values()]


def _middle(calls: Sequence[GraphCall]) -> GraphCall:
    left = sum(call.count for call in calls) / 2
    for call in calls:
        left -= call.count
        if left <= 0:
            break
    return call


def _elements(call: GraphCall) -> int:
    return sum(math.prod(spec.size) for spec in call.inputs if isinstance(spec, TensorSpec))
