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


def make_arguments(
    described: Sequence[Argument], device: torch.device, floats: tuple[float, float] | None = None
) -> list[Any]:
    """Random tensors of the same layout. Integers keep within their bounds, and are 0 where none are known.

    Floats are normally distributed, or uniformly within the range `floats`.
    """
    specs = {index: spec for index, spec in enumerate(described) if isinstance(spec, TensorSpec)}
    needed_bytes: dict[object, int] = {}
    for index, spec in specs.items():
        owner = _owner(index, spec)
        needed_bytes[owner] = max(needed_bytes.get(owner, 0), (spec.offset + _span(spec)) * _dtype(spec).itemsize)
    storages: dict[object, torch.UntypedStorage] = {}
    made: list[Any] = list(described)
    for index, spec in specs.items():
        owner, place = _owner(index, spec), torch.device("cpu") if spec.on_cpu else device
        if owner not in storages:
            storages[owner] = torch.zeros(needed_bytes[owner], dtype=torch.uint8, device=place).untyped_storage()
        if place.type != "meta":  # filled as one run, since its strides may overlap or leave gaps
            _fill(_view(storages[owner], spec, (_span(spec),), (1,)), spec, floats)
        made[index] = _view(storages[owner], spec, spec.size, spec.stride)
    return made


def _describe(tensor: torch.Tensor, storage: int | None, with_bounds: bool) -> TensorSpec:
    bounds, ascending, mean = None, False, None
    if with_bounds and tensor.dtype in (torch.int32, torch.int64) and tensor.numel() and not tensor.is_meta:
        bounds = (int(tensor.min()), int(tensor.max()))
        ascending = tensor.dim() == 1 and bounds[0] < bounds[1] and bool((tensor[1:] >= tensor[:-1]).all())
        if tensor.dtype == torch.int32 and tensor.dim() == 3:
            mean = round(float(tensor.float().mean()), 2)
    dtype, size, stride = str(tensor.dtype).removeprefix("torch."), tuple(tensor.shape), tuple(tensor.stride())
    return TensorSpec(dtype, size, stride, tensor.storage_offset(), storage, False, bounds, ascending, mean)


def _owner(index: int, spec: TensorSpec) -> object:
    return ("alone", index) if spec.storage is None else spec.storage


def _dtype(spec: TensorSpec) -> torch.dtype:
    return getattr(torch, spec.dtype)


def _span(spec: TensorSpec) -> int:
    """How many elements of storage a tensor reaches over, from its first."""
    if 0 in spec.size:
        return 0
    return 1 + sum((size - 1) * stride for size, stride in zip(spec.size, spec.stride, strict=True))


def _view(storage: torch.UntypedStorage, spec: TensorSpec, size: Sequence[int], stride: Sequence[int]) -> torch.Tensor:
    return torch.empty(0, dtype=_dtype(spec), device=storage.device).set_(storage, spec.offset, size, stride)


def _fill(run: torch.Tensor, spec: TensorSpec, floats: tuple[float, float] | None) -> None:
    if run.dtype == torch.bool:
        run.bernoulli_(0.9)  # a mask that hides nearly all would spare the kernel its loads
    elif run.is_floating_point() or run.is_complex():
        drawn = run if run.element_size() > 1 else torch.empty_like(run, dtype=torch.float16)  # torch draws no fp8
        run.copy_(drawn.uniform_(*floats) if floats else drawn.normal_())
    elif spec.bounds and spec.ascending:
        run.copy_(torch.linspace(*spec.bounds, len(run), dtype=torch.float64, device=run.device).round())
    elif spec.bounds:
        low, high = spec.bounds
        high = min(high, torch.iinfo(run.dtype).max, 2**63 - 2)
        run.copy_(torch.randint(min(low, high), high + 1, run.shape, device=run.device))
