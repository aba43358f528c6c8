"""What AOTAutograd and Inductor need, besides a stood-in GPU, to trace fake CUDA tensors as they trace real ones."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from torch._inductor.fx_passes import joint_graph
from torch.fx.experimental import proxy_tensor
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree as pytree

from roofline.gpus import Gpu
from tuner.inductor.recorder.attention import register_attention
from tuner.inductor.recorder.python_autograd import run_backward
from tuner.inductor.standin import stand_in_for_compilers


@contextlib.contextmanager
def fake_cuda(gpu: Gpu) -> Iterator[None]:
    _prepare(gpu)
    fold_constants = joint_graph.constant_fold_uniform_value

    def fold_constants_on_cpu(*args: Any) -> Any:
        with CpuForCuda():  # it computes with real tensors of one element
            return fold_constants(*args)

    without_fakes = proxy_tensor.unset_fake_temporarily

    @contextlib.contextmanager
    def without_fakes_on_cpu() -> Iterator[Any]:
        """So does tracing, to follow the value of a `torch.tensor(1.0, device="cuda")`."""
        with without_fakes() as fake_mode, torch._C._EnableTorchFunction(), CpuForCuda():
            yield fake_mode

    real_engine, compiling_thread = torch.autograd._engine_run_backward, threading.get_ident()

    def engine(*args: Any, **kwargs: Any) -> Any:
        """Another thread of the program may run a real backward meanwhile."""
        return (run_backward if threading.get_ident() == compiling_thread else real_engine)(*args, **kwargs)

    with (
        mock.patch("torch.autograd._engine_run_backward", engine),
        mock.patch("torch.cuda.amp.common.amp_definitely_not_available", return_value=False),
        mock.patch.object(joint_graph, "constant_fold_uniform_value", fold_constants_on_cpu),
        mock.patch.object(proxy_tensor, "unset_fake_temporarily", without_fakes_on_cpu),
        _autocast_on_cuda(),
    ):
        yield


class CpuForCuda(TorchFunctionMode):
    """Whatever asks for a GPU gets the CPU."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.cuda:
            return args[0]
        if func is not torch.device:
            args, kwargs = pytree.tree_map(_cpu_for_cuda, (args, kwargs))
        return func(*args, **kwargs or {})


def _cpu_for_cuda(value: Any) -> Any:
    names_cuda = isinstance(value, str | torch.device) and str(value).partition(":")[0] == "cuda"
    return torch.device("cpu") if names_cuda else value


@contextlib.contextmanager
def _autocast_on_cuda() -> Iterator[None]:
    """The program's autocast for the CPU becomes autocast for CUDA, which keeps more ops in fp32."""
    if not torch.is_autocast_enabled("cpu"):
        yield
        return
    before = torch.is_autocast_enabled("cuda"), torch.get_autocast_dtype("cuda")
    _set_autocast("cuda", True, torch.get_autocast_dtype("cpu"))
    torch.set_autocast_enabled("cpu", False)
    try:
        yield
    finally:
        torch.set_autocast_enabled("cpu", True)
        _set_autocast("cuda", *before)


def _set_autocast(device: str, enabled: bool, dtype: torch.dtype) -> None:
    torch.set_autocast_enabled(device, enabled)
    torch.set_autocast_dtype(device, dtype)


@functools.cache
def _prepare(gpu: Gpu) -> None:
    stand_in_for_compilers(gpu)
    register_attention(gpu)
