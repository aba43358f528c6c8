"""nvMatmulHeuristics as a rival of our model, for `benchmark`."""

import functools
from collections.abc import Iterator
from ctypes import byref
from importlib import util

import numpy as np

from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu
from tuner.families.base import Estimates
from tuner.families.gemm.model.tiling import Tiling
from tuner.families.gemm.types import GemmProblem

_NVIDIA_GPUS = {"A100 SXM 80GB": "A100_SXM_80GB", "H100 SXM": "H100_SXM", "H200 SXM": "H200_SXM"}
_NVIDIA_PRECISIONS = {"fp16": "HSH", "bf16": "TST", "fp32": "SSS", "tf32": "SFS"}


def nvidia_heuristics(gpu: Gpu) -> Estimates | None:
    """nvMatmulHeuristics' estimates for Triton, where it is installed and knows the GPU."""
    if gpu.name not in _NVIDIA_GPUS or not util.find_spec("nvMatmulHeuristics"):
        return None
    import nvMatmulHeuristics as nv

    nvidia_gpu = nv.NvMatmulHeuristicsNvidiaGpu[_NVIDIA_GPUS[gpu.name]]
    library = nv.NvMatmulHeuristicsInterfaceEx(nv.NvMatmulHeuristicsTarget.TRITON, gpu=nvidia_gpu)

    discover = functools.cache(library.loadInternalDiscoverySet)

    def estimates_us(configs: ConfigArray, problem: GemmProblem) -> Floats:
        if problem.dtype not in _NVIDIA_PRECISIONS:
            return np.full(len(configs), np.inf)
        precision = _NVIDIA_PRECISIONS[problem.dtype]
        layout = nv.boolsToNvMatmulHeuristicsLayout(*(letter == "t" for letter in problem.layout))
        discover(layout, precision)
        asked = library.makeNvMatmulHeuristicsProblem(problem.m, problem.n, problem.k, layout, problem.batch)
        # The C function, since the package's own wrappers of it fail in 0.1.0.27.
        estimate = functools.partial(
            library.nvMatmulHeuristicsEstimateRuntime,
            library.handle,
            precision.encode(),
            int(library.target),
            byref(asked),
        )
        kernels = (
            library.nvmmhKernelConfiguration(*fields) for fields in _nvidia_kernels(Tiling(configs, problem, gpu))
        )
        seconds = np.array([estimate(byref(kernel), library.hardware_descriptor) for kernel in kernels])
        return np.where(seconds > 0, seconds * 1e6, np.inf)

    return estimates_us


def _nvidia_kernels(tiling: Tiling) -> Iterator[tuple[object, ...]]:
    """Block, warp and instruction tiles, split-K, stages, swizzle, order and cluster."""
    instruction = (16, 8, 32 // tiling.problem.element_bytes)
    columns = (tiling.block_m, tiling.block_n, tiling.block_k, tiling.warp_m, tiling.warp_n, tiling.stages)
    for m, n, k, warp_m, warp_n, stages in np.array(columns, int).T.tolist():
        yield (m, n, k), (warp_m, warp_n, k), instruction, 1, stages, 8, 0, (1, 1)
