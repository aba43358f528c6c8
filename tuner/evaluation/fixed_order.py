"""The simple rule that the model must beat: one list of configs for every shape, as Inductor has."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from autotune_configs.configs import Config
from roofline.config_array import Floats
from roofline.gpus import Gpu
from tuner.evaluation.timed_shapes import TimedShape
from tuner.families import clamped
from tuner.results import FAILED_SLOWDOWN

_LIST_LENGTH = 30
_WORST_LOSS = np.log(FAILED_SLOWDOWN)
_NOT_RECORDED = -1  # as an index, it picks a spare last element


def fixed_order(train: Sequence[TimedShape], gpu: Gpu) -> Callable[[TimedShape], Floats]:
    """Build the list from training shapes, and return a function that gives each of a shape's configs its rank."""
    listed = _greedy_list(train, gpu)

    def ranks(shape: TimedShape) -> Floats:
        found = np.full(len(shape.configs) + 1, np.inf)
        np.minimum.at(found, _places(listed, shape, gpu), np.arange(len(listed)))
        return found[:-1]

    return ranks


def _greedy_list(train: Sequence[TimedShape], gpu: Gpu) -> list[Config]:
    """Each next config is the one that helps the training shapes most. A tie goes to the better one alone."""
    counts = Counter(config for shape in train for config in shape.configs)
    often = max(counts.values()) / 2
    common = [config for config, count in counts.items() if count >= often]
    losses = np.array([_losses(common, shape, gpu) for shape in train])
    loss_alone = losses.mean(0)

    order: list[int] = []
    loss_so_far = np.full((len(train), 1), _WORST_LOSS)
    for _ in range(min(_LIST_LENGTH, len(common))):
        totals = np.minimum(losses, loss_so_far).mean(0) + 1e-6 * loss_alone
        totals[order] = np.inf
        order.append(int(totals.argmin()))
        loss_so_far = np.minimum(loss_so_far, losses[:, order[-1:]])
    return [common[column] for column in order]


def _losses(configs: list[Config], shape: TimedShape, gpu: Gpu) -> Floats:
    """The log of each config's time over the shape's best."""
    times_us = np.append(shape.times_us, np.inf)[_places(configs, shape, gpu)]
    return np.minimum(np.log(times_us / shape.times_us.min()), _WORST_LOSS)


def _places(configs: list[Config], shape: TimedShape, gpu: Gpu) -> list[int]:
    """Where the shape recorded each config, as it is or else clamped."""
    recorded = {config: place for place, config in enumerate(shape.configs)}
    places = []
    for config in configs:
        if config not in recorded and isinstance(config, shape.configs.kind):  # a family's ops may differ in knobs
            config = clamped(config, shape.problem, gpu.arch)
        places.append(recorded.get(config, _NOT_RECORDED))
    return places
