"""How much of a run's time each of a program's kernels gets. Time goes to those that cost the most."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from autotune_configs.problems import Problem, Workload
from roofline.gpus import Gpu
from tuner.workloads.subset import cost_us

_FULL_SHARE = 0.02  # of the program's estimated time, from which a kernel gets every trial
_MINOR_SHARE = 0.002  # below it, even a kernel made twice as fast gains the program under 0.1%


@dataclass(frozen=True)
class Effort:
    trials: int
    is_minor: bool = False  # it gets a short final round, without coordinate descent


@dataclass(frozen=True)
class Efforts:
    """Shares out the trials by each kernel's part in a program that takes about `total_us`."""

    gpu: Gpu
    total_us: float
    most_searched: int  # of one op; the cheaper ones are minor

    @classmethod
    def of(cls, workloads: Mapping[str, Workload], gpu: Gpu, most_searched: int) -> "Efforts":
        costs_us = [cost_us(*calls, gpu) for workload in workloads.values() for calls in workload.items()]
        return cls(gpu, sum(costs_us), most_searched)

    def for_each(self, workload: Workload, trials: int) -> dict[Problem, Effort]:
        """The costliest first."""
        shares = {problem: cost_us(problem, count, self.gpu) / self.total_us for problem, count in workload.items()}
        efforts = {}
        for rank, problem in enumerate(sorted(shares, key=shares.__getitem__, reverse=True)):
            if shares[problem] < _MINOR_SHARE or rank >= self.most_searched:
                efforts[problem] = Effort(1, is_minor=True)
            else:
                efforts[problem] = Effort(math.ceil(trials * math.sqrt(min(shares[problem] / _FULL_SHARE, 1))))
        return efforts
