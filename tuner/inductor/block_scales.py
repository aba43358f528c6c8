"""The layout in which cuBLAS takes the fp32 scales of 1x128 and 128x128 blocks."""

import torch
import torch.nn.functional as F


def as_cublas_reads(scales: torch.Tensor, block_rows: int) -> torch.Tensor:
    """`scales` has a column for each block along K. Single rows' go column by column; others' rows are padded to 4."""
    columns = scales.shape[1]
    return F.pad(scales, (0, -columns % 4))[:, :columns] if block_rows > 1 else scales.t().contiguous().t()
