"""Stand in for an absent GPU, far enough for Inductor to generate code and Triton to compile it."""

import ctypes
import os
import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch
import torch._meta_registrations
import torch.utils._triton

from roofline.gpus import Gpu


def stand_in(gpu: Gpu) -> None:
    """Make torch and Triton believe that this GPU is present. Call before anything imports `torch._inductor`."""
    stand_in_for_torch(gpu)
    stand_in_for_compilers(gpu)


def stand_in_for_torch(gpu: Gpu) -> None:
    """The part that must come before Dynamo and Inductor are imported. It imports neither, nor Triton."""
    properties = _properties(gpu)
    hip, cuda = torch.version.hip or "7.1.0", torch.version.cuda or "13.0"
    torch.version.hip, torch.version.cuda = (hip, None) if gpu.is_amd else (None, cuda)
    torch.cuda.get_device_properties = lambda device=None: properties
    torch.cuda.get_device_capability = lambda device=None: (properties.major, properties.minor)
    torch.cuda.get_device_name = lambda device=None: properties.name
    torch.cuda.current_device = lambda: 0
    torch.cuda.is_bf16_supported = lambda *args, **kwargs: True
    torch.utils._triton.has_triton = lambda *args, **kwargs: True
    _with_cuda_available(torch._meta_registrations, "_meta_grouped_mm_common")  # to take the arch's format of fp8
    _answer_convolution_layouts(gpu)


def stand_in_for_compilers(gpu: Gpu) -> None:
    import triton
    from triton.backends.compiler import GPUTarget

    target = GPUTarget("hip", gpu.arch, gpu.wave_size) if gpu.is_amd else GPUTarget("cuda", int(gpu.arch[3:]), 32)
    triton.runtime.driver.set_active(SimpleNamespace(get_current_target=lambda: target, get_current_device=lambda: 0))
    _convince_inductor(_properties(gpu))
    _answer_tma_checks()
    _convince_grouped_matmuls(gpu)


def _properties(gpu: Gpu) -> Any:
    digits = gpu.arch[3:]
    major, minor = (int(digits[:-2]), int(digits[-2], 16)) if gpu.is_amd else divmod(int(digits), 10)
    name = gpu.device_names[0] if gpu.device_names else gpu.name
    cus_reported_as_one = gpu.cus // gpu.reported_cus
    properties = SimpleNamespace(
        name=name,
        gcnArchName=gpu.arch if gpu.is_amd else name,
        major=major,
        minor=minor,
        multi_processor_count=gpu.reported_cus,
        warp_size=gpu.wave_size,
        regs_per_multiprocessor=gpu.regfile_kib_per_cu * 256 * cus_reported_as_one,
        max_threads_per_multi_processor=gpu.max_waves_per_cu * gpu.wave_size * cus_reported_as_one,
        max_threads_per_block=gpu.max_threads,
        total_memory=int(gpu.mem_gb * 2**30),
        shared_memory_per_block=gpu.shared_bytes_per_block if gpu.is_amd else 48 * 1024,
        shared_memory_per_multiprocessor=gpu.shared_bytes_per_cu,
        L2_cache_size=int(gpu.l2_mib_per_die * 2**20),
    )
    if not gpu.is_amd:
        properties.shared_memory_per_block_optin = gpu.shared_bytes_per_block
    return properties


def _convince_inductor(properties: Any) -> None:
    from torch._dynamo import device_interface
    from torch._inductor.fx_passes import joint_graph
    from torch._inductor.graph import GraphLowering
    from torch._inductor.runtime import triton_helpers

    device_interface.caching_worker_device_properties["cuda"] = [properties]
    triton_helpers.set_driver_to_gpu = lambda: None
    # Inductor would copy a constant from the CPU to the GPU. Kernels read it alike wherever it is.
    GraphLowering.constant_name = lambda graph, name, device_override: name
    if not torch.backends.cuda.is_built():
        # Inductor traces its patterns on the input's device, which a CPU build cannot fake.
        trace_patterns = joint_graph.lazy_init
        joint_graph.lazy_init = lambda *args, **kwargs: trace_patterns(torch.device("cpu"))
        _lend_cuda_a_device_guard()
        vars(torch._C)["_cuda_getCurrentRawStream"] = lambda index: 0  # a kernel that Inductor would time imports it


def _answer_convolution_layouts(gpu: Gpu) -> None:
    """Give a fake convolution the layout that the GPU's library would, which Inductor then gives its operands.

    torch asks its own build and the device which library it would call. cuDNN keeps channels-last, and MIOpen keeps
    it only if the environment says so.
    """
    of_this_build = torch._C._conv_determine_backend_memory_format

    def memory_format(image: torch.Tensor, weight: torch.Tensor, backend: Any) -> torch.memory_format:
        if image.device.type != "cuda":
            return of_this_build(image, weight, backend)
        is_kept = not gpu.is_amd or os.environ.get("PYTORCH_MIOPEN_SUGGEST_NHWC") == "1"
        if is_kept and image.dtype != torch.float64:
            for suggested in map(torch._prims_common.suggest_memory_format, (image, weight)):
                if suggested != torch.contiguous_format:
                    return suggested
        return torch.contiguous_format

    torch._C._conv_determine_backend_memory_format = memory_format


def _answer_tma_checks() -> None:
    """torch offers TMA only where CUDA is available, and caches each answer."""
    checks = [check for name, check in vars(torch.utils._triton).items() if re.search("tma|tensor_descriptor", name)]
    for check in checks:
        check.cache_clear()
    with mock.patch("torch.cuda.is_available", return_value=True):
        for check in checks:
            check()


def _convince_grouped_matmuls(gpu: Gpu) -> None:
    """Inductor offers their template only where CUDA is available, and prunes its list by what the driver says."""
    from torch._inductor.kernel import mm_grouped

    mm_grouped.get_gpu_shared_memory = lambda: gpu.shared_bytes_per_block
    _with_cuda_available(mm_grouped, "can_use_triton_kernel")


def _with_cuda_available(module: Any, function_name: str) -> None:
    """Have CUDA seem available inside one function, if this torch has that function."""
    if function := getattr(module, function_name, None):
        setattr(module, function_name, mock.patch("torch.cuda.is_available", lambda: True)(function))


def _lend_cuda_a_device_guard() -> None:
    """Autograd and indexing select a tensor's device first, and a CPU build of torch has nothing that selects CUDA.

    It gets the CPU's guard, which does nothing. In a CUDA build, fake tensors do the like by themselves.
    """
    c10 = ctypes.CDLL(str(Path(torch.__file__).with_name("lib") / "libc10.so"))
    guards = (ctypes.c_void_p * 2).in_dll(c10, "_ZN3c104impl26device_guard_impl_registryE")
    cpu, cuda = 0, 1  # in c10::DeviceType
    guards[cuda] = guards[cuda] or guards[cpu]
