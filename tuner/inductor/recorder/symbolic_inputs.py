"""Works out the inputs of a forward or backward graph that never runs, from the call of Dynamo's graph."""

from collections.abc import Sequence
from typing import Any

import sympy
import torch
from torch._inductor import config as inductor_config

from tuner.captures.model import Argument, TensorSpec
from tuner.inductor.arguments import describe_arguments

_PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)


def inputs_of_call(example_inputs: Sequence[Any], fakes: Sequence[Any], args: Sequence[Any]) -> tuple[Argument, ...]:
    """Describe `example_inputs` as they would be when Dynamo's graph, compiled for `fakes`, is called with `args`.

    An integer tensor gets its bounds if it is one of `args` or a view of one. Those that a graph computes have none.
    """
    values = _symbol_values(fakes, args)
    real = {_storage(fake): arg for fake, arg in zip(fakes, args, strict=True) if type(arg) in _PLAIN_TENSORS}
    described: list[Argument] = []
    for example in example_inputs:
        if isinstance(example, torch.Tensor):
            described.append(_tensor(example, values, real.get(_storage(example))))
        elif isinstance(example, torch.SymInt | int):
            described.append(_evaluated(example, values))
        else:
            described.append(None)
    return tuple(described)


def _symbol_values(fakes: Sequence[Any], args: Sequence[Any]) -> dict[sympy.Symbol, sympy.Integer]:
    pairs: list[tuple[Any, Any]] = []
    for fake, arg in zip(fakes, args, strict=True):
        if isinstance(fake, torch.Tensor):
            pairs += zip(_numbers_of(fake), _numbers_of(arg), strict=True)
        else:
            pairs.append((fake, arg))
    return {size.node.expr: sympy.Integer(value) for size, value in pairs if isinstance(size, torch.SymInt)}


def _numbers_of(tensor: torch.Tensor) -> tuple[Any, ...]:
    return (*tensor.shape, *tensor.stride(), tensor.storage_offset())


def _tensor(example: torch.Tensor, values: dict[Any, Any], real: torch.Tensor | None) -> TensorSpec:
    size = tuple(_evaluated(length, values) for length in example.shape)
    stride = tuple(_evaluated(step, values) for step in example.stride())
    bounds, ascending, mean = None, False, None
    if real is not None and real.dtype == example.dtype and not real.is_floating_point():
        (seen,) = describe_arguments([real], with_bounds=True)
        assert isinstance(seen, TensorSpec)
        bounds, ascending, mean = seen.bounds, seen.ascending and seen.size == size, seen.mean
    return TensorSpec(
        dtype=str(example.dtype).removeprefix("torch."),
        size=size,
        stride=stride,
        offset=_evaluated(example.storage_offset(), values),
        on_cpu=example.device.type == "cpu",
        bounds=bounds,
        ascending=ascending,
        mean=mean,
    )


def _evaluated(size: Any, values: dict[Any, Any]) -> int:
    if not isinstance(size, torch.SymInt):
        return size
    expression = size.node.expr.xreplace(values)
    # What is left depends on a tensor's values, as the size of `nonzero` does. Inductor assumes this much for it.
    assumed = sympy.Integer(inductor_config.unbacked_symint_fallback)
    return int(expression.xreplace(dict.fromkeys(expression.free_symbols, assumed)))


def _storage(fake: torch.Tensor) -> int:
    return fake.untyped_storage()._cdata
