"""A few numbers that stand for a whole tensor, so that two processes can compare outputs of any size.

Every element is added into one bucket, under a random sign. The distance between two sketches then estimates the
distance between their tensors, wherever in them the difference lies.
"""

import torch

_BUCKETS = 251  # a prime, so that a tensor's columns spread over all of them
_CHUNK_ELEMENTS = _BUCKETS << 16
_NOT_FINITE = 1e4  # in place of a NaN or an infinity, so that one which only one side has shows
_LARGEST = 1e30


def sketch(tensor: torch.Tensor) -> list[float]:
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor.resolve_conj())
    totals = torch.zeros(_BUCKETS, dtype=torch.float64, device=tensor.device)
    generator = torch.Generator().manual_seed(0)
    for chunk in tensor.reshape(-1).split(_CHUNK_ELEMENTS):
        values = chunk.double().nan_to_num(_NOT_FINITE, _NOT_FINITE, -_NOT_FINITE).clamp(-_LARGEST, _LARGEST)
        rows = torch.nn.functional.pad(values, (0, -len(values) % _BUCKETS)).view(-1, _BUCKETS)
        signs = torch.randint(2, (len(rows), 1), generator=generator) * 2 - 1
        totals += (rows * signs.to(tensor.device)).sum(0)
    return totals.tolist()
