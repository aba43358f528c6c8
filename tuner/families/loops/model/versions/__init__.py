"""Every released version of the physics of loops, oldest first. docs/model.md says how to add one."""

from tuner.families.loops.model.constants import LoopPhysics
from tuner.families.loops.model.versions import v1

PHYSICS: list[LoopPhysics] = [v1.PHYSICS]
