"""Limits of Triton and of a launch, the same for every kernel family."""

from roofline.config_array import Floats, Ints
from roofline.gpus import Gpu
from roofline.model import Breach

_MAX_TENSOR_ELEMENTS = 1 << 20
_MAX_PROGRAMS = 2**31 - 1
_MAX_ROCM_THREADS = 2**32 - 1


def block_too_large(elements: Floats) -> Breach:
    return Breach(
        elements > _MAX_TENSOR_ELEMENTS,
        lambda i: f"a block of {elements[i]:,.0f} elements, and Triton allows {_MAX_TENSOR_ELEMENTS:,}",
    )


def too_many_threads(threads: Floats, gpu: Gpu) -> Breach:
    """Refuse a block with more threads than the GPU allows.

    Triton compiles such a kernel without complaint; only the launch fails.
    """
    return Breach(
        threads > gpu.max_threads, lambda i: f"{threads[i]:,.0f} threads, and {gpu.name} allows {gpu.max_threads:,}"
    )


def too_much_shared_memory(needed: Floats | Ints, gpu: Gpu) -> Breach:
    limit = gpu.shared_bytes_per_block
    return Breach(needed > limit, lambda i: f"{needed[i]:,.0f} bytes of shared memory, and {gpu.name} allows {limit:,}")


def grid_too_large(programs: Floats, threads: Floats, gpu: Gpu) -> Breach:
    """Refuse a grid that cannot be launched. ROCm counts a launch in threads, CUDA in programs."""
    size, unit, limit = (
        (programs * threads, "threads", _MAX_ROCM_THREADS) if gpu.is_amd else (programs, "programs", _MAX_PROGRAMS)
    )
    return Breach(size > limit, lambda i: f"a launch of {size[i]:,.0f} {unit}, and the limit is {limit:,}")
