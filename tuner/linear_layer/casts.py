"""Low-precision GEMMs and a linear layer from plain torch ops, for Inductor to fuse."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F

from roofline.linear_layer.recipes import Recipe
from tuner.inductor.block_scales import as_cublas_reads

_E8M0_BIAS = 127
_E4M3_MAX_EXPONENT = 8
_SMALLEST_RANGE = 1e-12


class Cast(NamedTuple):
    """A matrix with the reduced dimension last, and its scales in the layout that `torch._scaled_mm` wants."""

    data: torch.Tensor
    scales: torch.Tensor


def cast(matrix: torch.Tensor, recipe: Recipe, fp8: torch.dtype, is_weight: bool = False) -> Cast:
    rows, columns = matrix.shape
    block_rows = recipe.block if is_weight and recipe.scaling == "blockwise" else 1
    blocks, within = matrix.float(), (0, 1) if recipe.scaling == "tensorwise" else (1,)
    if recipe.block:
        blocks, within = blocks.reshape(rows // block_rows, block_rows, columns // recipe.block, recipe.block), (1, 3)
    largest = blocks.abs().amax(within, keepdim=True).clamp(min=_SMALLEST_RANGE)
    limit = torch.finfo(fp8).max
    if recipe.scaling == "mx":
        exponents = largest.log2().floor() - _E4M3_MAX_EXPONENT
        scales, stored = exponents.exp2(), (exponents + _E8M0_BIAS).to(torch.uint8)
    else:
        scales = stored = largest / limit
    data = (blocks / scales).clamp(-limit, limit).to(fp8).reshape(rows, columns).contiguous()
    return Cast(data, _laid_out(stored.reshape(len(stored), -1), recipe, block_rows))


def random_fp4(rows: int, columns: int, recipe: Recipe, device: torch.device) -> Cast:
    """Two values to a byte, each of whose patterns is a number, with scales of 1."""
    data = torch.randint(256, (rows, columns // 2), dtype=torch.uint8, device=device).view(torch.float4_e2m1fn_x2)
    kind = torch.float8_e4m3fn if recipe.scaling == "nv" else torch.float8_e8m0fnu
    return Cast(data, torch.ones(rows + -rows % 128, columns // recipe.block, device=device).to(kind))


def scaled_mm(a: Cast, b: Cast, recipe: Recipe, dtype: torch.dtype, forward: bool = False) -> torch.Tensor:
    """`a @ b.T`. As in torchao, the forward GEMM accumulates fast where it can."""
    if (recipe.scaling, recipe.precision) == ("mx", "fp4") and not torch.version.hip:  # only the newer call has it
        blocks, tiles = F.ScalingType.BlockWise1x32, F.SwizzleType.SWIZZLE_32_4_4
        return F.scaled_mm(a.data, b.data.t(), a.scales, blocks, b.scales, blocks, tiles, tiles, output_dtype=dtype)
    fast = forward and not recipe.block
    scales_b = b.scales if recipe.is_microscaled else b.scales.t()
    return torch._scaled_mm(a.data, b.data.t(), a.scales, scales_b, out_dtype=dtype, use_fast_accum=fast)


class LowPrecisionLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, weight: torch.Tensor, recipe: Recipe, fp8: torch.dtype) -> torch.Tensor:
        ctx.save_for_backward(x, weight)
        ctx.recipe, ctx.fp8 = recipe, fp8
        return scaled_mm(cast(x, recipe, fp8), cast(weight, recipe, fp8, True), recipe, x.dtype, forward=True)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, None, None]:
        (x, weight), recipe, fp8 = ctx.saved_tensors, ctx.recipe, ctx.fp8
        of_x = scaled_mm(cast(gradient, recipe, fp8), cast(weight.t(), recipe, fp8, True), recipe, x.dtype)
        if recipe.high_precision_weight_gradient:
            return of_x, gradient.t() @ x, None, None
        return of_x, scaled_mm(cast(gradient.t(), recipe, fp8), cast(x.t(), recipe, fp8), recipe, x.dtype), None, None


def _laid_out(scales: torch.Tensor, recipe: Recipe, block_rows: int) -> torch.Tensor:
    """cuBLAS fixes the strides of block scales, and wants mx scales in swizzled tiles of 128 by 4."""
    rows, columns = scales.shape
    if recipe.scaling == "blockwise":
        return as_cublas_reads(scales, block_rows)
    if recipe.scaling != "mx":
        return scales.contiguous()
    padded = F.pad(scales, (0, -columns % 4, 0, -rows % 128))
    if not torch.version.hip:
        padded = padded.reshape(-1, 4, 32, padded.shape[1] // 4, 4).permute(0, 3, 2, 1, 4).reshape(padded.shape)
    return padded.contiguous().view(torch.float8_e8m0fnu)
