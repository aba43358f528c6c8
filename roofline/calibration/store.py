"""Calibration files."""

from pathlib import Path

from roofline.calibration.correction import Calibration
from roofline.gpus import Gpu


def choose_calibration(gpu: Gpu, op_name: str, choice: str | None) -> Calibration | None:
    return None


def write_calibration(calibration: Calibration, path: Path) -> None:
    raise NotImplementedError
