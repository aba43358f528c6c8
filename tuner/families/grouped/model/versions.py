"""Every released version of the grouped physics, oldest first. docs/model.md says how to add one."""

from dataclasses import replace

from roofline.physics import Physics
from tuner.families.gemm.model.constants import GemmPhysics
from tuner.families.gemm.model.versions import v3

# Its constants are one version of the GEMM physics, so that a later one moves no calibration of this family.
GroupedPhysics = Physics[GemmPhysics]

_INPUTS = replace(
    v3.PHYSICS.inputs,
    knobs=tuple(knob for knob in v3.PHYSICS.inputs.knobs if knob != "group_m"),
    shape_features=(*v3.PHYSICS.inputs.shape_features, "groups", "ragged k"),
)

PHYSICS: list[GroupedPhysics] = [Physics(1, v3.PHYSICS, _INPUTS)]
