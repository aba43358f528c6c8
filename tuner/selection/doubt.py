"""Spreading a predicted set over what the model cannot tell, such as which of AMD's matrix instructions is faster.

The set is chosen for several worlds at once. In each, one value of a doubtful knob does better than predicted.
"""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from autotune_configs.configs import Config, knobs_of
from autotune_configs.problems import Problem
from roofline.config_array import Floats
from tuner.families import clamped

# The 16x16 instruction has been measured 14% ahead of the 32x32 one on an MI300X, and 13% behind it on gfx950.
_DOUBT = math.log(1.15)


def twins(config: Config, problem: Problem, arch: str) -> list[Config]:
    """The config with each other value of a doubtful knob, where the arch has that knob and the tile has room."""
    own = config.with_compiler_defaults()
    changed = [replace(config, **{name: value}) for name, value in _doubts(type(config)) if getattr(own, name) != value]
    fitted = dict.fromkeys(clamped(twin, problem, arch) for twin in changed)
    return [twin for twin in fitted if twin != config and twin.template() == config.template()]


def handicaps(configs: Sequence[Config]) -> Floats:
    """What each world adds to each config's loss, in a row for each world. The first is as predicted."""
    worlds = [np.zeros(len(configs))]
    for name, value in _doubts(type(configs[0])) if configs else ():
        is_other = np.array([getattr(config.with_compiler_defaults(), name) != value for config in configs])
        if is_other.any() and not is_other.all():
            worlds.append(_DOUBT * is_other)
    return np.array(worlds)


def in_every_world(losses: Floats, worlds: Floats) -> Floats:
    """The rows of `losses` once for each world. A row's least loss stays, as it is the measure of that world's best."""
    if len(worlds) == 1:
        return losses
    handicapped = losses + worlds[:, None]
    handicapped -= handicapped.min(axis=2, keepdims=True) - losses.min(axis=1, keepdims=True)
    return handicapped.reshape(-1, losses.shape[1])


def _doubts(kind: type[Config]) -> list[tuple[str, int]]:
    """A knob that only refines a kernel is not worth one of a set's few places."""
    return [(name, value) for name, knob in knobs_of(kind).items() if not knob.refines for value in knob.doubtful]
