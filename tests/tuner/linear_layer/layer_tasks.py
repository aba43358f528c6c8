"""Run in a worker, since they need torch."""

from contextlib import nullcontext
from functools import partial
from unittest import mock

import torch
from torch._subclasses import FakeTensorMode

from roofline.linear_layer.linear import Shape
from roofline.linear_layer.recipes import RECIPES
from tuner.inductor import setup
from tuner.linear_layer import casts, kernel


def _scaled_mm_on_cpu(a, b, scale_a, scale_b, out_dtype, use_fast_accum):
    """torch's own has no rowwise scales there."""
    assert a.is_contiguous() and b.t().is_contiguous()
    return ((a.float() * scale_a) @ (b.float() * scale_b)).to(out_dtype)


def layer_errors(name, training, fused, backend):
    """Of the output and each gradient, relative to the same layer in bf16."""
    results = []
    for recipe in (None, RECIPES[name]):
        torch.manual_seed(0)
        torch.compiler.reset()
        compiler = partial(torch.compile, backend=backend, fullgraph=True, dynamic=False)
        shape = Shape(128, 512, 256) if backend == "inductor" else Shape(32, 64, 48)
        with nullcontext() if setup.on_gpu() else mock.patch("torch._scaled_mm", _scaled_mm_on_cpu):
            results.append(kernel.layer_step(shape, recipe, "bf16", training, fused, compiler)())
    return [
        float(((low - exact).float().norm() / exact.float().norm()).detach())
        for exact, low in zip(*results, strict=True)
    ]


def block_cast_error(name, is_weight):
    """Undoes the cast by the documented layout of its scales."""
    recipe = RECIPES[name]
    matrix = torch.randn(256, 640) * torch.logspace(-3, 3, 256)[:, None] * torch.logspace(0, 2, 640)
    data, scales = casts.cast(matrix, recipe, torch.float8_e4m3fn, is_weight)
    row, block = torch.arange(256)[:, None], torch.arange(640)[None, :] // recipe.block
    if recipe.is_microscaled:
        tile = row // 128 * 5 + block // 4
        place = tile * 512 + row % 32 * 16 + row % 128 // 32 * 4 + block % 4
        factors = torch.exp2(scales.view(torch.uint8).flatten()[place].float() - 127)
    else:
        factors = scales[row // 128 if is_weight else row, block]
    return float((data.float() * factors - matrix).norm() / matrix.norm()), scales.stride()


def fake_gemm_size(name, role):
    """torch's own checks of sizes, strides and scales, without running anything."""
    with FakeTensorMode():
        return tuple(kernel.gemm(Shape(256, 512, 384), role, RECIPES[name], "bf16")().shape)
