"""Shape classes flattened into the one list that Inductor's source can hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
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

_SHAPES_OF_A_CLASS = 12
_SHAPES_OF_AN_OP = 96


@dataclass(frozen=True)
class Member:
    """A set, with its configs as the list would spell them."""

    file: ConfigFile
    entry: ConfigSet


def flatten(members: Sequence[Member], length: int, standing: Sequence[Config] = ()) -> list[Config]:
    """At most `length` configs. Those `standing` in the list compete for the shapes that no measured set covers."""
    union = Counter(config for member in members for config in dict.fromkeys(member.entry.configs))
    shapes = dict.fromkeys(_shapes(members, everywhere=bool(standing)))
    contests = [
        (gpu, problem, _contenders(members, gpu, problem, [*union, *standing] if standing else []))
        for gpu, problem in shapes
    ]
    pool = {*union, *(config for _, _, contenders in contests for config in contenders)}
    if len(pool) <= length:
        return sorted(pool)
    rankings = [_fastest_first(contenders, problem, gpu) for gpu, problem, contenders in contests]
    while True:  # until the result would survive being flattened again
        wins = Counter(next((config for config in ranking if config in pool), None) for ranking in rankings)
        kept = sorted(pool, key=lambda config: (-wins[config], -union[config], config))[:length]
        if pool == {*union, *kept}:
            return sorted(kept)
        pool = {*union, *kept}


def _shapes(members: Sequence[Member], everywhere: bool) -> Iterator[tuple[Gpu, Problem]]:
    """A YAML set does not record what its configs won, so the model judges them on shapes drawn from each class."""
    first_of_op = {}
    for member in members:
        for gpu in gpus_served(member.file, member.entry)[:1]:
            first_of_op[gpu, member.file.op] = member.entry
            yield from ((gpu, p) for p in sample_shapes(OPS[member.file.op], member.entry, gpu, _SHAPES_OF_A_CLASS))
    for (gpu, op), entry in first_of_op.items() if everywhere else ():
        yield from ((gpu, p) for p in sample_shapes(OPS[op], replace(entry, when={}, unless=[]), gpu, _SHAPES_OF_AN_OP))


def _contenders(members: Sequence[Member], gpu: Gpu, problem: Problem, unmeasured: list[Config]) -> list[Config]:
    covering = [m.entry for m in members if m.file.serves(gpu.arch) and m.file.op == problem.op]
    covering = [entry for entry in covering if entry.covers(problem)]
    others = [] if any(entry.evidence == "measured" for entry in covering) else unmeasured
    return sorted({*others, *(config for entry in covering for config in entry.configs)})


def _fastest_first(configs: list[Config], problem: Problem, gpu: Gpu) -> list[Config]:
    fitted = ConfigArray.of(OPS[problem.op].config_type, (clamped(config, problem, gpu.arch) for config in configs))
    times_us = shipped_estimator(gpu, problem.op).times_us(fitted, problem)
    return [configs[index] for index in np.argsort(times_us.round(6), kind="stable") if np.isfinite(times_us[index])]
