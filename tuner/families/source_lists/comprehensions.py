"""Write out a list comprehension over constants as its entries. Nothing of the source is run."""

import ast
import copy
import operator
from collections.abc import Callable, Iterator
from typing import Any

Scope = dict[str, int]

_MOST_ENTRIES = 1000
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Mod: operator.mod,
    ast.Mult: operator.mul,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class _NotConstant(Exception):
    pass


def written_out(comprehension: ast.ListComp) -> list[ast.expr] | None:
    """Its element for each turn of its loops, with numbers in place of their variables. None if those are not known."""
    entries: list[ast.expr] = []
    try:
        for turn, scope in enumerate(_scopes(comprehension.generators, {})):
            if turn == _MOST_ENTRIES:
                return None
            if scope is not None:
                entries.append(_WithValues(scope).visit(copy.deepcopy(comprehension.elt)))
    except (_NotConstant, TypeError, ZeroDivisionError):
        return None
    return entries


def _scopes(loops: list[ast.comprehension], scope: Scope) -> Iterator[Scope | None]:
    """None for a turn that a test leaves out, so that those count against the limit too."""
    if not loops:
        yield scope
        return
    if not isinstance(loops[0].target, ast.Name):
        raise _NotConstant
    for value in _value(loops[0].iter, scope):
        inner = scope | {loops[0].target.id: value}
        if all(_value(test, inner) for test in loops[0].ifs):
            yield from _scopes(loops[1:], inner)
        else:
            yield None


def _value(node: ast.expr, scope: Scope) -> Any:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.Name(name) if name in scope:
            return scope[name]
        case ast.List(elements) | ast.Tuple(elements):
            return [operator.index(_value(element, scope)) for element in elements]
        case ast.IfExp(test, body, orelse):
            return _value(body if _value(test, scope) else orelse, scope)
        case ast.BoolOp(sign, operands):
            return (any if isinstance(sign, ast.Or) else all)(_value(operand, scope) for operand in operands)
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](*(operator.index(_value(side, scope)) for side in (left, right)))
    raise _NotConstant


class _WithValues(ast.NodeTransformer):
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.copy_location(ast.Constant(self._scope[node.id]), node) if node.id in self._scope else node
