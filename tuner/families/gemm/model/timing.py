"""The time of a GEMM: the busiest CU against what the caches and memory can feed, at the clock that power allows."""

from functools import lru_cache, partial

import numpy as np

from roofline.config_array import ConfigArray, Floats, Ints
from roofline.gpus import Gpu
from roofline.model import Binary, Estimate
from tuner.families.gemm.model.constants import GemmPhysics
from tuner.families.gemm.model.features import features
from tuner.families.gemm.model.overlap import overlapped
from tuner.families.gemm.model.power import energy_us, throttled_us
from tuner.families.gemm.model.resources import Resources, resources
from tuner.families.gemm.model.schedule import busiest_cu
from tuner.families.gemm.model.step import Step
from tuner.families.gemm.model.tiling import Tiling, tiling_of
from tuner.families.gemm.model.traffic import Traffic
from tuner.families.gemm.types import GemmConfig, GemmProblem

_LIBRARY_TILES = ConfigArray.of(GemmConfig, (GemmConfig(side, side, 64, 3, 4) for side in (32, 64, 128)))


def keep_within(calibrated: bool) -> float:
    return 1.4 if calibrated else 1.6


def estimate(
    configs: ConfigArray,
    problem: GemmProblem,
    gpu: Gpu,
    binary: Binary | None = None,
    physics: GemmPhysics | None = None,
) -> Estimate:
    """Estimate each config's time. The search depends on the terms' order, and calibrations on their names."""
    tiling = tiling_of(configs, problem, gpu, physics)
    found = estimate_of(tiling, resources(tiling, binary))
    for index in np.flatnonzero(tiling.is_split):
        found.time_us[index], terms_us = _split_us(problem, gpu, tiling.physics, int(configs.k_split[index]))
        for name, term_us in terms_us.items():
            found.terms_us[name][index] = term_us
        found.shared_bytes[index] = 0  # the library's, and not known
    return found


@lru_cache(maxsize=1024)
def _split_us(problem: GemmProblem, gpu: Gpu, physics: GemmPhysics, slices: int) -> tuple[float, dict[str, float]]:
    """Decompose-K's time and terms. The library's bmm is taken to be as fast as the best of some usual tiles."""
    sliced = GemmProblem("bmm", problem.dtype, problem.m, problem.n, -(-problem.k // slices), problem.layout, slices)
    tiling = Tiling(_LIBRARY_TILES, sliced, gpu, physics)
    products = estimate_of(tiling, resources(tiling))
    best = int(np.argmin(products.time_us))
    terms_us = {name: float(term[best]) for name, term in products.terms_us.items()}
    # Each slice's product is written in fp32 and read again, by a second kernel.
    summed_bytes = slices * problem.m * problem.n * (2 * 4 - problem.element_bytes)
    sum_us, launch_us = summed_bytes / (1e3 * tiling.arch.stream_efficiency * gpu.mem_gb_s), terms_us["launch"]
    terms_us["memory"] += sum_us
    terms_us["launch"] += launch_us
    return float(products.time_us[best]) + sum_us + launch_us, terms_us


def estimate_of(tiling: Tiling, held: Resources) -> Estimate:
    gpu = tiling.gpu
    step = Step.of(tiling, held)
    traffic = Traffic.of(tiling, held.resident)
    cu_us, cu_terms = busiest_cu(tiling, held, step, traffic.miss_rate)
    run_us = overlapped((cu_us, *traffic.terms_us.values()), tiling.arch.device_overlap)
    throttle = 0 if gpu.measured_rates else tiling.arch.throttle  # those were reached under the power limit
    power_us = throttled_us(run_us, energy_us(tiling, step, traffic), throttle)
    launch_us = tiling.arch.launch_us * np.ones(len(tiling.configs))
    return Estimate(
        time_us=launch_us + run_us + power_us,
        terms_us={**cu_terms, **traffic.terms_us, "power": power_us, "launch": launch_us},
        shared_bytes=_whole(held.shared_bytes),
        grid_size=_whole(np.where(tiling.persistent, np.minimum(tiling.blocks, gpu.reported_cus), tiling.blocks)),
        features=partial(features, tiling, held),
    )


def _whole(values: Floats) -> Ints:
    return np.minimum(values, 2.0**62).astype(np.int64)
