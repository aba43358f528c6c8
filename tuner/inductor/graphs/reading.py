"""Build a stored graph again, to run it eagerly or to hand it to Inductor."""

import contextlib
import json
from collections.abc import Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any
from unittest import mock

import msgspec
import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._guards import TracingContext, tracing
from torch._inductor import compile_fx, config
from torch._inductor.utils import BoxedBool
from torch._inductor.virtualized import V
from torch._subclasses.fake_tensor import is_fake
from torch.utils._python_dispatch import _disable_current_modes

from tuner.captures.model import Argument, TensorSpec
from tuner.inductor.arguments import make_arguments
from tuner.inductor.graphs.constants import read_constant
from tuner.inductor.graphs.errors import NotReplayable
from tuner.inductor.graphs.symbols import Symbols
from tuner.inductor.graphs.values import ValueReader

GPU = torch.device("cuda", 0)

_UPDATES = ({"op": "aten.copy_.default"}, {"op": "aten.set_.source_Tensor"})


class StoredGraph:
    """What `describe_graph` wrote. Inductor changes a graph that it compiles, so each use builds a new one."""

    def __init__(self, text: str, tf32: bool = False) -> None:
        try:
            self._described = json.loads(text)
        except ValueError as error:
            raise NotReplayable(f"its stored graph is damaged: {error}") from None
        self._tf32 = tf32

    @property
    def settings(self) -> dict[str, Any]:
        """The Inductor settings that the user changed."""
        reader = self._reader(GPU)
        known = config.get_config_copy()
        return {name: reader.read(value) for name, value in self._described["settings"].items() if name in known}

    @property
    def updated_inputs(self) -> list[int]:
        """The inputs that the graph writes into. After AOTAutograd, only a `copy_` or a `set_` of one does."""
        nodes = self._described["module"]["nodes"]
        written = [args[0] for _, _, target, args, _, _ in nodes if target in _UPDATES]
        names = [name for name, op, *_ in nodes if op == "placeholder"]
        return [index for index, name in enumerate(names) if {"node": name} in written]

    def inputs(self, device: torch.device, call: Sequence[Argument] | None = None) -> list[Any]:
        """Made-up inputs like those of a call; without one, of the sizes that the graph was compiled for."""
        examples = self._reader(GPU).read(self._described["inputs"])
        specs = list(call or map(_at_its_hints, examples))
        for index, (spec, example) in enumerate(zip(specs, examples, strict=True)):
            if isinstance(spec, TensorSpec):
                specs[index] = msgspec.structs.replace(spec, on_cpu=example.device.type == "cpu")
        return make_arguments(specs, device)

    def eager(self, device: torch.device) -> torch.fx.GraphModule:
        with _disable_current_modes():
            module = _build(self._described["module"], self._reader(device), stood_in=False)
        compile_fx.view_to_reshape(module)  # an eager op may lay out its result otherwise than the traced one did
        for part in module.modules():
            part.recompile()
        return module

    def compile(self, settings: Mapping[str, Any], device: torch.device = GPU, stood_in: bool = False) -> Any:
        """Run `compile_fx_inner` as the program did, with `settings` over the user's own, and without cudagraphs.

        The result takes a list of inputs, which it empties. With `stood_in` nothing is put on the GPU.
        """
        described, reader = self._described, self._reader(device)
        with _disable_current_modes(), self.global_state(), config.patch({**self.settings, **settings}):
            module, examples = _build(described["module"], reader, stood_in), reader.read(described["inputs"])
            for node, example in zip(module.graph.find_nodes(op="placeholder"), examples, strict=True):
                node.meta["val"] = example
            context = TracingContext(reader.fake_mode)
            context.fw_metadata = SimpleNamespace(bw_donated_idxs=described["donated_inputs"])
            with torch.no_grad(), enable_python_dispatcher(), V.set_fake_mode(reader.fake_mode), tracing(context):
                return compile_fx.compile_fx_inner(
                    module,
                    examples,
                    static_input_idxs=described["static_inputs"],
                    is_backward=described["is_backward"],
                    is_inference=described["is_inference"],
                    cudagraphs=BoxedBool(False),
                )

    @contextlib.contextmanager
    def global_state(self) -> Iterator[None]:
        """Switches outside Inductor's settings that its lowerings, or the library, read."""
        matmul = torch.backends.cuda.matmul
        tf32, dtype = matmul.allow_tf32, torch.get_default_dtype()
        deterministic = self._described["deterministic"]
        matmul.allow_tf32 = self._tf32
        torch.set_default_dtype(self._reader(GPU).read(self._described["default_dtype"]))
        try:
            with mock.patch("torch.are_deterministic_algorithms_enabled", lambda: deterministic):
                yield
        finally:
            matmul.allow_tf32 = tf32
            torch.set_default_dtype(dtype)

    def _reader(self, device: torch.device) -> ValueReader:
        return ValueReader(Symbols(self._described["shapes"]), device)


def _build(written: dict[str, Any], reader: ValueReader, stood_in: bool) -> torch.fx.GraphModule:
    attributes: dict[str, Any] = {}
    for name, subgraph in written["subgraphs"].items():
        attributes[name] = _build(subgraph, reader, stood_in)
    for name, constant in written["constants"].items():
        attributes[name] = read_constant(constant, reader, stood_in)
    graph = torch.fx.Graph()
    nodes: dict[str, torch.fx.Node] = {}
    for name, op, target, args, kwargs, meta in written["nodes"]:
        keywords = {key: reader.read(value, nodes) for key, value in kwargs.items()}
        node = nodes[name] = graph.create_node(op, reader.read(target), tuple(reader.read(args, nodes)), keywords, name)
        node.meta = {key: reader.read(value) for key, value in meta.items()}
        if op == "get_attr" and target in written["constants"]:
            constant = attributes[target]
            node.meta["val"] = constant if is_fake(constant) else reader.fake_mode.from_tensor(constant)
    return torch.fx.GraphModule(attributes, graph)


def _at_its_hints(example: Any) -> Argument:
    if not isinstance(example, torch.Tensor):
        return _hint(example)
    size, stride = (tuple(map(_hint, numbers)) for numbers in (example.shape, example.stride()))
    return TensorSpec(str(example.dtype).removeprefix("torch."), size, stride, _hint(example.storage_offset()))


def _hint(number: Any) -> Any:
    if not isinstance(number, torch.SymInt | torch.SymFloat | torch.SymBool):
        return number
    if number.node.hint is None:
        raise NotReplayable("it never ran, and its sizes depend on the data")
    return number.node.hint
