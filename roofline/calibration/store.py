"""Reading, writing and choosing calibration files: JSON, with numbers and names only."""

import dataclasses
import functools
import logging
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from autotune_configs.errors import InputError
from autotune_configs.files import read_text, write_atomically
from roofline.calibration.correction import Calibration
from roofline.calibration.network import Ensemble
from roofline.gpus import Gpu
from roofline.model import Model

FORMAT = 2  # the file's layout; the physics has a version of its own
SHIPPED = Path(__file__).with_name("shipped")
_UNNAMED_FAMILY = ""  # of a format 1 file, until a model claims its ops
_LARGEST_NUMBER = 1e6
_MOST_LAYERS = 8

log = logging.getLogger(__name__)

_Version = Annotated[int, msgspec.Meta(ge=1)]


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
    format: _Version


class _Format1(_Header, forbid_unknown_fields=True):
    description: str
    arch: str
    ops: list[str]
    level: _StoredEnsemble
    detail: _StoredEnsemble


class _Format2(_Format1, forbid_unknown_fields=True):
    family: Annotated[str, msgspec.Meta(min_length=1)]
    physics_version: _Version


def choose_calibration(model: Model, gpu: Gpu, choice: str | None) -> Calibration | None:
    """The calibration to use with a model. `choice` is a file, `none`, or None for the shipped one.

    A file of another family is passed over with a warning, since one run can tune several families.
    """
    if not choice:
        return _shipped_calibration(model, gpu)
    if choice.lower() == "none":
        return None
    chosen = _claimed(_parse(Path(choice)), model)
    if chosen.family != model.FAMILY:
        log.warning(
            "%s was fitted on %s, so it is not used for %s", choice, ", ".join(chosen.ops), ", ".join(model.OPS)
        )
        return _shipped_calibration(model, gpu)
    _check(chosen, model, Path(choice))
    if chosen.arch != gpu.arch:
        log.warning("%s was fitted on %s, and is being used on %s", choice, chosen.arch, gpu.arch)
    return chosen


def read_calibration(path: Path, model: Model) -> Calibration:
    """Read a file of any released format. Raises InputError unless it can correct this model."""
    calibration = _claimed(_parse(path), model)
    _check(calibration, model, path)
    return calibration


def write_calibration(calibration: Calibration, path: Path) -> None:
    """Write the current format, one entry to a line, so that the description can be read and a diff is short."""
    entries: dict[str, Any] = {"format": FORMAT, **dataclasses.asdict(calibration)}
    lines = [msgspec.json.encode({key: value}, enc_hook=np.ndarray.tolist)[1:-1] for key, value in entries.items()]
    write_atomically(path, b"{\n" + b",\n".join(lines) + b"\n}\n")


def _shipped_calibration(model: Model, gpu: Gpu) -> Calibration | None:
    """The GPU's own calibration of this family if one is shipped, or else its arch's."""
    gpu_name = re.sub(r"\W+", "-", gpu.name.lower())
    for owner in (gpu_name, gpu.arch):
        path = SHIPPED / f"{owner}.{model.FAMILY}.json"
        if path.exists():
            calibration = _claimed(_parse_once(path), model)
            _check(calibration, model, path)
            return calibration
    return None


def _parse(path: Path) -> Calibration:
    text = read_text(path, 16 << 20)
    try:
        found = msgspec.json.decode(text, type=_Header).format
        if found > FORMAT:
            raise InputError(
                f"it has format {found}, and this release reads up to {FORMAT}; upgrade inductor-tuner", path
            )
        stored = _from_format_1(text) if found == 1 else msgspec.json.decode(text, type=_Format2)
        level, detail = _ensemble(stored.level), _ensemble(stored.detail)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"it is not a calibration written by `calibrate`: {error}", path) from None
    return Calibration(
        stored.description, stored.family, stored.physics_version, stored.arch, stored.ops, level, detail
    )


_parse_once = functools.cache(_parse)


def _from_format_1(text: str) -> _Format2:
    """Migrate a file of format 1, which was written while each family had only its first physics."""
    stored = msgspec.json.decode(text, type=_Format1)
    return _Format2(**msgspec.structs.asdict(stored), family=_UNNAMED_FAMILY, physics_version=1)


def _claimed(calibration: Calibration, model: Model) -> Calibration:
    """Give a file of format 1 the model's family, if it was fitted on the model's ops."""
    if calibration.family == _UNNAMED_FAMILY and any(op in model.OPS for op in calibration.ops):
        return dataclasses.replace(calibration, family=model.FAMILY)
    return calibration


def _check(calibration: Calibration, model: Model, path: Path) -> None:
    """Refuse a calibration unless the model has its physics, and it reads just the inputs that this declares."""
    try:
        declared = calibration.physics_in(model).inputs
    except InputError as error:
        raise error.at(path) from None
    faults = {
        "level": _input_fault(calibration.level.inputs, declared.shape_features, ()),
        "detail": _input_fault(calibration.detail.inputs, declared.required, declared.optional),
    }
    for network, fault in faults.items():
        if fault:
            physics = f"version {calibration.physics_version} of the {calibration.family} physics"
            raise InputError(f"`{network}` {fault}, so it does not fit {physics}; run `calibrate` again", path)


def _input_fault(names: Sequence[str], required: Sequence[str], optional: Sequence[str]) -> str | None:
    """What is wrong with a network's inputs, if anything."""
    seen = set()
    for name in names:
        if name not in required and name not in optional:
            return f"has the unknown input {name!r}"
        if name in seen:
            return f"has the input {name!r} twice"
        seen.add(name)
    for name in required:
        if name not in seen:
            return f"lacks the input {name!r}"
    return None


def _ensemble(stored: _StoredEnsemble) -> Ensemble:
    """The stored lists as arrays. Raises ValueError if they cannot be a network."""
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
