"""Whether a kernel's numbers are right."""

import torch

from tuner.inductor.binaries import Rejected

_TOLERANCES = {torch.float16: 4e-3, torch.bfloat16: 2e-2, torch.float32: 5e-4, torch.float64: 1e-9}
_FP8_TOLERANCE = 0.13
_CHUNK_ELEMENTS = 1 << 26  # so that checking a huge output needs little memory


def check_output(actual: torch.Tensor, expected: torch.Tensor, tolerance: float = 0.0) -> None:
    """Raise Rejected for a wrong output.

    An element may be off by a share of its own size plus the typical size, since sums cancel.
    """
    if actual.is_floating_point():
        tolerance = max(tolerance, _TOLERANCES.get(actual.dtype, _FP8_TOLERANCE))
    chunks = (tensor.reshape(-1).split(_CHUNK_ELEMENTS) for tensor in (actual, expected))
    wrong = sum(_count_wrong(ours, theirs, tolerance) for ours, theirs in zip(*chunks, strict=True))
    if wrong:
        raise Rejected(f"wrong numbers: {wrong:,} of {actual.numel():,} outputs differ from the reference")


def _count_wrong(actual: torch.Tensor, expected: torch.Tensor, tolerance: float) -> int:
    if not actual.is_floating_point():
        return int((actual != expected).sum())
    actual, expected = actual.float(), expected.float()
    typical = float(expected.abs().nan_to_num(0.0, 0.0).clamp(max=1e4).mean())  # masks hold huge values
    return int((~torch.isclose(actual, expected, rtol=tolerance, atol=tolerance * typical, equal_nan=True)).sum())
