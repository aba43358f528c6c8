"""What a calibration may depend on, beside the knobs and the terms. Sizes are in log2, so a step of 1 is a doubling."""

import numpy as np

from roofline.config_array import Floats
from tuner.families.gemm.model.resources import Resources, accumulators
from tuner.families.gemm.model.tiling import Tiling


def features(tiling: Tiling, held: Resources) -> dict[str, Floats]:
    """Each feature by name. Those of the problem alone are single numbers, and the rest have one for each config."""
    problem, gpu, (a, b) = tiling.problem, tiling.gpu, tiling.operands
    blocks_per_cu = tiling.blocks / gpu.cus
    waves = blocks_per_cu / held.resident
    sizes = {
        "m": problem.m,
        "n": problem.n,
        "k": problem.k,
        "element bytes": problem.element_bytes,
        "m alignment": np.gcd(problem.m, 128),
        "n alignment": np.gcd(problem.n, 128),
        "k alignment": np.gcd(problem.k, 128),
        "steps": np.minimum(tiling.steps, 64),
        "tile rows": np.minimum(tiling.grid_m, 16),
        "tile columns": np.minimum(tiling.grid_n, 16),
        "waves": np.clip(waves, 1 / 16, 16),
        "blocks on a CU": np.clip(blocks_per_cu, 1, held.resident),
        "resident blocks": held.resident,
        "accumulators": accumulators(tiling),
        "A vector": a.vector_bytes,
        "B vector": b.vector_bytes,
    }
    shares = {
        "matrix units": tiling.on_matrix_units,
        "A along k": a.k_major,
        "B along k": b.k_major,
        "pipelined": a.pipelined & b.pipelined,
        "two stages": tiling.stages == 2,
        "even k": problem.k % tiling.block_k == 0,
        "stages filled": np.minimum(tiling.steps / tiling.stages, 1),
        "m filled": problem.m / (tiling.grid_m * tiling.block_m),
        "n filled": problem.n / (tiling.grid_n * tiling.block_n),
        "CUs filled": blocks_per_cu / np.ceil(blocks_per_cu),
        "last wave filled": waves / np.ceil(waves),
        "registers used": held.registers / gpu.max_regs_per_thread,
        "shared memory used": held.shared_bytes / gpu.shared_bytes_per_block,
    }
    named = {name: np.log2(size) for name, size in sizes.items()} | shares
    return {name: np.asarray(value, float) for name, value in named.items()}
