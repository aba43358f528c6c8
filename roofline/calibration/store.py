"""Calibration files: JSON, with numbers and names only."""

import dataclasses
import functools
import logging
import re
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from autotune_configs.errors import InputError
from autotune_configs.files import read_text, write_atomically
from roofline.calibration.correction import Calibration
from roofline.calibration.network import Ensemble
from roofline.gpus import Gpu

FORMAT = 1  # a correction is tied to the physics that it corrects, so this goes up when the physics changes
SHIPPED = Path(__file__).with_name("shipped")
_LARGEST_NUMBER = 1e6
_MOST_LAYERS = 8

log = logging.getLogger(__name__)


class _StoredEnsemble(msgspec.Struct, forbid_unknown_fields=True):
    inputs: list[str]
    mean: list[float]
    scale: list[float]
    least: list[float]
    most: list[float]
    margin: list[float]
    weights: list[list[list[list[float]]]]
    biases: list[list[list[list[float]]]]


class _Header(msgspec.Struct):
    format: int


class _Stored(_Header, forbid_unknown_fields=True):
    description: str
    arch: str
    ops: list[str]
    level: _StoredEnsemble
    detail: _StoredEnsemble


@functools.cache
def _shipped(path: Path) -> Calibration:
    return read_calibration(path)


def choose_calibration(gpu: Gpu, ops: Collection[str], choice: str | None) -> Calibration | None:
    """Find the calibration for a family's `ops`. `choice` is `none`, a file, or None for the GPU's or the arch's."""
    if choice and choice.lower() == "none":
        return None
    if choice:
        chosen = read_calibration(Path(choice))
        if _serves(chosen, ops):
            if chosen.arch != gpu.arch:
                log.warning("%s was fitted on %s, and is being used on %s", choice, chosen.arch, gpu.arch)
            return chosen
        log.warning("%s was fitted on %s, so it is not used for %s", choice, ", ".join(chosen.ops), ", ".join(ops))
    owners = (re.sub(r"\W+", "-", gpu.name.lower()), gpu.arch)
    shipped = (_shipped(path) for owner in owners for path in sorted(SHIPPED.glob(f"{owner}.*.json")))
    return next((calibration for calibration in shipped if _serves(calibration, ops)), None)


def _serves(calibration: Calibration, ops: Collection[str]) -> bool:
    return any(op in ops for op in calibration.ops)


def read_calibration(path: Path) -> Calibration:
    text = read_text(path, 16 << 20)
    try:
        if (found := msgspec.json.decode(text, type=_Header).format) != FORMAT:
            raise InputError(f"it has format {found}, and this version reads {FORMAT}; run `calibrate` again", path)
        stored = msgspec.json.decode(text, type=_Stored)
        return Calibration(stored.description, stored.arch, stored.ops, _arrays(stored.level), _arrays(stored.detail))
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"it is not a calibration written by `calibrate`: {error}", path) from None


def _arrays(stored: _StoredEnsemble) -> Ensemble:
    columns = np.array([stored.mean, stored.scale, stored.least, stored.most, stored.margin])
    biases = [np.array(layer) for layer in stored.biases]
    widths = [len(stored.inputs), *(layer.shape[-1] for layer in biases)]
    if not biases or widths[-1] != 1 or columns.shape[1] != widths[0]:
        raise ValueError("its layers do not fit together")
    members = len(biases[0])
    biases = [layer.reshape(members, 1, layer.shape[-1]) for layer in biases]
    weights = [
        np.reshape(layer, (members, *size)) for layer, size in zip(stored.weights, pairwise(widths), strict=True)
    ]
    mean, scale, least, most, margin = columns
    too_large = any((abs(array) > _LARGEST_NUMBER).any() for array in (columns, *weights, *biases))
    if too_large or len(weights) > _MOST_LAYERS or (np.minimum(scale, margin) < 1 / _LARGEST_NUMBER).any():
        raise ValueError("it holds a number out of range")
    return Ensemble(stored.inputs, mean, scale, least, most, margin, weights, biases)


def write_calibration(calibration: Calibration, path: Path) -> None:
    """One entry to a line, so that the description can be read and a diff is short."""
    entries: dict[str, Any] = {"format": FORMAT, **dataclasses.asdict(calibration)}
    lines = [msgspec.json.encode({key: value}, enc_hook=np.ndarray.tolist)[1:-1] for key, value in entries.items()]
    write_atomically(path, b"{\n" + b",\n".join(lines) + b"\n}\n")
