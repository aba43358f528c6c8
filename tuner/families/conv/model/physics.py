"""Every released version of the convolution physics. Its constants are one version of the GEMM physics."""

from dataclasses import replace
from typing import TypeAlias

from roofline.physics import Physics
from tuner.families.gemm.model.constants import GemmPhysics
from tuner.families.gemm.model.versions import v3

ConvPhysics: TypeAlias = Physics[GemmPhysics]

_GEMM_INPUTS = v3.PHYSICS.inputs
# The depthwise kernel names its blocks otherwise and lacks AMD's knobs, so those are features here.
_INPUTS = replace(
    _GEMM_INPUTS,
    knobs=("num_stages", "num_warps"),
    shape_features=(
        *_GEMM_INPUTS.shape_features,
        "taps",
        "subsampling",
        "channels last",
        "input gradient",
        "weight gradient",
        "depthwise 1d",
    ),
    config_features=(
        *_GEMM_INPUTS.config_features,
        "first block",
        "second block",
        "third block",
        "instruction side",
        "packing",
        "waves asked",
    ),
)

PHYSICS: list[ConvPhysics] = [Physics(1, v3.PHYSICS, _INPUTS)]
