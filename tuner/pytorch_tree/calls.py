"""The calls by which Inductor's source spells a config: reading one, and writing one."""

import ast
import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict

from autotune_configs.configs import Config, make_config
from autotune_configs.errors import InputError
from tuner.families import OPS
from tuner.families.gemm.rules import AMD_DEFAULTS
from tuner.families.gemm.types import GemmConfig
from tuner.pytorch_tree.slots import Slot
from tuner.pytorch_tree.sources import Source, Sources

POINTWISE_HELPERS = ("triton_config_fn", "triton_config_with_settings", "triton_config")

_TILE = ("block_m", "block_n", "block_k", "num_stages", "num_warps")
# For a tree that calls these without defining them where we look. Its own definitions come first.
_USUAL = {
    "GemmConfig": (_TILE, {}),
    "ROCmGemmConfig": ((*_TILE, "matrix_instr_nonkdim", "waves_per_eu", "kpack"), {"matrix_instr_nonkdim": 16}),
    "triton_config": (("size_hints", "x", "y", "z", "num_stages"), {}),
    "triton_config_reduction": (("size_hints", "x", "r", "num_stages", "num_warps"), {}),
    "make_config": (("x", "r", "num_warps", "num_stages"), {}),
    "Config": (("kwargs", "num_warps", "num_stages"), {"num_warps": 4, "num_stages": 3}),
}
_BLOCKS = {"x": "xblock", "y": "yblock", "z": "zblock", "r": "rblock", "z0_block": "zblock", "r0_block": "rblock"}
_NOT_KNOBS = ("size_hints", "register_intensive", "dynamic_scale_rblock", "reduction_hint", "warp_size")
_ARITHMETIC: dict[type, Callable[[int, int], int]] = {ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv}
_ROCM_STAGES = 2  # `get_backend_num_stages()`


@dataclass(frozen=True)
class _Signature:
    positional: tuple[str, ...]
    defaults: dict[str, int]
    keywords: tuple[str, ...] | None  # None when the definition was not found


def callee(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return None


def is_config_call(node: ast.AST) -> bool:
    return _defined_as(callee(node)) in _USUAL


def read_config(node: ast.expr, source: Source, sources: Sources, slot: Slot) -> Config:
    """Raises InputError with the reason where the entry is not made of constants."""
    kind = OPS[slot.op].config_type
    if slot.op == "persistent_reduction" and isinstance(node, ast.Constant):
        return make_config(kind, {"xblock": _value(node, sources, slot) or 0})
    if not isinstance(node, ast.Call) or not is_config_call(node):
        raise InputError("it is computed when Inductor runs")
    signature = _signature(_defined_as(callee(node)), source, sources)
    given = {_BLOCKS.get(name, name): value for name, value in _arguments(node, signature).items()}
    if slot.op == "persistent_reduction":
        given.pop("rblock", None)  # always the whole reduction
    values = {name: _value(value, sources, slot) for name, value in given.items() if name not in _NOT_KNOBS}
    knobs = {name: value for name, value in signature.defaults.items() if name in kind.__struct_fields__}
    knobs |= {name: value for name, value in values.items() if value is not None}
    if others := [name for name in knobs if name not in kind.__struct_fields__]:
        raise InputError(f"a config set cannot hold {others[0]}")
    return make_config(kind, knobs)


def spell_config(config: Config, helper: str, source: Source, sources: Sources) -> list[str]:
    """The arguments with which `helper` makes this config."""
    signature = _signature(_defined_as(helper), source, sources)
    if isinstance(config, GemmConfig):
        values, leading = asdict(config), [str(getattr(config, name)) for name in _TILE]
        usual = {"group_m": 8, **AMD_DEFAULTS, **signature.defaults}
        named = {name: value for name, value in values.items() if name not in _TILE and value != usual[name]}
    else:
        leading = ["size_hints"] if helper in POINTWISE_HELPERS else []
        leading += [str(value) for name, value in config.knobs().items() if name.endswith("block")]
        named = {name: value for name, value in config.knobs().items() if not name.endswith("block")}
    if lacking := [name for name in named if signature.keywords is not None and name not in signature.keywords]:
        raise InputError(f"its {helper} takes no {lacking[0]}, so it cannot hold {config}", source.path)
    return [*leading, *(f"{name}={value}" for name, value in named.items())]


def _defined_as(name: str | None) -> str:
    return "triton_config" if name in POINTWISE_HELPERS else "Config" if name == "InductorConfig" else name or ""


def _arguments(call: ast.Call, signature: _Signature) -> dict[str, ast.expr]:
    if len(call.args) > len(signature.positional):
        raise InputError("it has more arguments than are known")
    given = dict(zip(signature.positional, call.args, strict=False))
    given |= {keyword.arg or "**": keyword.value for keyword in call.keywords}
    match given.pop("kwargs", None):
        case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
            given |= {str(ast.literal_eval(key)).lower(): value for key, value in zip(keys, values, strict=True) if key}
        case ast.Call(ast.Name("dict"), [], keywords):
            given |= {(keyword.arg or "**").lower(): keyword.value for keyword in keywords}
        case ast.expr():
            raise InputError("its blocks are computed when Inductor runs")
    return given


def _value(node: ast.expr, sources: Sources, slot: Slot) -> int | None:
    match node:
        case ast.Constant(value) if value is None or type(value) is int:
            return value
        case ast.Attribute(attr="default_num_stages") if slot.vendor == "rocm":
            return _ROCM_STAGES
        case ast.IfExp(test, body, orelse) if (verdict := slot.passes(test)) is not None:
            return _value(body if verdict else orelse, sources, slot)
        case ast.Subscript(ast.Name("TRITON_MAX_BLOCK"), ast.Constant(axis)) if axis in _largest_blocks(sources):
            return _value(_largest_blocks(sources)[axis], sources, slot)
        case ast.Call(ast.Name("min"), [ast.Name("rnumel"), limit]):  # every block is clamped so
            return _value(limit, sources, slot)
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            first, second = _value(left, sources, slot), _value(right, sources, slot)
            if first and second:
                return _ARITHMETIC[type(sign)](first, second)
    raise InputError(f"{ast.unparse(node)} is known only when Inductor runs")


def _largest_blocks(sources: Sources) -> dict[Any, ast.expr]:
    for statement in (node for source in sources if source.path.name == "hints.py" for node in source.module.body):
        match statement:
            case ast.Assign([ast.Name("TRITON_MAX_BLOCK")], ast.Dict(keys, values)):
                return {
                    key.value: value for key, value in zip(keys, values, strict=True) if isinstance(key, ast.Constant)
                }
    return {}


@functools.lru_cache(maxsize=16)
def _signature(name: str, source: Source, sources: Sources) -> _Signature:
    found = sources.definition(name) if name != "Config" else None
    definition = _local_function(name, source) if name == "make_config" else found and found[1]
    if isinstance(definition, ast.FunctionDef):
        positional = tuple(argument.arg for argument in definition.args.args)
        return _Signature(positional, {}, (*positional, *(argument.arg for argument in definition.args.kwonlyargs)))
    signature = _dataclass_signature(definition, sources) if isinstance(definition, ast.ClassDef) else None
    return signature if signature and signature.positional[:5] == _TILE else _Signature(*_USUAL[name], None)


def _local_function(name: str, source: Source) -> ast.FunctionDef | None:
    return next((n for n in ast.walk(source.module) if isinstance(n, ast.FunctionDef) and n.name == name), None)


def _dataclass_signature(definition: ast.ClassDef, sources: Sources) -> _Signature:
    """Defaults differ between releases: ROCm's `kpack` was 2 in torch 2.11."""
    positional: list[str] = []
    keywords: list[str] = []
    defaults: dict[str, int] = {}
    for statement in (statement for owner in _lineage(definition, sources) for statement in owner.body):
        if isinstance(statement, ast.AnnAssign):
            name = ast.unparse(statement.target)
            options = (
                {k.arg: k.value for k in statement.value.keywords} if isinstance(statement.value, ast.Call) else {}
            )
            (keywords if "kw_only" in options else positional).append(name)
            match options.get("default", statement.value):
                case ast.Constant(int(default)):
                    defaults[name] = default
    return _Signature(tuple(dict.fromkeys(positional)), defaults, (*positional, *keywords))


def _lineage(definition: ast.ClassDef, sources: Sources) -> list[ast.ClassDef]:
    """Ancestors first."""
    lineage = [definition]
    while lineage[0].bases and (found := sources.definition(ast.unparse(lineage[0].bases[0]))):
        if not isinstance(found[1], ast.ClassDef) or found[1] in lineage:
            break
        lineage.insert(0, found[1])
    return lineage
