"""`--time-budget`: which op and shape get the time, and when each step must end."""

import time
from collections.abc import Mapping

from autotune_configs.problems import Problem, Workload
from roofline.gpus import Gpu
from tuner.ops import OPS

_SEARCH_SHARE = 0.4  # finalists and the stock list need the rest
_OUTPUT_SHARE, _MOST_OUTPUT_S = 0.25, 8.0
_LAUNCH_US = 2.0


class Budget:
    """Without `seconds` nothing ever ends early."""

    def __init__(self, seconds: float | None, for_output: bool = True) -> None:
        self.limited = seconds is not None
        self.end: float | None = None
        if seconds is not None:
            self.end = time.monotonic() + seconds - for_output * min(_OUTPUT_SHARE * seconds, _MOST_OUTPUT_S)

    def share(self, op: str, parts: Mapping[str, Workload], gpu: Gpu) -> "Budget":
        """Of the time left, among this op and those after it: half evenly, and half by their cost."""
        if self.end is None:
            return self
        left = list(parts)[list(parts).index(op) :]
        costs = {name: sum(_costs_us(parts[name], gpu).values()) for name in left}
        fraction = (1 / len(left) + costs[op] / sum(costs.values())) / 2
        return Budget(fraction * (self.end - time.monotonic()), for_output=False)

    def order(self, workload: Workload, gpu: Gpu) -> list[Problem]:
        """When time may run out, the costliest shapes go first."""
        return sorted(workload, key=_costs_us(workload, gpu).__getitem__, reverse=True) if self.limited else [*workload]

    def search_deadline(self) -> float | None:
        return None if self.end is None else self.end - (1 - _SEARCH_SHARE) * (self.end - time.monotonic())


def _costs_us(workload: Workload, gpu: Gpu) -> Workload:
    return {p: count * (OPS[p.op].model.floor_us(p, gpu) + _LAUNCH_US) for p, count in workload.items()}
