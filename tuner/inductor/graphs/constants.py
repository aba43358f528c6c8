"""A graph's constant tensors. They may be weights, so only those that Inductor inlines keep their values."""

from typing import Any

import msgspec
import torch
from torch._inductor.graph import GraphLowering
from torch._subclasses.fake_tensor import is_fake, unset_fake_temporarily
from torch.utils._python_dispatch import _disable_current_modes

from tuner.captures.model import TensorSpec
from tuner.inductor.arguments import describe_arguments, make_arguments
from tuner.inductor.graphs.errors import NotReplayable
from tuner.inductor.graphs.values import ValueReader, ValueWriter


def write_constant(tensor: torch.Tensor, writer: ValueWriter) -> dict[str, Any]:
    if is_fake(tensor):
        raise NotReplayable("one of its constants is a fake tensor")
    writer.write(tensor)  # refuses a sparse one
    with unset_fake_temporarily(), _disable_current_modes():
        (spec,) = describe_arguments([tensor], with_bounds=True)
        assert isinstance(spec, TensorSpec)
        spec = msgspec.structs.replace(spec, on_cpu=not writer.on_gpu(tensor.device))
        written = {"layout": msgspec.to_builtins(spec)}
        if tensor.dim() == 0 or GraphLowering.can_inline_constant(tensor):
            written["values"] = writer.write(tensor.tolist())
    return written


def read_constant(written: dict[str, Any], reader: ValueReader, stood_in: bool) -> torch.Tensor:
    """The same made-up values every time, so that generated code and its eager reference agree."""
    spec = msgspec.convert(written["layout"], TensorSpec)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        (tensor,) = make_arguments([spec], torch.device("cpu"))
    if "values" in written:
        values = torch.tensor(reader.read(written["values"]), dtype=tensor.dtype)
        tensor = values if 0 in spec.stride else tensor.copy_(values)
    if spec.on_cpu:
        return tensor
    if stood_in:
        return _stand_in_for(tensor, reader)
    moved = torch.empty(0, dtype=torch.uint8).set_(tensor.untyped_storage()).to(reader.device)
    return moved.view(tensor.dtype).as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())


def real_values(constant: torch.Tensor) -> torch.Tensor:
    """The tensor on the CPU that a constant stands in for, or else the constant itself."""
    return getattr(constant, "stands_in_for", constant)


def _stand_in_for(tensor: torch.Tensor, reader: ValueReader) -> torch.Tensor:
    """A fake tensor on the absent GPU. It answers for its values, since Inductor inlines those of a small one."""
    with reader.fake_mode:
        fake: Any = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=reader.device)
    fake.stands_in_for, fake.item, fake.tolist = tensor, tensor.item, tensor.tolist
    return fake
