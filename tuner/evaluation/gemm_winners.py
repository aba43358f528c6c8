"""Where the model places a tile that is known to have won, for recordings that give winners and no times."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from autotune_configs.configs import make_config
from autotune_configs.errors import InputError
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import Gpu, listed_gpu
from tuner.families.gemm import model as gemm
from tuner.families.gemm.types import GemmConfig
from tuner.formats import markdown
from tuner.formats.csv_table import find_table
from tuner.formats.stream import open_stream
from tuner.records import Record, known_columns, parse_record

_SIDES = (16, 32, 64, 128, 256)
_STAGES = 2
_TIE = 1e-6


def winners(path: Path, gpu: Gpu, tiles: Sequence[str], warps: Sequence[int]) -> str:
    """A table of how often the model puts the winning tile first.

    The physics alone ranks output tiles, each by its best depth and warps. Tiles that tie share their places.
    """
    sizes = list(map(_tile, tiles)) or itertools.product(_SIDES, repeat=3)
    knobs = ((*size, _STAGES, count) for size, count in itertools.product(sizes, warps))
    rivals = [
        make_config(GemmConfig, dict(zip(GemmConfig.__struct_fields__, values, strict=False))) for values in knobs
    ]
    spans = [_places(record, ConfigArray.of(GemmConfig, rivals), gpu) for record in _records(path, gpu)]
    if not spans:
        raise InputError(f"no row gives a winning GEMM tile on {gpu.name}", path)
    shares = [np.mean([np.mean(span <= top) for span in spans]) for top in (1, 3)]
    header = ("Shapes", "Winning tile first", "In the first three")
    return markdown.table(header, [[len(spans), *(f"{share:.1%}" for share in shares)]], numeric=header)


def _tile(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d{1,9}x\d{1,9}x\d{1,9}", text.lower()):
        raise InputError(f"{text!r} is not a tile; they are written like 128x128x64")
    return tuple(map(int, text.lower().split("x")))


def _records(path: Path, gpu: Gpu) -> Iterator[Record]:
    """The rows that name a winner on this arch. A winner may be known by its tile alone."""
    with open_stream(path) as stream:
        for line, cells in find_table(stream, known_columns().schema) or ():
            try:
                given = {name: text for name, text in cells.items() if text}
                if "block_m" in given and listed_gpu(given.get("gpu", gpu.arch)).arch == gpu.arch:
                    yield parse_record({"num_stages": "1", "num_warps": "1", **given}, line, known_columns())
            except InputError as error:
                raise error.at(path, line) from None


def _places(record: Record, rivals: ConfigArray, gpu: Gpu) -> np.ndarray:
    """The places that the winner may take, from 1."""
    assert isinstance(record.config, GemmConfig)
    best_us: dict[tuple[int, int], float] = {}
    for m, n, time_us in zip(
        rivals.block_m, rivals.block_n, Estimator(gemm, gpu).times_us(rivals, record.problem), strict=True
    ):
        best_us[m, n] = min(time_us, best_us.get((m, n), np.inf))
    own_us = best_us.get((record.config.block_m, record.config.block_n), np.inf)
    if np.isinf(own_us):
        return np.array([np.inf])
    ahead, level = (sum(time_us < own_us * (1 + margin) for time_us in best_us.values()) for margin in (-_TIE, _TIE))
    return np.arange(ahead, level) + 1
