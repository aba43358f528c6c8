"""Every released version of the GEMM physics, oldest first. docs/model.md says how to add one."""

from tuner.families.gemm.model.constants import GemmPhysics
from tuner.families.gemm.model.versions import v1, v2, v3, v4

PHYSICS: list[GemmPhysics] = [v1.PHYSICS, v2.PHYSICS, v3.PHYSICS, v4.PHYSICS]
