"""Subsets of a workload: one op, or a few shapes that stand for thousands."""

import numpy as np

from autotune_configs.errors import InputError
from autotune_configs.problems import Problem, Workload
from autotune_configs.traits import Choice, Size
from roofline.config_array import Floats
from roofline.gpus import Gpu
from tuner.families import OPS
from tuner.families.registry import ops_selected_by

_LAUNCH_US = 2.0
_OTHER_KIND_DISTANCE = 64.0  # another op, dtype or the like is as far away as a size that differs 256-fold


def only_op(workload: Workload, op_name: str) -> Workload:
    """Keep the problems of one op, and of those that go with it. A workload that has none is refused."""
    ops = ops_selected_by(op_name)
    kept = {problem: count for problem, count in workload.items() if problem.op in ops}
    if not kept:
        present = sorted({problem.op for problem in workload})
        raise InputError(f"the workload has no {ops[0]}, only {', '.join(present)}")
    return kept


def cost_us(problem: Problem, count: float, gpu: Gpu) -> float:
    """A rough time for all the calls of a problem, whatever the config."""
    return count * (OPS[problem.op].model.floor_us(problem, gpu) + _LAUNCH_US)


def representative(workload: Workload, gpu: Gpu, limit: int) -> tuple[Workload, float]:
    """Choose at most `limit` shapes, and give the share of the workload's estimated time that they take.

    Half are the costliest. Each of the rest is the one whose cost, times its distance from those already chosen,
    is greatest, so that some of a cluster of cheap shapes are chosen too.
    """
    if len(workload) <= limit:
        return dict(workload), 1.0
    problems = sorted(workload, key=lambda problem: (problem.op, problem))
    cost = np.array([cost_us(problem, workload[problem], gpu) for problem in problems])
    sizes = _log_sizes(problems)
    kinds = np.unique([_kind(problem) for problem in problems], return_inverse=True)[1]
    distance = np.full(len(problems), np.inf)  # squared, to the nearest chosen shape
    chosen = np.zeros(len(problems), bool)
    for turn in range(limit):
        merit = cost if 2 * turn < limit else cost * distance
        pick = np.argmax(np.where(chosen, -1, merit))
        chosen[pick] = True
        to_pick = np.square(sizes - sizes[pick]).sum(axis=1)
        to_pick[kinds != kinds[pick]] += _OTHER_KIND_DISTANCE
        distance = np.minimum(distance, to_pick)
    subset = {problems[index]: workload[problems[index]] for index in np.flatnonzero(chosen)}
    return subset, float(cost[chosen].sum() / cost.sum())


def _log_sizes(problems: list[Problem]) -> Floats:
    """The sizes' logarithms: a row for each problem, and a column for each size that any of them has."""
    names: list[str] = []
    for op in sorted({problem.op for problem in problems}):
        for trait in OPS[op].schema.traits:
            if isinstance(trait, Size) and trait.name not in names:
                names.append(trait.name)
    rows = []
    for problem in problems:
        rows.append([getattr(problem, name, 1) for name in names])
    return np.log2(rows)


def _kind(problem: Problem) -> str:
    """What tells problems apart besides their sizes: the op, the dtype and each trait that is a choice."""
    traits = problem.traits()
    choices = [traits[trait.name] for trait in OPS[problem.op].schema.traits if isinstance(trait, Choice)]
    return " ".join([problem.op, problem.dtype, *choices])
