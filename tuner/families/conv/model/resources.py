"""What a block of a convolution holds on its CU. Shared memory follows what Triton 3.8 was seen to allocate."""

from dataclasses import replace

import numpy as np

from roofline.config_array import Floats, Mask
from roofline.model import Binary
from tuner.families.conv.geometry import CONV_BWD_WEIGHT
from tuner.families.conv.model.tiling import ConvTiling
from tuner.families.conv.model.transposing import transposed_bytes
from tuner.families.gemm.model import resources as gemm
from tuner.families.gemm.model.tiling import Operand

_PADDING_SHARE = 1 / 32  # on gfx950, of a 16-bit tile that is loaded straight into shared memory


def resources(tiling: ConvTiling, binary: Binary | None) -> gemm.Resources:
    held = gemm.resources(tiling, binary)
    if binary:
        return held
    shared = shared_bytes(tiling)
    return replace(held, shared_bytes=shared, resident=gemm.resident_blocks(tiling, shared, held.registers))


def shared_bytes(tiling: ConvTiling) -> Floats:
    """Unlike in a GEMM, one operand is often pipelined and the other not. NVIDIA's rule for GEMMs allows for that."""
    if not tiling.gpu.is_amd:
        return gemm.shared_bytes(tiling) - passes_through_tensor_memory(tiling) * tiling.a.tile_bytes
    a, b = (_ring_bytes(tiling, operand) for operand in tiling.operands)
    if tiling.op == CONV_BWD_WEIGHT:
        a = transposed_bytes(tiling, a) if tiling.on_matrix_units else tiling.a.tile_bytes
    return np.where(tiling.is_buffered(tiling.a) | tiling.is_buffered(tiling.b), a + b, np.maximum(a, b))


def passes_through_tensor_memory(tiling: ConvTiling) -> Mask:
    """Blackwell moves a 32-bit left operand there to transpose it, and so does not read it in place."""
    is_turned = tiling.arch.instruction == "tcgen05" and tiling.problem.element_bytes == 4 and not tiling.a.k_major
    return is_turned & tiling.warp_group & tiling.a.pipelined & (tiling.a.vector_bytes == 4)


def _ring_bytes(tiling: ConvTiling, operand: Operand) -> Floats:
    """A pipelined operand has a buffer for each stage in flight, and one more where it is copied asynchronously."""
    buffers = np.where(tiling.is_buffered(operand), tiling.stages - 1 + tiling.arch.async_copy, 1)
    is_padded = operand.direct & (tiling.problem.element_bytes == 2)
    return buffers * operand.tile_bytes * (1 + _PADDING_SHARE * is_padded)
