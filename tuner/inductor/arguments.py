"""From a call's real arguments to their description in a capture, and from that to made-up ones."""

from collections.abc import Sequence
from typing import Any

import torch

from tuner.captures.model import Argument, TensorSpec


def describe_arguments(values: Sequence[Any], with_bounds: bool = False) -> tuple[Argument, ...]:
    """`with_bounds` reads the integer tensors, which waits for the GPU. What is no tensor or number becomes None."""
    storages = [value.untyped_storage()._cdata if torch.is_tensor(value) else None for value in values]
    firsts: dict[int | None, int] = {}
    shared = {storage for index, storage in enumerate(storages) if firsts.setdefault(storage, index) != index}
    described: list[Argument] = []
    for value, storage in zip(values, storages, strict=True):
        if torch.is_tensor(value):
            described.append(_describe(value, firsts[storage] if storage in shared else None, with_bounds))
        else:
            described.append(value if isinstance(value, bool | int | float) else None)
    return tuple(described)


def make_arguments(described: Sequence[Argument], device: torch.device) -> list[Any]:
    """Random tensors of the same layout. Integers keep within their bounds, and are 0 where none are known."""
    storages: dict[object, torch.UntypedStorage] = {}
    specs = {index: spec for index, spec in enumerate(described) if isinstance(spec, TensorSpec)}
    needed: dict[object, int] = {}
    for index, spec in specs.items():
        owner = _owner(index, spec)
        needed[owner] = max(needed.get(owner, 0), _span(spec) * _dtype(spec).itemsize)
    made: list[Any] = list(described)
    for index, spec in specs.items():
        owner, place = _owner(index, spec), torch.device("cpu") if spec.on_cpu else device
        if owner not in storages:
            storages[owner] = _filled(spec, -(-needed[owner] // _dtype(spec).itemsize), place).untyped_storage()
        empty = torch.empty(0, dtype=_dtype(spec), device=place)
        made[index] = empty.set_(storages[owner], spec.offset, spec.size, spec.stride)
    return made


def _describe(tensor: torch.Tensor, storage: int | None, with_bounds: bool) -> TensorSpec:
    bounds, ascending = None, False
    if with_bounds and tensor.dtype in (torch.int32, torch.int64) and tensor.numel() and not tensor.is_meta:
        bounds = (int(tensor.min()), int(tensor.max()))
        ascending = tensor.dim() == 1 and bounds[0] < bounds[1] and bool((tensor[1:] >= tensor[:-1]).all())
    dtype, size, stride = str(tensor.dtype).removeprefix("torch."), tuple(tensor.shape), tuple(tensor.stride())
    return TensorSpec(dtype, size, stride, tensor.storage_offset(), storage, False, bounds, ascending)


def _owner(index: int, spec: TensorSpec) -> object:
    return ("alone", index) if spec.storage is None else spec.storage


def _dtype(spec: TensorSpec) -> torch.dtype:
    return getattr(torch, spec.dtype)


def _span(spec: TensorSpec) -> int:
    """How many elements of storage a tensor reaches over."""
    if 0 in spec.size:
        return spec.offset
    return spec.offset + 1 + sum((size - 1) * stride for size, stride in zip(spec.size, spec.stride, strict=True))


def _filled(spec: TensorSpec, count: int, device: torch.device) -> torch.Tensor:
    dtype = _dtype(spec)
    if device.type == "meta":
        return torch.empty(count, dtype=dtype, device=device)
    if dtype == torch.bool:
        return torch.rand(count, device=device) < 0.9  # a mask that hides nearly all would spare the kernel its loads
    if dtype.is_floating_point or dtype.is_complex:
        drawn = dtype if dtype.itemsize > 1 else torch.float16  # torch draws no fp8
        return torch.randn(count, dtype=drawn, device=device).to(dtype)
    low, high = spec.bounds or (0, 0)
    if spec.ascending:
        return torch.linspace(low, high, count, dtype=torch.float64, device=device).round().to(dtype)
    return torch.randint(low, min(high + 1, 2**63 - 1), (count,), device=device).to(dtype)
