"""Times of a linear layer and its GEMMs on the worker's GPU. Without a recipe, they run in 16 bits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch.profiler import ProfilerActivity, profile
from triton.testing import do_bench

from roofline.linear_layer.linear import Shape
from roofline.linear_layer.recipes import Recipe
from tuner.inductor import setup
from tuner.linear_layer.casts import LowPrecisionLinear, cast, random_fp4, scaled_mm
from tuner.workers.process import TaskFailed

_DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}
_WARM_UP_STEPS = 3
_PROFILED_STEPS = 10


def gemm_time_s(shape: Shape, role: int, recipe: Recipe | None, dtype: str) -> float:
    return float(do_bench(gemm(shape, role, recipe, dtype), return_mode="median")) / 1e3


def layer_time_s(shape: Shape, recipe: Recipe | None, dtype: str, training: bool, fused: bool) -> float:
    """The kernels' own time, which leaves out the host's launches."""
    torch.compiler.reset()
    step = layer_step(shape, recipe, dtype, training, fused, partial(torch.compile, dynamic=False, fullgraph=True))
    for _ in range(_WARM_UP_STEPS):
        step()
    torch.cuda.synchronize()
    with profile(activities=[ProfilerActivity.CUDA]) as recorded:
        for _ in range(_PROFILED_STEPS):
            step()
        torch.cuda.synchronize()
    kernels = [event for event in recorded.events() if event.device_type == torch.autograd.DeviceType.CUDA]
    total_us = sum(event.device_time_total for event in kernels if not event.is_user_annotation)
    if not total_us:
        raise TaskFailed("the profiler recorded no kernels; this machine may not permit GPU profiling")
    return float(total_us) / _PROFILED_STEPS / 1e6


def gemm(shape: Shape, role: int, recipe: Recipe | None, dtype: str) -> Callable[[], torch.Tensor]:
    """Make one of the layer's three GEMMs.

    `role` is 0 for the output, 1 for the input's gradient and 2 for the weight's; each has its own layout.
    """
    m, k, n = shape
    if recipe is None:
        a = _random(dtype, k, m).t() if role == 2 else _random(dtype, m, k)
        return partial(torch.mm, a, _random(dtype, n, k).t() if role == 0 else _random(dtype, k, n))
    if recipe.precision == "fp4":
        operands = [random_fp4(rows, k, recipe, setup.device()) for rows in (m, n)]
    else:
        operands = [cast(_random(dtype, m, k), recipe, _fp8()), cast(_random(dtype, n, k), recipe, _fp8(), role < 2)]
    return partial(scaled_mm, operands[0], operands[1], recipe, _DTYPES[dtype], forward=role == 0)


def layer_step(
    shape: Shape, recipe: Recipe | None, dtype: str, training: bool, fused: bool, compiler: Callable[[Any], Any]
) -> Callable[[], tuple[torch.Tensor, ...]]:
    """One step, giving the output and any gradients.

    With `fused`, the layer stands between a layer norm and a sigmoid in training, and after a ReLU in inference.
    """
    m, k, n = shape
    fp8 = _fp8()
    x, weight = _random(dtype, m, k), _random(dtype, n, k) / k**0.5
    if not training:
        ready = cast(weight, recipe, fp8, True) if recipe else None

        def infer(x: torch.Tensor) -> tuple[torch.Tensor]:
            x = x.relu() if fused else x
            if recipe is None or ready is None:
                return (F.linear(x, weight),)
            return (scaled_mm(cast(x, recipe, fp8), ready, recipe, x.dtype, forward=True),)

        return partial(compiler(infer), x)

    def forward(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        x = F.layer_norm(x, (k,)) if fused else x
        y = F.linear(x, weight) if recipe is None else LowPrecisionLinear.apply(x, weight, recipe, fp8)
        return y.sigmoid() if fused else y

    compiled, gradient, inputs = compiler(forward), _random(dtype, m, n), (x.requires_grad_(), weight.requires_grad_())

    def train() -> tuple[torch.Tensor, ...]:
        y = compiled(*inputs)
        return y, *torch.autograd.grad(y, inputs, gradient)

    return train


def _random(dtype: str, rows: int, columns: int) -> torch.Tensor:
    return torch.randn(rows, columns, dtype=_DTYPES[dtype], device=setup.device())


def _fp8() -> torch.dtype:
    return torch.float8_e4m3fnuz if setup.role.gpu.fp8_flavour == "fnuz" else torch.float8_e4m3fn
