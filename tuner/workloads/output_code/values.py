"""Works out the numbers and tensors in a wrapper's expressions from their syntax, without running them."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

from tuner.families.reading import LoggedTensor

# A whole number, a LoggedTensor, a dtype's name or a list of these. None is what cannot be known, also as a size.
Value = Any

_LARGEST = 2**63
_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, exponent: base ** min(max(exponent, 0), 64),
}
_FUNCTIONS: dict[str, Callable[..., int]] = {"max": max, "min": min, "div_floor_integer": operator.floordiv}
_ALLOCATORS = ("empty_strided", "rand_strided")  # and those whose names begin so, such as empty_strided_cuda
_VIEWS = ("reinterpret_tensor", "as_strided")
_COPIES = ("copy_if_misaligned", "copy_misaligned")


def parsed(text: str) -> ast.stmt | None:
    """The first statement of a line, or None if the line is damaged."""
    try:
        return ast.parse(text).body[0]
    except (SyntaxError, ValueError, IndexError, RecursionError, MemoryError):
        return None


def dotted_name(node: ast.expr) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def value_of(node: ast.expr, names: Mapping[str, Value]) -> Value:
    try:
        return _value(node, names)
    except RecursionError:
        return None


def tensor_of(sizes: Value, strides: Value, dtype: Value) -> LoggedTensor | None:
    if not isinstance(sizes, list) or not isinstance(strides, list) or len(sizes) != len(strides):
        return None
    return LoggedTensor(_numbers(sizes), _numbers(strides), dtype if isinstance(dtype, str) else "")


def _numbers(values: list[Value]) -> tuple[Any, ...]:
    return tuple(value if isinstance(value, int) else None for value in values)


def _value(node: ast.expr, names: Mapping[str, Value]) -> Value:
    match node:
        case ast.Constant(int() as number):
            return number if number < _LARGEST else None
        case ast.Name(name):
            return names.get(name)
        case ast.Attribute(ast.Name("torch"), dtype):
            return f"torch.{dtype}"
        case ast.Tuple(items) | ast.List(items):
            return [_value(item, names) for item in items]
        case ast.UnaryOp(ast.USub(), operand):
            return _calculated(operator.neg, [_value(operand, names)])
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            return _calculated(_ARITHMETIC[type(sign)], [_value(left, names), _value(right, names)])
        case ast.Call():
            return _called(node, names)
    return None


def _calculated(function: Callable[..., int], numbers: list[Value]) -> int | None:
    if not all(isinstance(number, int) for number in numbers):
        return None
    try:
        result = function(*numbers)
    except (ZeroDivisionError, TypeError):
        return None
    return result if abs(result) < _LARGEST else None


def _called(call: ast.Call, names: Mapping[str, Value]) -> Value:
    path = dotted_name(call.func)
    name = path.rpartition(".")[2]
    arguments = [_value(argument, names) for argument in call.args]
    if name in _FUNCTIONS:
        return _calculated(_FUNCTIONS[name], arguments)
    first, second, third, fourth, fifth = (arguments + [None] * 5)[:5]
    base = first if isinstance(first, LoggedTensor) else None
    if name.startswith(_ALLOCATORS):
        named = [_value(keyword.value, names) for keyword in call.keywords if keyword.arg == "dtype"]
        return tensor_of(first, second, named[0] if named else third)
    if name == "alloc_from_pool":
        return tensor_of(fourth, fifth, third)
    if name in _VIEWS:
        return tensor_of(second, third, base and base.dtype)
    if path.endswith("aten.view.dtype") and base and isinstance(second, str):
        return base._replace(dtype=second)
    return base if name in _COPIES else None
