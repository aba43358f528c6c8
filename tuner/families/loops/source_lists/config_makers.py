"""The callables with which Inductor makes a pointwise or reduction config, and their arguments under our names."""

import ast
import functools

from autotune_configs.errors import InputError
from tuner.families.source_lists.config_calls import Signature, bind_arguments, callee, function_signature
from tuner.families.source_lists.files import InductorSource, SourceFile

POINTWISE_MAKERS = ("triton_config_fn", "triton_config_with_settings", "triton_config")

_ALIASES = {**dict.fromkeys(POINTWISE_MAKERS, "triton_config"), "InductorConfig": "Config"}
# For a tree that does not define these in the files that we read. `Config` is Triton's own.
_ASSUMED_SIGNATURES = {
    "triton_config": Signature(("size_hints", "x", "y", "z", "num_stages")),
    "triton_config_reduction": Signature(("size_hints", "x", "r", "num_stages", "num_warps")),
    "make_config": Signature(("x", "r", "num_warps", "num_stages")),
    "Config": Signature(("kwargs", "num_warps", "num_stages"), defaults={"num_warps": 4, "num_stages": 3}),
}
_KNOB_NAMES = {"x": "xblock", "y": "yblock", "z": "zblock", "r": "rblock", "z0_block": "zblock", "r0_block": "rblock"}
_NOT_KNOBS = ("size_hints", "register_intensive", "dynamic_scale_rblock", "reduction_hint", "warp_size")


def is_maker_call(node: ast.AST) -> bool:
    name = callee(node)
    return _ALIASES.get(name, name) in _ASSUMED_SIGNATURES


@functools.lru_cache(maxsize=16)
def maker_signature(name: str, file: SourceFile, source: InductorSource) -> Signature:
    """The signature of a maker that `file` calls, from this tree's own definition where it has one."""
    name = _ALIASES.get(name, name)
    if name == "make_config":  # it is nested in the function that calls it
        for node in ast.walk(file.module):
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return function_signature(node)
    elif name != "Config":
        found = source.definition(name)
        if found and isinstance(found[1], ast.FunctionDef):
            return function_signature(found[1])
    return _ASSUMED_SIGNATURES[name]


def knob_arguments(call: ast.Call, signature: Signature) -> dict[str, ast.expr]:
    """The arguments of a maker's call that set knobs, by the knobs' names."""
    arguments = bind_arguments(call, signature)
    if "kwargs" in arguments:
        blocks = arguments.pop("kwargs")
        arguments |= _dict_items(blocks)
    return {_KNOB_NAMES.get(name, name): value for name, value in arguments.items() if name not in _NOT_KNOBS}


def _dict_items(node: ast.expr) -> dict[str, ast.expr]:
    """Read `{"XBLOCK": 64}` or `dict(XBLOCK=64)`, with the keys in lower case."""
    match node:
        case ast.Dict(keys, values):
            names = [str(key.value).lower() for key in keys if isinstance(key, ast.Constant)]
            if len(names) == len(values):
                return dict(zip(names, values, strict=True))
        case ast.Call(ast.Name("dict"), [], keywords):
            return {(keyword.arg or "**").lower(): keyword.value for keyword in keywords}
    raise InputError("its blocks are computed when Inductor runs")
