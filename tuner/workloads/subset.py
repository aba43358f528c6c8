"""Parts of a workload: one op, or a few shapes that stand for thousands."""

import numpy as np

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem, Workload
from autotune_configs.traits import Choice, Size
from roofline.config_array import Floats
from roofline.gpus import Gpu
from tuner.families import OPS, find_op

_LAUNCH_US = 2.0
_OTHER_KIND = 64.0  # as far as a size that differs 256-fold


def only_op(workload: Workload, op_name: str) -> Workload:
    op = find_op(op_name).name
    if part := {problem: count for problem, count in workload.items() if problem.op == op}:
        return part
    raise InputError(f"the workload has no {op}, only {', '.join(sorted({problem.op for problem in workload}))}")


def cost_us(problem: Problem, count: float, gpu: Gpu) -> float:
    """Roughly what all its calls take, without ranking any config."""
    return count * (OPS[problem.op].model.floor_us(problem, gpu) + _LAUNCH_US)


def representative(workload: Workload, gpu: Gpu, limit: int) -> tuple[Workload, float]:
    """At most `limit` shapes, and the share of the workload's estimated time that they themselves take.

    Half are the costliest. Each of the rest is the one whose cost, times its distance from those already chosen,
    is greatest, so that a group of many cheap shapes gets a voice too.
    """
    if len(workload) <= limit:
        return dict(workload), 1.0
    problems = sorted(workload, key=lambda problem: (problem.op, problem))
    cost = np.array([cost_us(problem, workload[problem], gpu) for problem in problems])
    sizes = _log_sizes(problems)
    kinds = np.unique([_kind(problem) for problem in problems], return_inverse=True)[1]
    distance = np.full(len(problems), np.inf)
    chosen = np.zeros(len(problems), bool)
    for turn in range(limit):
        merit = cost if 2 * turn < limit else cost * distance
        pick = np.argmax(np.where(chosen, -1, merit))
        chosen[pick] = True
        apart = np.square(sizes - sizes[pick]).sum(axis=1) + _OTHER_KIND * (kinds != kinds[pick])
        distance = np.minimum(distance, apart)
    subset = {problems[index]: workload[problems[index]] for index in np.flatnonzero(chosen)}
    return subset, float(cost[chosen].sum() / cost.sum())


def _log_sizes(problems: list[Problem]) -> Floats:
    """A row for each problem, and a column for each size that any of them has."""
    traits = [trait for op in sorted({problem.op for problem in problems}) for trait in OPS[op].schema.traits]
    names = dict.fromkeys(trait.name for trait in traits if isinstance(trait, Size))
    return np.log2([[getattr(problem, name, 1) for name in names] for problem in problems])


def _kind(problem: Problem) -> str:
    traits = problem.traits()
    choices = [traits[trait.name] for trait in OPS[problem.op].schema.traits if isinstance(trait, Choice)]
    return " ".join([problem.op, problem.dtype, *choices])
