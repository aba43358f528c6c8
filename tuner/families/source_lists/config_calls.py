"""Read and write the calls that make a config in Inductor's source, such as `SomeConfig(64, 32, 4)`."""

import ast
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from autotune_configs.configs import Config, knobs_of, make_config
from autotune_configs.errors import InputError
from tuner.families.source_lists.base import EntryCode, SourceList
from tuner.families.source_lists.branches import decide
from tuner.families.source_lists.files import InductorSource, SourceFile

COMPUTED = "it is computed when Inductor runs"  # why an entry that is no config call cannot be read

_ARITHMETIC: dict[type, Callable[[int, int], int]] = {ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv}


@dataclass(frozen=True)
class Signature:
    """The parameters of a function or dataclass that makes a config."""

    positional: tuple[str, ...]
    defaults: Mapping[str, int] = field(default_factory=dict)
    keywords: tuple[str, ...] | None = None  # every name that it takes; None if its definition was not found


def callee(node: ast.AST) -> str:
    """The last name of what a call calls. Empty for any other node."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def bind_arguments(call: ast.Call, signature: Signature) -> dict[str, ast.expr]:
    """Name each argument of a call."""
    if len(call.args) > len(signature.positional):
        raise InputError("it has more arguments than are known")
    arguments = dict(zip(signature.positional, call.args, strict=False))
    for keyword in call.keywords:
        arguments[keyword.arg or "**"] = keyword.value
    return arguments


def constant_value(node: ast.expr, source_list: SourceList, source: InductorSource) -> int | None:
    """Work out an argument that is a whole number or `None`. Raise InputError if only running Inductor could."""
    substitute = source_list.substitute(node, source)
    if substitute is not None:
        return constant_value(substitute, source_list, source)
    match node:
        case ast.Constant(value) if value is None or type(value) is int:
            return value
        case ast.IfExp(test, body, orelse):
            outcome = decide(test, source_list)
            if outcome is not None:
                return constant_value(body if outcome else orelse, source_list, source)
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            first = constant_value(left, source_list, source)
            second = constant_value(right, source_list, source)
            if first and second:
                return _ARITHMETIC[type(sign)](first, second)
    raise InputError(f"{ast.unparse(node)} is known only when Inductor runs")


def config_from_values(config_type: type[Config], values: Mapping[str, int | None], signature: Signature) -> Config:
    """Make a config from a call's values. A knob that is missing or `None` takes the callee's default."""
    declared = knobs_of(config_type)
    knobs = {name: default for name, default in signature.defaults.items() if name in declared}
    for name, value in values.items():
        if value is None:
            continue
        if name not in declared:
            raise InputError(f"a config set cannot hold {name}")
        knobs[name] = value
    return make_config(config_type, knobs)


def call_code(
    name: str,
    signature: Signature,
    positional: Sequence[object],
    keywords: Mapping[str, int],
    config: Config,
    file: SourceFile,
) -> EntryCode:
    """Write a call that makes `config` in `file`. Raise InputError if the callee lacks one of the keywords."""
    arguments = [str(value) for value in positional]
    for keyword, value in keywords.items():
        if signature.keywords is not None and keyword not in signature.keywords:
            raise InputError(f"its {name} takes no {keyword}, so it cannot hold {config}", file.path)
        arguments.append(f"{keyword}={value}")
    return EntryCode(name, arguments)


def function_signature(definition: ast.FunctionDef) -> Signature:
    positional = tuple(argument.arg for argument in definition.args.args)
    keyword_only = tuple(argument.arg for argument in definition.args.kwonlyargs)
    return Signature(positional, keywords=positional + keyword_only)


def dataclass_signature(definition: ast.ClassDef, source: InductorSource) -> Signature:
    """Read a dataclass's fields, inherited ones first. Their defaults differ between releases of torch."""
    positional: list[str] = []
    keyword_only: list[str] = []
    defaults: dict[str, int] = {}
    for owner in _with_ancestors(definition, source):
        for statement in owner.body:
            if not isinstance(statement, ast.AnnAssign):
                continue
            name = ast.unparse(statement.target)
            options = {}  # of `dataclasses.field(...)`
            if isinstance(statement.value, ast.Call):
                options = {keyword.arg: keyword.value for keyword in statement.value.keywords}
            if "kw_only" in options:
                keyword_only.append(name)
            elif name not in positional:
                positional.append(name)
            match options.get("default", statement.value):
                case ast.Constant(int(default)):
                    defaults[name] = default
    return Signature(tuple(positional), defaults, (*positional, *keyword_only))


def _with_ancestors(definition: ast.ClassDef, source: InductorSource) -> list[ast.ClassDef]:
    """A class after its chain of first bases, as far as the files define them."""
    chain = [definition]
    while chain[0].bases:
        found = source.definition(ast.unparse(chain[0].bases[0]))
        parent = found[1] if found else None
        if not isinstance(parent, ast.ClassDef) or parent in chain:
            break
        chain.insert(0, parent)
    return chain
