"""Run a graph's wrapper without doing its work, and note each kernel that it launches and each library call."""

import functools
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
import torch._inductor.lowering  # importing it fills `extern_kernels`
from msgspec.structs import replace
from torch.utils._python_dispatch import TorchDispatchMode

from tuner.captures.model import Argument, TensorSpec
from tuner.inductor.arguments import describe_arguments, make_arguments
from tuner.inductor.dry_wrapper import UNKNOWN, dry_wrapper
from tuner.inductor.kernel_source import is_written, pointer_dtype, signature_of
from tuner.inductor.output_code import OTHER_CHECKS, OutputCode

_META = torch.device("meta")
_UNKNOWN_DTYPE = torch.bits16  # of what an unknown op returned, until a kernel or a library call tells
_ALLOCATORS = ("empty_strided_cuda", "empty_strided_cpu", "empty_strided_cpu_pinned", "empty_strided_p2p")
_reinterpret = torch._C._dynamo.guards._reinterpret_tensor


@dataclass
class Launch:
    """The launches of one Triton kernel with one set of sizes."""

    index: int  # of the kernel in its code
    name: str
    source: str
    args: dict[str, Any]  # meta tensors and numbers, by the kernel's names for them
    described: tuple[Argument, ...]
    count: int = 0


class AtenCall(NamedTuple):
    op: Any
    args: Sequence[Any]
    kwargs: dict[str, Any]

    @property
    def name(self) -> str:
        return self.op.overloadpacket.__name__


@dataclass
class LibraryCall:
    """The calls of one function that is no generated kernel, with one set of sizes."""

    name: str  # as the wrapper spells it, such as `extern_kernels.mm`
    args: list[Any]  # with the values of its keywords
    tf32: bool
    aten_calls: list[AtenCall] = field(default_factory=list)  # what it came to; none if the op is unknown here
    result: Any = None
    count: int = 0


class Observer:
    """Runs a wrapper on meta tensors, which gives every size and call count. Runs add up."""

    def __init__(self, code: OutputCode, tf32: bool = False) -> None:
        self.launches: dict[Hashable, Launch] = {}
        self.library_calls: dict[Hashable, LibraryCall] = {}
        self.other_launches: Counter[str] = Counter()  # of kernels that are not Triton's, by variable
        self.unsized: Counter[str] = Counter()  # calls whose sizes are unknown, by the wrapper's name for them
        self._code, self._tf32 = code, tf32
        self._signatures = [signature_of(source) for source in code.sources]
        self._inputs: dict[int, TensorSpec] = {}  # by storage, while they hold the values that were recorded
        self._count = 1
        self._scope = self._load()

    def run(self, inputs: Sequence[Argument], count: int = 1) -> None:
        specs = [replace(spec, on_cpu=False) if isinstance(spec, TensorSpec) else spec for spec in inputs]
        values = make_arguments(specs, _META)
        self._count, self._inputs = count, {}
        for value, spec in zip(values, specs, strict=True):
            if isinstance(spec, TensorSpec) and spec.bounds:
                self._inputs[_storage(value)] = spec
        self._scope["call"](list(values))

    def library(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        values = [*args, *kwargs.values()]
        if any(value is UNKNOWN for value in values):
            self.unsized[name] += self._count
            return UNKNOWN
        sizes = (name, *map(_layout, values))
        is_new = sizes not in self.library_calls
        call = self.library_calls.setdefault(sizes, LibraryCall(name, values, self._tf32))
        call.count += self._count
        if "out" in kwargs and not is_new:
            return kwargs["out"]
        try:
            function = eval(name, self._scope)
            with _AtenRecorder(call.aten_calls if is_new else []):
                call.result = function(*_with_known_dtypes(args, values), **kwargs)
        except Exception:
            return kwargs.get("out", UNKNOWN)
        return call.result

    def failed(self, callee: str) -> Any:
        if callee:
            self.unsized[callee] += self._count
        return UNKNOWN

    def shaped(self, value: Any, size: Sequence[int], stride: Sequence[int], *rest: Any) -> torch.Tensor:
        """The tensor with the sizes that the wrapper expects. A meta kernel need not give a GPU's strides."""
        if torch.is_tensor(value):
            return _reinterpret(value, size, stride, 0)
        dtype = rest[0] if rest and isinstance(rest[0], torch.dtype) else _UNKNOWN_DTYPE
        return _empty(size, stride, dtype)

    def scalar(self, tensor: Any) -> bool | int | float:
        if tensor is UNKNOWN or tensor.is_floating_point():
            return 0.5
        spec = self._inputs.get(_storage(tensor))
        return spec.bounds[1] if spec and spec.bounds else 1

    def _load(self) -> dict[str, Any]:
        code = self._code
        scope: dict[str, Any] = {"__name__": "wrapper", "_dry": self}
        exec(dry_wrapper(code.wrapper(), {*code.variables, *code.other_kernels}), scope)
        scope |= code.constants(_META)
        scope |= dict.fromkeys(_ALLOCATORS, _empty) | dict.fromkeys(OTHER_CHECKS, _nothing)
        scope |= {
            "device": lambda *args, **kwargs: _META,
            "get_raw_stream": _nothing,
            "copy_if_misaligned": lambda tensor: tensor,
            "reinterpret_tensor": self._view,
        }
        for index, variable in enumerate(code.variables):
            scope[variable] = _Kernel(functools.partial(self._launch, index))
        for variable in code.other_kernels:
            scope[variable] = _Kernel(functools.partial(self._launch_other, variable))
        return scope

    def _view(self, base: Any, size: Sequence[int], stride: Sequence[int], offset: int = 0) -> torch.Tensor:
        return self.shaped(base, size, stride) if base is UNKNOWN else _reinterpret(base, size, stride, offset)

    def _launch(self, index: int, *args: Any) -> None:
        signature = self._signatures[index]
        if any(value is UNKNOWN for value in args):
            self.unsized[self._code.variables[index]] += self._count
            return
        sizes = (index, *(value.numel() for value in args if isinstance(value, torch.Tensor)))
        if sizes not in self.launches:
            named = {name: _as_declared(value, signature[name]) for name, value in zip(signature, args, strict=False)}
            described = self._described([*named.values(), *args[len(named) :]])
            self.launches[sizes] = Launch(index, self._code.names[index], self._code.sources[index], named, described)
        self.launches[sizes].count += self._count
        if self._inputs:
            for name, value in zip(signature, args, strict=False):
                if is_written(name) and isinstance(value, torch.Tensor):
                    self._inputs.pop(_storage(value), None)

    def _launch_other(self, variable: str, *_: Any) -> None:
        self.other_launches[variable] += self._count

    def _described(self, values: list[Any]) -> tuple[Argument, ...]:
        """An argument that is one of the graph's inputs keeps what was recorded of that input's values."""
        described = list(describe_arguments(values))
        for position, spec in enumerate(described):
            if not isinstance(spec, TensorSpec):
                continue
            recorded = self._inputs.get(_storage(values[position]))
            if recorded and recorded.dtype == spec.dtype:
                described[position] = spec.with_values_of(recorded)
        return tuple(described)


class _Kernel:
    """Stands for a kernel. A wrapper calls one directly or through a method, by its kind."""

    def __init__(self, on_launch: Any) -> None:
        self._on_launch = on_launch

    def __call__(self, *args: Any, **options: Any) -> None:
        self._on_launch(*args)

    def __getattr__(self, method: str) -> "_Kernel":
        return self


class _AtenRecorder(TorchDispatchMode):
    def __init__(self, calls: list[AtenCall]) -> None:
        super().__init__()
        self._calls = calls

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self._calls.append(AtenCall(func, args, kwargs or {}))
        return func(*args, **kwargs or {})


def _empty(size: Sequence[int], stride: Sequence[int], dtype: torch.dtype, *_: Any, **__: Any) -> torch.Tensor:
    return torch.empty_strided(size, stride, dtype=dtype, device=_META)


def _nothing(*_: Any) -> None:
    pass


def _storage(tensor: torch.Tensor) -> int:
    return tensor.untyped_storage()._cdata


def _layout(value: Any) -> Hashable:
    if isinstance(value, torch.Tensor):
        return value.shape, value.stride(), value.dtype
    if isinstance(value, list | tuple):
        return tuple(map(_layout, value))
    return repr(value)


def _as_declared(value: Any, kind: str) -> Any:
    if not isinstance(value, torch.Tensor) or value.dtype != _UNKNOWN_DTYPE:
        return value
    return _empty(value.shape, value.stride(), pointer_dtype(kind) or torch.float32)


def _with_known_dtypes(args: Sequence[Any], all_values: Sequence[Any]) -> list[Any]:
    """A library call's operand of unknown dtype is taken to have that of the first other one."""
    dtypes = [value.dtype for value in all_values if torch.is_tensor(value) and value.dtype != _UNKNOWN_DTYPE]
    known = list(args)
    for position, value in enumerate(args):
        if dtypes and torch.is_tensor(value) and value.dtype == _UNKNOWN_DTYPE:
            known[position] = _empty(value.shape, value.stride(), dtypes[0])
    return known
