"""Flatten sets, which each serve their own shapes, into the one list for all shapes that Inductor's source can hold.

A set does not record which shapes its configs won. So where the list is too short for them all, the model ranks the
configs on sample shapes, and those that win most often stay.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigFile, ConfigSet
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families import OPS, clamped
from tuner.legality import gpus_served
from tuner.review.samples import sample_shapes, shipped_estimator

_SAMPLES_OF_A_SET = 12
_SAMPLES_OF_AN_OP = 96


@dataclass(frozen=True)
class SetInFile:
    file: ConfigFile
    config_set: ConfigSet

    def with_configs(self, configs: Iterable[Config]) -> "SetInFile":
        return SetInFile(self.file, replace(self.config_set, configs=tuple(configs)))


def flatten(sets: Sequence[SetInFile], length: int, incumbents: Sequence[Config] = ()) -> list[Config]:
    """Choose at most `length` configs, sorted.

    `incumbents` are the configs that the list has today. They compete for the shapes that no measured set covers.
    """
    set_counts: Counter[Config] = Counter()  # how many sets hold each config
    for item in sets:
        set_counts.update(set(item.config_set.configs))
    for_unmeasured = [*set_counts, *incumbents] if incumbents else []
    contenders = {}
    pool = set(set_counts)
    for gpu, problem in _samples(sets, beyond_the_sets=bool(incumbents)):
        contenders[gpu, problem] = _contenders(sets, gpu, problem, for_unmeasured)
        pool.update(contenders[gpu, problem])
    if len(pool) <= length:
        return sorted(pool)

    rankings = [_fastest_first(configs, problem, gpu) for (gpu, problem), configs in contenders.items()]
    # A dropped incumbent is gone on the next run, and its wins then go to others. Repeat until that changes nothing.
    while True:
        wins = _count_wins(rankings, pool)
        best_first = sorted(pool, key=lambda config: (-wins[config], -set_counts[config], config))
        kept = best_first[:length]
        next_pool = {*set_counts, *kept}
        if next_pool == pool:
            return sorted(kept)
        pool = next_pool


def _samples(sets: Sequence[SetInFile], beyond_the_sets: bool) -> list[tuple[Gpu, Problem]]:
    """Draw shapes that each set covers and, if asked, shapes from the whole range of each op."""
    samples = []
    set_of_op = {}
    for item in sets:
        for gpu in gpus_served(item.file, item.config_set)[:1]:
            set_of_op[gpu, item.file.op] = item.config_set
            shapes = sample_shapes(OPS[item.file.op], item.config_set, gpu, _SAMPLES_OF_A_SET)
            samples += [(gpu, shape) for shape in shapes]
    if beyond_the_sets:
        for (gpu, op), config_set in set_of_op.items():
            unrestricted = replace(config_set, when={}, within=[], unless=[])
            shapes = sample_shapes(OPS[op], unrestricted, gpu, _SAMPLES_OF_AN_OP)
            samples += [(gpu, shape) for shape in shapes]
    return list(dict.fromkeys(samples))


def _contenders(sets: Sequence[SetInFile], gpu: Gpu, problem: Problem, for_unmeasured: list[Config]) -> list[Config]:
    """The configs of the sets that cover a shape, and `for_unmeasured` too if none of those sets was measured."""
    contenders: set[Config] = set()
    is_measured = False
    for item in sets:
        if item.file.op == problem.op and item.file.serves(gpu.arch) and item.config_set.covers(problem):
            contenders.update(item.config_set.configs)
            is_measured |= item.config_set.evidence == "measured"
    if not is_measured:
        contenders.update(for_unmeasured)
    return sorted(contenders)


def _fastest_first(configs: list[Config], problem: Problem, gpu: Gpu) -> list[Config]:
    """Rank configs by their predicted time, without those that cannot run."""
    fitted = ConfigArray.of(OPS[problem.op].config_type, (clamped(config, problem, gpu.arch) for config in configs))
    times_us = shipped_estimator(gpu, problem.op).times_us(fitted, problem)
    order = np.argsort(times_us.round(6), kind="stable")
    return [configs[index] for index in order if np.isfinite(times_us[index])]


def _count_wins(rankings: list[list[Config]], pool: Collection[Config]) -> Counter[Config]:
    """Count the shapes on which each config is the fastest of the pool."""
    wins: Counter[Config] = Counter()
    for ranking in rankings:
        for config in ranking:
            if config in pool:
                wins[config] += 1
                break
    return wins
