"""Where a tree keeps the times behind its measured sets, and the seal that ties a set to them.

A seal shows an edit, and is no signature: `check` also works the set's claim out again from the times.
"""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import PurePath
from typing import TypeVar

from autotune_configs.conditions import Condition
from autotune_configs.sets import ConfigSet

FOLDER = "times"  # beside the config file
DIGEST = re.compile(r"[0-9a-f]{16}")
MAX_TIMES_BYTES = 64 << 20

PathT = TypeVar("PathT", bound=PurePath)


def digest_of(data: bytes) -> str:
    """The first 16 digits of the SHA-256."""
    return hashlib.sha256(data).hexdigest()[:16]


def times_path(config_path: PathT, digest: str) -> PathT:
    return config_path.parent / FOLDER / f"{digest}.csv.gz"


def is_times_path(relative: PurePath) -> bool:
    return relative.parent.name == FOLDER and bool(DIGEST.fullmatch(relative.name.removesuffix(".csv.gz")))


def sealed(entry: ConfigSet) -> ConfigSet:
    return replace(entry, times=replace(entry.times, seal=_seal_of(entry))) if entry.times else entry


def is_sealed(entry: ConfigSet) -> bool:
    """Whether the set still says what it said when it was measured. Its name, source and note may change."""
    return entry.times is not None and entry.times.seal == _seal_of(entry)


def _seal_of(entry: ConfigSet) -> str:
    assert entry.times
    configs = sorted(json.dumps(config.knobs(), sort_keys=True) for config in entry.configs)
    shapes = [_spelt(entry.when), sorted(map(_spelt, entry.within)), sorted(map(_spelt, entry.unless))]
    claim = [entry.times.digest, entry.times.shapes, entry.times.speed, entry.times.worst, entry.times.stock_sampled]
    stated = [entry.gpu, entry.triton, entry.mode, configs, shapes, claim, *sorted(entry.templates)]
    return digest_of(json.dumps(stated).encode())


def _spelt(box: Condition) -> str:
    """One text for a condition, whatever the order of its tests and lists."""
    lists = {name: sorted(test) for name, test in box.items() if isinstance(test, list | tuple)}
    return json.dumps(box | lists, sort_keys=True)
