"""`--time-budget`: which op and shape get the time, and when each step must end."""

import time
from collections.abc import Mapping
from concurrent import futures
from dataclasses import dataclass
from typing import TypeVar

from autotune_configs.problems import Problem, Workload
from roofline.gpus import Gpu
from tuner.workloads.subset import cost_us

T = TypeVar("T")

_SEARCH_SHARE = 0.35  # the final round needs the rest
_LONGEST_SEARCH = 0.6  # of all the time left, when trials are slow to answer
_FINALS_SHARE, _LONGEST_FINALS = 0.85, 0.92  # the fresh round, of two or three configs a shape, needs the rest
_LEAST_PROOF_SHARE, _MOST_PROOF_SHARE, _SHORT_PROOF_S = 0.3, 0.6, 180.0
_OUTPUT_SHARE, _MOST_OUTPUT_S = 0.25, 15.0


@dataclass(frozen=True)
class Budget:
    """Two deadlines.

    After `due` a step asks for nothing more, and after `end` it waits for nothing more. None is never.
    """

    due: float | None = None
    end: float | None = None

    @classmethod
    def of(cls, seconds: float | None) -> "Budget":
        """The budget of a whole run, less the time that selection and the reports will take."""
        if seconds is None:
            return cls()
        end = time.monotonic() + seconds - min(_OUTPUT_SHARE * seconds, _MOST_OUTPUT_S)
        return cls(end, end)

    @property
    def limited(self) -> bool:
        return self.end is not None

    @property
    def spent(self) -> bool:
        return self.due is not None and time.monotonic() >= self.due

    @property
    def over(self) -> bool:
        return self.end is not None and time.monotonic() >= self.end

    def for_op(self, op: str, workloads: Mapping[str, Workload], gpu: Gpu) -> "Budget":
        """An op's share of the time left.

        Half is divided evenly among this op and those after it, and half by their cost.
        """
        if not self.limited:
            return self
        left = list(workloads)[list(workloads).index(op) :]
        costs = {name: sum(_costs_us(workloads[name], gpu).values()) for name in left}
        return self._share((1 / len(left) + costs[op] / sum(costs.values())) / 2, 1)

    def part(self, share: float) -> "Budget":
        """A share of the time left."""
        return self._share(share, share)

    def before_proof(self) -> "Budget":
        """The time for tuning a program. Its proof takes minutes at the least, and so more of a short run."""
        if self.end is None:
            return self
        left_s = max(self.end - time.monotonic(), 1.0)
        return self.part(1 - min(max(_LEAST_PROOF_SHARE, _SHORT_PROOF_S / left_s), _MOST_PROOF_SHARE))

    def for_search(self) -> "Budget":
        return self._share(_SEARCH_SHARE, _LONGEST_SEARCH)

    def before_fresh(self) -> "Budget":
        return self._share(_FINALS_SHARE, _LONGEST_FINALS)

    def order(self, workload: Workload, gpu: Gpu) -> list[Problem]:
        """The order in which to tune the shapes. When time may run out, the costliest shapes go first."""
        return sorted(workload, key=_costs_us(workload, gpu).__getitem__, reverse=True) if self.limited else [*workload]

    def result(self, future: futures.Future[T]) -> T | None:
        try:
            return future.result(None if self.end is None else max(self.end - time.monotonic(), 0))
        except futures.TimeoutError:
            return None

    def _share(self, of_due: float, of_end: float) -> "Budget":
        if self.due is None or self.end is None:
            return self
        now = time.monotonic()
        return Budget(now + of_due * (self.due - now), now + of_end * (self.end - now))


def _costs_us(workload: Workload, gpu: Gpu) -> Workload:
    return {problem: cost_us(problem, count, gpu) for problem, count in workload.items()}
