"""Write the graph that `compile_fx_inner` is given as JSON, with one node on each line."""

import json
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch._guards import detect_fake_mode
from torch._inductor.utils import get_donated_idxs

from tuner.inductor.graphs.constants import write_constant
from tuner.inductor.graphs.errors import NotReplayable
from tuner.inductor.graphs.settings import changed_settings
from tuner.inductor.graphs.symbols import write_shape_env
from tuner.inductor.graphs.values import ValueWriter

# What Inductor's passes, lowerings and kernel names read, and cannot work out again.
_METADATA = (
    "original_aten",
    "eager_input_vals",
    "unbacked_bindings",
    "low_precision_pointwise_barrier",
    "should_fallback",
    "inductor_realize_to_strides",
    "user_visible_output_idxs",
    "original_output_strides",
)
_ANNOTATIONS = ("stream", "mempool", "mempool_device", "fallback_to_eager", "nested_region_config")


def describe_graph(
    gm: torch.fx.GraphModule, example_inputs: Sequence[Any], compile_kwargs: Mapping[str, Any], cpu_as_gpu: bool = False
) -> str:
    """The same text on every rank. Raises NotReplayable for a graph that holds Python objects.

    Call it where `compile_fx_inner` is called, and first: it reads the settings and tracing context then in force,
    and Inductor changes the graph. `cpu_as_gpu` writes a graph that was traced on the CPU as if it were on the GPU.
    """
    fake_mode = detect_fake_mode(example_inputs)
    writer = ValueWriter(cpu_as_gpu, fake_mode.shape_env if fake_mode else None)
    is_backward = bool(compile_kwargs.get("is_backward"))
    described = {
        "is_backward": is_backward,
        "is_inference": bool(compile_kwargs.get("is_inference")),
        "static_inputs": list(compile_kwargs.get("static_input_idxs") or ()),
        "donated_inputs": list(get_donated_idxs() or ()) if is_backward else [],
        "deterministic": torch.are_deterministic_algorithms_enabled(),
        "default_dtype": writer.write(torch.get_default_dtype()),
        "settings": {name: writer.write(value) for name, value in changed_settings().items()},
        "inputs": writer.write(list(example_inputs)),
        "module": _write_module(gm, writer, is_subgraph=False),
    }
    described["shapes"] = write_shape_env(writer.shape_env) if writer.shape_env and writer.wrote_symbols else None
    return _as_text(described) + "\n"


def _write_module(gm: torch.fx.GraphModule, writer: ValueWriter, is_subgraph: bool) -> dict[str, Any]:
    constants, subgraphs = {}, {}
    for name in dict.fromkeys(node.target for node in gm.graph.nodes if node.op == "get_attr"):
        attribute = operator.attrgetter(name)(gm)
        if isinstance(attribute, torch.fx.GraphModule):
            subgraphs[name] = _write_module(attribute, writer, is_subgraph=True)
        elif isinstance(attribute, torch.Tensor):
            constants[name] = write_constant(attribute, writer)
        else:
            raise NotReplayable(f"it holds a {type(attribute).__name__}, which a stored graph cannot hold")
    nodes = [_write_node(node, writer, is_subgraph) for node in gm.graph.nodes]
    return {"constants": constants, "subgraphs": subgraphs, "nodes": nodes}


def _write_node(node: torch.fx.Node, writer: ValueWriter, is_subgraph: bool) -> list[Any]:
    if node.op in ("call_module", "call_method"):
        raise NotReplayable(f"it calls {node.target}, which is no ATen op")
    metadata = {key: node.meta[key] for key in _METADATA if node.meta.get(key) is not None}
    annotations = {key: value for key, value in node.meta.get("custom", {}).items() if key in _ANNOTATIONS}
    if annotations:
        metadata["custom"] = annotations
    if node.op == "output" and node.meta.get("desc"):
        # Inductor rounds a 16-bit value that is saved for the backward, before the forward goes on with it.
        metadata["desc"] = [desc if _is_saved_for_backward(desc) else None for desc in node.meta["desc"]]
    # Inductor works out the outer graph's values from its inputs, but trusts those of a subgraph.
    if is_subgraph and "val" in node.meta and node.op != "get_attr":
        metadata["val"] = node.meta["val"]
    kwargs, meta = ({key: writer.write(value) for key, value in part.items()} for part in (node.kwargs, metadata))
    return [node.name, node.op, writer.write(node.target), writer.write(list(node.args)), kwargs, meta]


def _is_saved_for_backward(desc: Any) -> bool:
    return type(desc).__name__.startswith("SavedForBackwards")


def _as_text(value: Any, depth: int = 0) -> str:
    """Objects are spread over lines, and each item of a list of nodes or inputs stays on one."""
    indent = "\n" + " " * (depth + 1)
    if isinstance(value, dict) and value:
        items = [f"{json.dumps(key)}: {_as_text(item, depth + 1)}" for key, item in value.items()]
        return "{" + indent + f",{indent}".join(items) + "}"
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        return "[" + indent + f",{indent}".join(json.dumps(item, separators=(",", ":")) for item in value) + "]"
    return json.dumps(value)
