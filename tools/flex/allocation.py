"""A worker's task: compile a kernel only as far as the allocation of its memory, which takes a fraction of the time."""

import contextlib
from typing import Any
from unittest import mock

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.targets import TENSOR_MEMORY_COLUMNS
from roofline.gpus import Gpu
from tuner.workers.process import Task

_TIMEOUT_S = 300

Allocation = tuple[int, int]  # bytes of shared memory, and columns of Blackwell's tensor memory


def allocation_task(problem: Problem, config: Config) -> Task:
    return Task(f"{__name__}:allocation_of", (problem, config), _TIMEOUT_S)


def is_within_limits(found: Allocation | str, gpu: Gpu) -> bool:
    return not isinstance(found, str) and found[0] <= gpu.shared_bytes_per_block and found[1] <= TENSOR_MEMORY_COLUMNS


class _Allocated(BaseException):
    """Inductor would wrap an `Exception`."""


def allocation_of(problem: Problem, config: Config) -> Allocation | str:
    """What a config needs, or why it does not compile."""
    import triton
    from triton._C import libtriton
    from triton.compiler.compiler import make_backend

    from tuner.inductor import setup
    from tuner.inductor.binaries import Rejected, compile_kernel
    from tuner.workers.tasks.compiling import kernel_for

    backend = type(make_backend(triton.runtime.driver.active.get_current_target()))
    make_llir, modules = vars(backend)["make_llir"], []

    def noting_the_module(self: Any, module: Any, *args: Any) -> Any:
        modules.append(module)
        return make_llir.__get__(self, backend)(module, *args)

    def stop_before_llvm(passes: Any, *_: Any) -> None:
        passes.run(modules[0], "allocation")
        raise _Allocated(*(modules[0].get_int_attr(name) or 0 for name in ("ttg.shared", "ttg.tensor_memory_size")))

    vendor = libtriton.amd if setup.role.gpu.is_amd else libtriton.nvidia
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.object(backend, "make_llir", noting_the_module))
        stack.enter_context(mock.patch.object(vendor.passes.ttgpuir, "add_to_llvmir", stop_before_llvm))
        stack.enter_context(triton.knobs.compilation.scope())
        triton.knobs.compilation.always_compile = True
        try:
            compile_kernel(kernel_for(problem).render(config))
        except _Allocated as allocated:
            return allocated.args
        except Rejected as error:
            return str(error)
    raise AssertionError("this Triton has other passes")
