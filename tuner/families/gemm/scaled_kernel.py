"""The kernel of scaled_mm, with its kinds of scales. Only workers import this."""

from typing import ClassVar

import torch

from tuner.families.gemm.kernel import Mm
from tuner.families.gemm.templates import BLOCK_SCALINGS, SCALE_BLOCK, block_scale_sizes, least_blockwise_tile
from tuner.inductor import setup
from tuner.inductor.block_scales import as_cublas_reads


class ScaledMm(Mm):
    input_options: ClassVar = {"mat1_idx": 0, "mat2_idx": 1}

    @property
    def dtype(self) -> torch.dtype:
        """Triton's interpreter has only the OCP format."""
        fnuz = setup.role.gpu.fp8_flavour == "fnuz" and setup.role.device != torch.device("cpu")
        return torch.float8_e4m3fnuz if fnuz else torch.float8_e4m3fn

    @property
    def out_dtype(self) -> torch.dtype:
        return torch.bfloat16

    def inputs(self, device: torch.device | str) -> list[torch.Tensor]:
        if self.problem.scaling in BLOCK_SCALINGS:
            return [*super().inputs(device), *self._block_scales(device)]
        shapes = [(self.problem.m, 1), (1, self.problem.n)] if self.problem.scaling == "rowwise" else [(), ()]
        return [*super().inputs(device), *(torch.rand(shape, device=device) + 0.5 for shape in shapes)]

    def eager(self, *inputs: torch.Tensor) -> torch.Tensor:
        return torch._scaled_mm(*inputs, out_dtype=self.out_dtype)

    def as_library_reads(self, inputs: list[torch.Tensor]) -> list[torch.Tensor]:
        """cuBLAS wants the scales of 1x128 blocks contiguous across K, where the template wants them along it."""
        if self.problem.scaling not in BLOCK_SCALINGS:
            return inputs
        a, b, scale_a, scale_b = inputs
        rows, columns, _ = least_blockwise_tile(self.problem.scaling)
        return [a, b, as_cublas_reads(scale_a, rows), as_cublas_reads(scale_b.T, columns).T]

    def exact(self, *inputs: torch.Tensor) -> torch.Tensor:
        a, b, scale_a, scale_b = inputs
        if self.problem.scaling not in BLOCK_SCALINGS:
            return a.float() @ b.float() * scale_a * scale_b
        rows, columns, _ = least_blockwise_tile(self.problem.scaling)
        return _scaled_by_blocks(a, scale_a, rows) @ _scaled_by_blocks(b.T, scale_b.T, columns).T

    def _block_scales(self, device: torch.device | str) -> list[torch.Tensor]:
        of_a, of_b = block_scale_sizes(self.problem.scaling, *self.problem.extent())
        return [torch.rand(of_a, device=device) + 0.5, (torch.rand(of_b[::-1], device=device) + 0.5).T]


def _scaled_by_blocks(matrix: torch.Tensor, scales: torch.Tensor, rows: int) -> torch.Tensor:
    """A matrix whose rows lie along K, in fp32, with each scale applied to `rows` rows and its part of K."""
    spread = scales.repeat_interleave(rows, 0).repeat_interleave(SCALE_BLOCK, 1)
    return matrix.float() * spread[: matrix.shape[0], : matrix.shape[1]]
