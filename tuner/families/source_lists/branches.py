"""Follow the branches that Inductor's code takes for one list, and collect the fragments of the list on the way."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tuner.families.source_lists.base import Fragment, SourceList, is_nested_list
from tuner.families.source_lists.files import SourceFile

_ROCM_TEST = re.compile(r"torch\.version\.hip|IS_ROCM|is_hip|is_rocm|inductor_meta\.get\('is_hip'.*")
_XPU_TEST = re.compile(r"torch\.(xpu\.\w+\(\)|version\.xpu)")

Conditions = tuple[str, ...]


class ReachedStatement(NamedTuple):
    """A statement that may run while a list is built."""

    file: SourceFile
    statement: ast.stmt
    conditions: Conditions  # the undecided tests that must hold for it to run


def decide(test: ast.expr, source_list: SourceList) -> bool | None:
    """Whether a test holds while the list is built. None if that is known only when Inductor runs."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner) | ast.Compare(inner, [ast.Is()], [ast.Constant(None)]):
            outcome = decide(inner, source_list)
            return None if outcome is None else not outcome
        case ast.Compare(inner, [ast.IsNot()], [ast.Constant(None)]):
            return decide(inner, source_list)
        case ast.BoolOp(op=operator, values=operands):
            outcomes = [decide(operand, source_list) for operand in operands]
            decisive = isinstance(operator, ast.Or)  # one True decides an `or`, and one False an `and`
            if decisive in outcomes:
                return decisive
            return None if None in outcomes else not decisive
    text = ast.unparse(test)
    if _ROCM_TEST.fullmatch(text):
        return source_list.vendor == "rocm"
    if _XPU_TEST.fullmatch(text):
        return False
    return source_list.outcome_of(text)


def reached_statements(
    file: SourceFile, body: Sequence[ast.stmt], source_list: SourceList, conditions: Conditions = ()
) -> Iterator[ReachedStatement]:
    """Walk a function's body, into each side of an `if` that may run. Nested functions are skipped."""
    for statement in body:
        if isinstance(statement, ast.If):
            for outcome, needed in _possible_outcomes(statement.test, source_list):
                side = statement.body if outcome else statement.orelse
                yield from reached_statements(file, side, source_list, conditions + needed)
        elif not isinstance(statement, ast.FunctionDef):
            yield ReachedStatement(file, statement, conditions)


def fragments_in(reached: ReachedStatement, source_list: SourceList, any_literal: bool = False) -> list[Fragment]:
    """Find the fragments in one statement. With `any_literal`, a `[...]` counts even if it holds no config call."""
    fragments = []

    def holds_configs(element: ast.expr) -> bool:
        nodes = ast.walk(element) if is_nested_list(element) else [element]
        return any(source_list.is_config_call(node) for node in nodes)

    def visit(node: ast.AST, conditions: Conditions) -> None:
        match node:
            case ast.IfExp(test, body, orelse):
                for outcome, needed in _possible_outcomes(test, source_list):
                    visit(body if outcome else orelse, conditions + needed)
                return
            case ast.List(elements) if elements and (any_literal or any(map(holds_configs, elements))):
                fragments.append(Fragment(reached.file, node, reached.statement, conditions))
            case ast.Call(ast.Attribute(attr="append"), [one]) | ast.ListComp(one) if source_list.is_config_call(one):
                fragments.append(Fragment(reached.file, one, reached.statement, conditions))
        for child in ast.iter_child_nodes(node):
            visit(child, conditions)

    visit(reached.statement, reached.conditions)
    return fragments


def variable_changed_by(statement: ast.stmt) -> str | None:
    """The variable that a statement assigns, appends to or extends."""
    match statement:
        case ast.Assign([target]) | ast.AnnAssign(target) | ast.AugAssign(target):
            return ast.unparse(target)
        case ast.Expr(ast.Call(ast.Attribute(target, "append" | "extend"))):
            return ast.unparse(target)
    return None


def _possible_outcomes(test: ast.expr, source_list: SourceList) -> list[tuple[bool, Conditions]]:
    """Each way that a test may go, with the condition that it then needs."""
    outcome = decide(test, source_list)
    if outcome is not None:
        return [(outcome, ())]
    negated = test.operand if isinstance(test, ast.UnaryOp) else ast.UnaryOp(ast.Not(), test)
    return [(True, (ast.unparse(test),)), (False, (ast.unparse(negated),))]
