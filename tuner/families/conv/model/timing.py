"""The time of a convolution, and what a calibration may depend on."""

from dataclasses import replace
from functools import partial

import numpy as np

from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from roofline.model import Binary, Estimate
from tuner.families.conv.geometry import CHANNELS_LAST, CONV_BWD_INPUT, CONV_BWD_WEIGHT, CONV_DEPTHWISE
from tuner.families.conv.model.depthwise import DepthwiseTiling
from tuner.families.conv.model.physics import PHYSICS, ConvPhysics
from tuner.families.conv.model.resources import resources
from tuner.families.conv.model.tiling import conv_tiling
from tuner.families.conv.model.work import floor_us
from tuner.families.conv.types import ConvProblem
from tuner.families.gemm.model.archs import arch_of
from tuner.families.gemm.model.overlap import overlapped
from tuner.families.gemm.model.timing import estimate_of


def keep_within(calibrated: bool) -> float:
    """Wider than for GEMMs, since no timing has checked what the gathers cost."""
    return 1.6 if calibrated else 2.5


def estimate(
    configs: ConfigArray,
    problem: ConvProblem,
    gpu: Gpu,
    binary: Binary | None = None,
    physics: ConvPhysics | None = None,
) -> Estimate:
    physics = physics or PHYSICS[-1]
    if problem.op == CONV_DEPTHWISE:
        found = _of_depthwise(DepthwiseTiling(configs, problem, gpu), physics, binary)
    else:
        tiling = conv_tiling(configs, problem, gpu, physics)
        found = estimate_of(tiling, resources(tiling, binary))
    time_us = np.maximum(found.time_us, floor_us(problem, gpu))
    return replace(found, time_us=time_us, features=partial(_features, found, configs, problem, physics))


def _of_depthwise(tiles: DepthwiseTiling, physics: ConvPhysics, binary: Binary | None) -> Estimate:
    arch, count = arch_of(tiles.gpu, physics.constants), len(tiles.configs)
    terms = tiles.terms_us(physics, binary)
    time_us = arch.launch_us + overlapped(tuple(terms.values()), arch.device_overlap)
    behind_l2 = ["last-level cache"] if tiles.gpu.llc_mib else []  # a calibration needs the same terms of every op
    unused = {name: np.zeros(count) for name in (*physics.inputs.terms, *behind_l2)}
    terms = unused | terms | {"launch": np.full(count, arch.launch_us)}
    return Estimate(time_us, terms, tiles.shared_bytes.astype(np.int64), tiles.blocks.astype(np.int64), tiles.features)


def _features(found: Estimate, configs: ConfigArray, problem: ConvProblem, physics: ConvPhysics) -> dict[str, Floats]:
    """A feature that a kernel lacks is 0."""
    traits, inputs = problem.traits(), physics.inputs
    blocks = [getattr(configs, name) for name in configs.kind.__struct_fields__[:3]]
    sizes = dict(zip(("first block", "second block", "third block"), blocks, strict=True))
    sizes |= {name: traits[name] for name in ("taps", "subsampling")}
    own = {name: np.log2(size) for name, size in sizes.items()} | {
        "channels last": problem.layout == CHANNELS_LAST,
        "input gradient": problem.op == CONV_BWD_INPUT,
        "weight gradient": problem.op == CONV_BWD_WEIGHT,
        "depthwise 1d": problem.op == CONV_DEPTHWISE,
    }
    if problem.op != CONV_DEPTHWISE:
        own["instruction side"] = np.log2(np.where(configs.matrix_instr_nonkdim, configs.matrix_instr_nonkdim, 32))
        own |= {"packing": np.log2(configs.kpack), "waves asked": configs.waves_per_eu}
    known = found.features() | own
    of_shape = {name: np.asarray(known.get(name, 0), float) for name in inputs.shape_features}
    return of_shape | {name: known.get(name, 0) + np.zeros(len(configs)) for name in inputs.config_features}
