"""Rewrite a wrapper so that it runs to its end on meta tensors, in a process that knows nothing of its program.

A statement that fails there, such as a collective, a custom op or a read of a tensor's values, leaves its results
UNKNOWN. Inductor checks the size of whatever such an op returns, so that check can stand in for the op.
"""

import ast
from collections.abc import Collection
from types import CodeType
from typing import Any, NoReturn

from tuner.inductor.output_code import SIZE_CHECKS

_LIBRARIES = ("extern_kernels.", "torch.ops.", "aten.", "inductor_ops.", "_quantized.")


class Unknown:
    """A value that only the real program has. Whatever needs it fails in turn."""

    def __bool__(self) -> NoReturn:
        raise ValueError("the value is unknown")

    def __eq__(self, other: object) -> NoReturn:
        raise ValueError("the value is unknown")

    __hash__ = object.__hash__


UNKNOWN = Unknown()


def dry_wrapper(wrapper: ast.Module, kernels: Collection[str]) -> CodeType:
    """Compile the wrapper. Its scope must hold `_dry`, with `library`, `failed`, `shaped` and `scalar`."""
    rewritten = ast.Module(_Rewriter(kernels).block(wrapper.body, guarded=True), [])
    return compile(ast.fix_missing_locations(rewritten), "<wrapper>", "exec")


class _Rewriter(ast.NodeTransformer):
    def __init__(self, kernels: Collection[str]) -> None:
        self._kernels = kernels
        self._callee = ""  # the kernel or library call of the statement in hand

    def block(self, statements: list[ast.stmt], guarded: bool) -> list[ast.stmt]:
        rewritten = [new for statement in statements for new in self._statement(statement, guarded)]
        return rewritten or [ast.Pass()]

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        name = ast.unparse(node.func)
        if name.startswith(_LIBRARIES):
            self._callee = name
            return ast.Call(_dry("library"), [ast.Constant(name), *node.args], node.keywords)
        if name.partition(".")[0] in self._kernels:
            self._callee = name.partition(".")[0]
            node.args = [_as_scalar(argument) for argument in node.args]
        return node

    def _statement(self, node: ast.stmt, guarded: bool) -> list[ast.stmt]:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.body = self.block(node.body, guarded)
            return [node]
        if isinstance(node, ast.With):  # a device, a stream or a pool
            return self.block(node.body, guarded)
        if isinstance(node, ast.Delete | ast.Assert):
            return []
        if isinstance(node, ast.If | ast.For | ast.While):
            # A loop must end at its first failure, which may be the test of whether to go on.
            inside = guarded and not isinstance(node, ast.While)
            node.body, node.orelse = self.block(node.body, inside), self.block(node.orelse, inside)
            return [_guard(node, "")] if guarded else [node]
        self._callee = ""
        node = _as_shaping(self.visit(node))
        return [_guard(node, self._callee)] if guarded else [node]


def _dry(method: str) -> ast.expr:
    return ast.Attribute(ast.Name("_dry", ast.Load()), method, ast.Load())


def _guard(node: ast.stmt, callee: str) -> ast.stmt:
    """`try: node`, and on failure `its names = _dry.failed(callee)`."""
    names = [name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)]
    targets: list[ast.expr] = [ast.Name(name, ast.Store()) for name in names or ["_"]]
    recovery = ast.Assign(targets, ast.Call(_dry("failed"), [ast.Constant(callee)], []))
    return ast.Try([node], [ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [recovery])], [], [])


def _as_shaping(node: ast.stmt) -> ast.stmt:
    """Turn `assert_size_stride(buffer, ...)` into `buffer = _dry.shaped(buffer, ...)`."""
    if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)):
        return node
    call = node.value
    if not (isinstance(call.func, ast.Name) and call.func.id in SIZE_CHECKS and isinstance(call.args[0], ast.Name)):
        return node
    return ast.Assign([ast.Name(call.args[0].id, ast.Store())], ast.Call(_dry("shaped"), call.args, []))


def _as_scalar(argument: ast.expr) -> ast.expr:
    """A kernel takes a CPU scalar as `tensor.item()`. No size depends on it, so any value will do."""
    if isinstance(argument, ast.Call) and isinstance(argument.func, ast.Attribute) and argument.func.attr == "item":
        return ast.Call(_dry("scalar"), [argument.func.value], [])
    return argument
