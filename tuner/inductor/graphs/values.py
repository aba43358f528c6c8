"""A node's target, arguments and metadata as JSON.

None, booleans, integers, finite floats, strings and lists are themselves. Anything else is `{kind: content}`.
"""

import dataclasses
import math
import operator
import sys
from collections.abc import Callable
from typing import Any

import sympy
import torch
from torch._inductor import inductor_prims  # noqa: F401  It registers ops that graphs name.
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from tuner.inductor.graphs.errors import NotReplayable
from tuner.inductor.graphs.symbols import SYMBOLIC_TYPES, Symbols, write_expression

_TORCH_CONSTANTS = (torch.dtype, torch.layout, torch.memory_format)
# The Python functions that a graph calls on sizes and on tuples of results.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f"operator.{name}": getattr(operator, name) for name in operator.__all__ if name != "call"},
    **{f"math.{name}": getattr(math, name) for name in ("ceil", "floor", "trunc", "sqrt", "pow")},
    **{f"torch.{name}": value for name, value in vars(torch).items() if name.startswith(("sym_", "_sym_"))},
    "round": round,
}
_FUNCTION_NAMES = {id(function): name for name, function in _FUNCTIONS.items()}
# Their dataclasses say where a result holds a data-dependent size, and which outputs the backward pass reads.
_RECORD_MODULES = (
    "torch.fx.experimental.symbolic_shapes",
    "torch.utils._pytree",
    "torch._functorch._aot_autograd.descriptors",
)


class ValueWriter:
    def __init__(self, cpu_as_gpu: bool, shape_env: ShapeEnv | None) -> None:
        self._cpu_as_gpu = cpu_as_gpu
        self.shape_env = shape_env
        self.wrote_symbols = False

    def write(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, str):
            return value
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else {"float": str(value)}
        if isinstance(value, list):
            return [self.write(item) for item in value]
        kind, content = self._tagged(value)
        return {kind: content}

    def on_gpu(self, device: torch.device) -> bool:
        if device.type not in ("cuda", "cpu"):
            raise NotReplayable(f"it uses the device {device.type!r}")
        return device.type == "cuda" or self._cpu_as_gpu

    def _tagged(self, value: Any) -> tuple[str, Any]:
        if isinstance(value, torch.fx.Node):
            return "node", value.name
        if isinstance(value, torch._ops.OpOverload):
            return "op", str(value)
        if isinstance(value, torch._ops.HigherOrderOperator):
            if value.name().startswith("triton_kernel_wrapper"):
                raise NotReplayable("it calls a hand-written Triton kernel, which a stored graph cannot hold")
            return "op", f"higher_order.{value.name()}"
        if isinstance(value, tuple):
            return "tuple", self.write(list(value))
        if isinstance(value, dict):
            return "dict", [self.write(list(pair)) for pair in value.items()]
        if isinstance(value, slice):
            return "slice", self.write([value.start, value.stop, value.step])
        if isinstance(value, complex):
            return "complex", self.write([value.real, value.imag])
        if isinstance(value, _TORCH_CONSTANTS):
            return "torch", str(value).removeprefix("torch.")
        if isinstance(value, torch.device):
            return "device", "gpu" if self.on_gpu(value) else "cpu"
        if isinstance(value, torch.Tensor):
            return "tensor", self._layout(value)
        if isinstance(value, sympy.Basic):
            self.wrote_symbols = True
            return "expression", write_expression(value)
        for kind, (symbolic_type, _) in SYMBOLIC_TYPES.items():
            if isinstance(value, symbolic_type):
                self.shape_env, self.wrote_symbols = value.node.shape_env, True  # type: ignore[attr-defined]
                return kind, write_expression(value.node._expr)  # type: ignore[attr-defined]
        if id(value) in _FUNCTION_NAMES:
            return "function", _FUNCTION_NAMES[id(value)]
        if dataclasses.is_dataclass(value) and type(value).__module__ in _RECORD_MODULES:
            fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
            return "record", [type(value).__module__, type(value).__name__, *self.write(fields)]
        name = getattr(value, "__name__", type(value).__name__)
        raise NotReplayable(f"it holds the Python object {name!r}, which a stored graph cannot hold")

    def _layout(self, tensor: torch.Tensor) -> list[Any]:
        if tensor.layout != torch.strided or tensor.is_nested or tensor.is_quantized:
            raise NotReplayable("it uses a sparse, nested or quantized tensor")
        return self.write([tensor.dtype, tensor.device, [*tensor.shape], [*tensor.stride()], tensor.storage_offset()])


class ValueReader:
    """Reads what `ValueWriter` wrote. Tensors come back fake, and what was on the GPU goes on `device`."""

    def __init__(self, symbols: Symbols, device: torch.device) -> None:
        self.device = device
        self.fake_mode = FakeTensorMode(shape_env=symbols.env, allow_non_fake_inputs=True, static_shapes=True)
        self._symbols = symbols

    def read(self, written: Any, nodes: dict[str, torch.fx.Node] | None = None) -> Any:
        if isinstance(written, list):
            return [self.read(item, nodes) for item in written]
        if not isinstance(written, dict):
            return written
        ((kind, content),) = written.items()
        if kind == "node":
            return (nodes or {})[content]
        if kind == "expression":
            return self._symbols.expression(content)
        if kind in SYMBOLIC_TYPES:
            return self._symbols.number(kind, content)
        return self._untagged(kind, self.read(content, nodes))

    def _untagged(self, kind: str, content: Any) -> Any:
        match kind:
            case "op":
                return _op_named(content)
            case "tuple":
                return tuple(content)
            case "dict":
                return dict(content)
            case "slice":
                return slice(*content)
            case "float":
                return float(content)
            case "complex":
                return complex(*content)
            case "torch" if isinstance(getattr(torch, content, None), _TORCH_CONSTANTS):
                return getattr(torch, content)
            case "device":
                return self.device if content == "gpu" else torch.device("cpu")
            case "tensor":
                return self._fake_tensor(*content)
            case "function" if content in _FUNCTIONS:
                return _FUNCTIONS[content]
            case "record" if content[0] in _RECORD_MODULES:
                record = getattr(sys.modules[content[0]], content[1], None)
                if isinstance(record, type) and dataclasses.is_dataclass(record):
                    return record(*content[2:])
        raise NotReplayable(f"torch {torch.__version__} has no {kind} {content!r}")

    def _fake_tensor(self, dtype: torch.dtype, device: torch.device, size: Any, stride: Any, offset: Any) -> Any:
        with self.fake_mode, self._symbols.env.suppress_guards():
            if isinstance(offset, int) and offset == 0:
                return torch.empty_strided(size, stride, dtype=dtype, device=device)
            span = 1 + sum((length - 1) * step for length, step in zip(size, stride, strict=True))
            return torch.empty(offset + span, dtype=dtype, device=device).as_strided(size, stride, offset)


def _op_named(name: str) -> Any:
    try:
        op = operator.attrgetter(name)(torch.ops)
    except (AttributeError, RuntimeError):
        op = None
    if not isinstance(op, torch._ops.OperatorBase):
        raise NotReplayable(f"it calls {name.removesuffix('.default')}, an op that only the program itself defines")
    return op
