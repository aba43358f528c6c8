"""Calibration files: JSON, with numbers and names only."""

import dataclasses
import functools
import logging
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from autotune_configs.configs import CONFIG_TYPES
from autotune_configs.errors import InputError
from autotune_configs.files import read_text, write_atomically
from roofline.calibration.correction import Calibration
from roofline.calibration.network import Ensemble
from roofline.gpus import Gpu

FORMAT = 1  # a correction is tied to the physics that it corrects, so this goes up when the physics changes
SHIPPED = Path(__file__).with_name("shipped")
_LARGEST_NUMBER = 1e6

log = logging.getLogger(__name__)


class _StoredEnsemble(msgspec.Struct, forbid_unknown_fields=True):
    inputs: list[str]
    mean: list[float]
    scale: list[float]
    least: list[float]
    most: list[float]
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


def choose_calibration(gpu: Gpu, op_name: str, choice: str | None) -> Calibration | None:
    """`choice` is `none`, a file, or None for the one shipped for the GPU's arch and the op's family."""
    if choice and choice.lower() == "none":
        return None
    if choice:
        chosen = read_calibration(Path(choice))
        if _serves(chosen, op_name):
            if chosen.arch != gpu.arch:
                log.warning("%s was fitted on %s, and is being used on %s", choice, chosen.arch, gpu.arch)
            return chosen
        log.warning("%s was fitted on %s, so %s does not use it", choice, ", ".join(chosen.ops), op_name)
    shipped = map(_shipped, sorted(SHIPPED.glob(f"{gpu.arch}.*.json")))
    return next((calibration for calibration in shipped if _serves(calibration, op_name)), None)


def _serves(calibration: Calibration, op_name: str) -> bool:
    return any(CONFIG_TYPES.get(op) is CONFIG_TYPES[op_name] for op in calibration.ops)


def read_calibration(path: Path) -> Calibration:
    text = read_text(path, 16 << 20)
    try:
        if (found := msgspec.json.decode(text, type=_Header).format) != FORMAT:
            raise InputError(f"it has format {found}, and this version reads {FORMAT}; run `calibrate` again", path)
        stored = msgspec.json.decode(text, type=_Stored)
        if not set(stored.level.inputs) <= set(stored.detail.inputs) or not stored.detail.inputs:
            raise ValueError("its two parts have different inputs")
        return Calibration(stored.description, stored.arch, stored.ops, _arrays(stored.level), _arrays(stored.detail))
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"it is not a calibration written by `calibrate`: {error}", path) from None


def _arrays(stored: _StoredEnsemble) -> Ensemble:
    columns = np.array([stored.mean, stored.scale, stored.least, stored.most])
    weights, biases = ([np.array(layer) for layer in layers] for layers in (stored.weights, stored.biases))
    widths = [len(stored.inputs), *(layer.shape[-1] for layer in biases)]
    shapes = [
        ((len(weights[0]), widths[i], width), (len(weights[0]), 1, width))
        for i, width in enumerate(widths[1:])
        if weights
    ]
    found = [(w.shape, b.shape) for w, b in zip(weights, biases, strict=True)]
    if not shapes or found != shapes or widths[-1] != 1 or columns.shape[1] != widths[0]:
        raise ValueError("its layers do not fit together")
    if any((abs(array) > _LARGEST_NUMBER).any() for array in (columns, *weights, *biases)) or (columns[1] <= 0).any():
        raise ValueError("it holds a number out of range")
    return Ensemble(stored.inputs, *columns, weights, biases)  # type: ignore[call-arg]


def write_calibration(calibration: Calibration, path: Path) -> None:
    """One entry to a line, so that the description can be read and a diff is short."""
    entries: dict[str, Any] = {"format": FORMAT, **dataclasses.asdict(calibration)}
    lines = [msgspec.json.encode({key: value}, enc_hook=np.ndarray.tolist)[1:-1] for key, value in entries.items()]
    write_atomically(path, b"{\n" + b",\n".join(lines) + b"\n}\n")
