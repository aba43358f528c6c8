"""A learned correction to a physical model, kept as plain data."""

from roofline.calibration.correction import Calibration
from roofline.calibration.store import choose_calibration, write_calibration

__all__ = ["Calibration", "choose_calibration", "write_calibration"]
