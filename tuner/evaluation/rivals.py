"""Other ways of ordering a shape's configs."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref
from importlib import util

import numpy as np

from autotune_configs.configs import Config
from roofline.config_array import Floats
from roofline.gpus import Gpu
from tuner.evaluation import Shape
from tuner.families import clamped
from tuner.families.gemm.model.tiling import Tiling
from tuner.families.gemm.types import GemmProblem
from tuner.results import FAILED_SLOWDOWN

Ranker = Callable[[Shape], Floats]  # lower is better

_FIXED_LENGTH = 30
_WORST_LOSS = np.log(FAILED_SLOWDOWN)
_NVIDIA_PARTS = {"A100 SXM 80GB": "A100_SXM_80GB", "H100 SXM": "H100_SXM", "H200 SXM": "H200_SXM"}
_NVIDIA_PRECISIONS = {"fp16": "HSH", "bf16": "TST", "fp32": "SSS", "tf32": "SFS"}


def fixed_order(train: Sequence[Shape], gpu: Gpu) -> Ranker:
    """One list for every shape, as Inductor has: each next config is the one that helps the training shapes most."""
    counts = Counter(config for shape in train for config in shape.configs)
    often = max(counts.values()) / 2
    common = [config for config, count in counts.items() if count >= often]
    times_us = np.array([np.append(s.times_us, np.inf)[_places(common, s, gpu)] / s.times_us.min() for s in train])
    losses = np.minimum(np.log(times_us), _WORST_LOSS)
    order: list[int] = []
    left, alone = np.full((len(train), 1), _WORST_LOSS), losses.mean(0)
    for _ in range(min(_FIXED_LENGTH, len(common))):
        totals = np.minimum(losses, left).mean(0) + 1e-6 * alone
        totals[order] = np.inf
        order.append(int(totals.argmin()))
        left = np.minimum(left, losses[:, order[-1:]])

    def ranks(shape: Shape) -> Floats:
        found = np.full(len(shape.configs) + 1, np.inf)
        np.minimum.at(found, _places([common[column] for column in order], shape, gpu), np.arange(len(order)))
        return found[:-1]

    return ranks


def _places(configs: list[Config], shape: Shape, gpu: Gpu) -> list[int]:
    """Where the shape recorded each config, as it is or else clamped; -1 where it did not."""
    recorded = {config: place for place, config in enumerate(shape.configs)}
    return [
        recorded[config] if config in recorded else recorded.get(clamped(config, shape.problem, gpu.arch), -1)
        for config in configs
    ]


def nvidia_heuristics(gpu: Gpu) -> Ranker | None:
    """nvMatmulHeuristics' estimates for Triton, where it is installed and knows the GPU."""
    if gpu.name not in _NVIDIA_PARTS or not util.find_spec("nvMatmulHeuristics"):
        return None
    import nvMatmulHeuristics as nv

    part = nv.NvMatmulHeuristicsNvidiaGpu[_NVIDIA_PARTS[gpu.name]]
    library = nv.NvMatmulHeuristicsInterfaceEx(nv.NvMatmulHeuristicsTarget.TRITON, gpu=part)

    discover = functools.cache(library.loadInternalDiscoverySet)

    def estimates_us(shape: Shape) -> Floats:
        problem = shape.problem
        if not isinstance(problem, GemmProblem) or problem.dtype not in _NVIDIA_PRECISIONS:
            return np.full(len(shape.configs), np.inf)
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
            library.nvmmhKernelConfiguration(*fields) for fields in _nvidia_kernels(Tiling(shape.configs, problem, gpu))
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
