"""Version 4 of the GEMM physics: version 3's times, and a calibration that can tell the templates apart."""

from dataclasses import replace

from roofline.physics import Physics
from tuner.families.gemm.model.constants import GemmPhysics
from tuner.families.gemm.model.versions import v1, v3

INPUTS = replace(v1.INPUTS, knobs=(*v1.INPUTS.knobs, "persistent", "epilogue_subtile", "block_scaled", "k_split"))

PHYSICS: GemmPhysics = Physics(4, v3.ARCHS, INPUTS)
