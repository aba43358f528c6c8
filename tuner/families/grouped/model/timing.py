"""The time of a grouped matmul."""

from dataclasses import replace

import numpy as np

from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from roofline.model import Binary, Estimate
from tuner.families.gemm.model.resources import resources
from tuner.families.gemm.model.timing import estimate_of
from tuner.families.grouped.model.tiling import grouped_tiling
from tuner.families.grouped.model.versions import GroupedPhysics
from tuner.families.grouped.types import GroupedProblem


def keep_within(calibrated: bool) -> float:
    """Wider than a GEMM's, since no timing has shown how wrong this model is."""
    return 1.6 if calibrated else 2.5


def estimate(
    configs: ConfigArray,
    problem: GroupedProblem,
    gpu: Gpu,
    binary: Binary | None = None,
    physics: GroupedPhysics | None = None,
) -> Estimate:
    """The template starts one program for each CU, so no other block fills a program's waits."""
    tiling = grouped_tiling(configs, problem, gpu, physics)
    held = replace(resources(tiling, binary), resident=np.ones(len(configs)))
    if binary is None:
        held = replace(held, shared_bytes=tiling.shared_bytes)
    of_the_tiles = estimate_of(tiling, held)

    def features() -> dict[str, Floats]:
        own = {"groups": np.log2(problem.groups), "ragged k": problem.ragged == "k"}
        return of_the_tiles.features() | {name: np.asarray(value, float) for name, value in own.items()}

    return replace(of_the_tiles, grid_size=np.full(len(configs), gpu.reported_cus), features=features)
