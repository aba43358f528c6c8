"""Inductor's output code for one graph: its kernels, and the wrapper that launches them."""

import ast
import contextlib
import functools
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch

from tuner.captures.model import TensorSpec
from tuner.inductor.arguments import make_arguments
from tuner.inductor.kernel_source import load_kernel

OnLaunch = Callable[[int, list[Any]], object]  # a kernel's index, and its arguments

SIZE_CHECKS = ("assert_size_stride", "assert_tensor_metadata")
OTHER_CHECKS = ("assert_size_stride_grouped", "assert_alignment")

_HARNESS = ("get_args", "benchmark_compiled_module")  # for running the file as a script


class OutputCode:
    """Making one only reads the text. Without `constants`, a run makes up the graph's constant tensors."""

    def __init__(self, code: str, constants: dict[str, torch.Tensor] | None = None) -> None:
        self.code, self._constants = code, constants
        self.variables: list[str] = []  # what the wrapper calls each Triton kernel
        self.names: list[str] = []  # what each one's source calls it, which differs for a user's own kernel
        self.sources: list[str] = []
        self.other_kernels: dict[str, str] = {}  # by variable: what compiles it, such as `cpp_pybinding`
        for node in ast.parse(code).body:
            self._note_definition(node)

    def autotuner(self, index: int) -> Any:
        return load_kernel(self.names[index], self.sources[index])

    def wrapper(self) -> ast.Module:
        """A new syntax tree of the wrapper, without its kernels and whatever needs a GPU to be defined."""
        return ast.Module([node for node in ast.parse(self.code).body if _is_of_wrapper(node)], [])

    def constants(self, device: torch.device) -> dict[str, torch.Tensor]:
        if self._constants is not None:
            return {name: tensor.to(device) for name, tensor in self._constants.items()}
        specs = self._constant_specs
        return dict(zip(specs, make_arguments(list(specs.values()), device), strict=True))

    def run(self, inputs: list[Any], device: torch.device, on_launch: OnLaunch) -> Any:
        """Run the wrapper on `device`, with `on_launch` in place of each Triton kernel."""
        text = re.sub(r"device\(type='cuda', index=\d+\)", f"device({str(device)!r})", ast.unparse(self.wrapper()))
        scope: dict[str, Any] = {"__name__": "wrapper"}
        exec(text, scope)
        scope |= self.constants(device)
        scope |= {
            "empty_strided_cuda": functools.partial(_marked, device),
            "get_raw_stream": lambda index: 0,
            **dict.fromkeys(SIZE_CHECKS + OTHER_CHECKS, _skip),
            "copy_if_misaligned": lambda tensor: tensor,
        }
        for index, variable in enumerate(self.variables):
            scope[variable] = SimpleNamespace(run=functools.partial(_launch, on_launch, index))
        with mock.patch("torch.cuda._DeviceGuard", contextlib.nullcontext), mock.patch("torch.cuda.set_device"):
            return scope["call"](list(inputs))

    @functools.cached_property
    def _constant_specs(self) -> dict[str, TensorSpec]:
        """Only the code's benchmark harness tells the sizes of its constants."""
        specs = {}
        for name in re.findall(r"^    global (\w+)$", self.code, re.MULTILINE):
            made = rf"^    {name} = rand_strided\((\(.*?\)), (\(.*?\)), .*dtype=torch\.(\w+)\)"
            if found := re.search(made, self.code, re.MULTILINE):
                specs[name] = TensorSpec(found[3], ast.literal_eval(found[1]), ast.literal_eval(found[2]))
        return specs

    def _note_definition(self, node: ast.stmt) -> None:
        if not (isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)):
            return
        owner, _, compiler = ast.unparse(node.value.func).partition(".")
        if owner != "async_compile":
            return
        variable = ast.unparse(node.targets[0])
        if compiler != "triton":
            self.other_kernels[variable] = compiler
            return
        self.variables.append(variable)
        self.names.append(ast.literal_eval(node.value.args[0]))
        self.sources.append(ast.literal_eval(node.value.args[1]))


def _is_of_wrapper(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name not in _HARNESS
    line = ast.unparse(node)
    return not any(word in line for word in ("get_raw_stream", "async_compile", "empty_strided_cuda", "__main__"))


def _marked(device: torch.device, size: Any, stride: Any, dtype: torch.dtype) -> torch.Tensor:
    """Allocate a filled tensor, so that an element which a kernel fails to write has a known, unlikely value."""
    tensor = torch.empty_strided(size, stride, dtype=dtype, device=device)
    if device.type != "meta":
        tensor.untyped_storage().fill_(0x47)
    return tensor


def _launch(on_launch: OnLaunch, index: int, *args: Any, stream: int) -> None:
    on_launch(index, list(args))


def _skip(*_: Any) -> None:
    """Do nothing, in place of the wrapper's checks of strides.

    Meta tensors, and a CPU's kernels, need not keep a GPU's strides.
    """
