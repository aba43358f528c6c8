"""Where in Inductor's source the entries of a slot stand."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tuner.pytorch_tree.calls import is_config_call
from tuner.pytorch_tree.slots import GEMM_LISTS, Slot
from tuner.pytorch_tree.sources import Source, Sources

# Up to torch 2.13 a function builds each list. From 2.14 it is a class's methods, which ROCm's subclass overrides.
_FUNCTIONS = {
    "pointwise": ("pointwise",),
    "reduction": ("_reduction_configs", "reduction"),
    "persistent_reduction": ("_persistent_reduction_configs", "persistent_reduction"),
}
_METHODS = {
    "pointwise": ("PointwiseHeuristic", ("_configs_{dims}d",)),
    "reduction": ("ReductionHeuristic", ("get_configs", "_finalize_configs")),
    "persistent_reduction": (
        "ReductionHeuristic",
        ("_persistent_xblock_vals", "get_persistent_configs", "_persistent_max_autotune_extras"),
    ),
}

_Reached = tuple[ast.stmt, tuple[str, ...]]


@dataclass(frozen=True)
class Site:
    """A list display, or the one entry of an `append`."""

    source: Source
    node: ast.expr
    statement: ast.stmt
    conditions: tuple[str, ...]  # that must hold too, beyond what the slot says

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, ast.List)

    @property
    def elements(self) -> list[ast.expr]:
        """Without the nested lists, which are sites of their own."""
        return [node for node in self.node.elts if not _nests(node)] if isinstance(self.node, ast.List) else [self.node]


def find_sites(sources: Sources, slot: Slot) -> list[Site]:
    return _gemm_sites(sources, slot) if slot.is_gemm else _loop_sites(sources, slot)


def _gemm_sites(sources: Sources, slot: Slot) -> list[Site]:
    attribute = f"self.{GEMM_LISTS[slot.op]}"
    sites: list[Site] = []
    for owner in ("BaseConfigHeuristic", "ROCmConfigHeuristic" if slot.vendor == "rocm" else "CUDAConfigHeuristic"):
        for source, constructor in _method(sources, owner, "__init__"):
            for statement, conditions in _statements(constructor.body, slot, ()):
                if _changed_by(statement) != attribute:
                    continue
                assigned = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
                if assigned and not conditions and attribute not in ast.unparse(assigned):
                    sites.clear()
                sites += _sites_in(source, statement, statement, slot, conditions, False)
    return sites


def _changed_by(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign([target]) | ast.AnnAssign(target) | ast.AugAssign(target):
            return ast.unparse(target)
        case ast.Expr(ast.Call(ast.Attribute(target, "append" | "extend"))):
            return ast.unparse(target)
    return None


def _loop_sites(sources: Sources, slot: Slot) -> list[Site]:
    builders = [found for name in _FUNCTIONS[slot.op] if (found := sources.definition(name))]
    owner, methods = _METHODS[slot.op]
    for name in (method.format(dims=slot.dims) for method in methods):
        override = _method(sources, f"ROCm{owner}", name) if slot.vendor == "rocm" else []
        if not override or f"super().{name}(" in ast.unparse(override[0][1]):
            builders += _method(sources, owner, name)
        builders += override
    sites: list[Site] = []
    for source, builder in builders:
        for statement, conditions in _statements(builder.body, slot, ()):
            of_xblocks = builder.name.endswith("xblock_vals") or _changed_by(statement) == "xblock_vals"
            sites += _sites_in(source, statement, statement, slot, conditions, of_xblocks)
    return sites


def _method(sources: Sources, owner: str, name: str) -> list[tuple[Source, ast.FunctionDef]]:
    if (found := sources.definition(owner)) is None:
        return []
    return [(found[0], node) for node in found[1].body if isinstance(node, ast.FunctionDef) and node.name == name]


def _statements(body: Sequence[ast.stmt], slot: Slot, conditions: tuple[str, ...]) -> Iterator[_Reached]:
    for statement in body:
        if isinstance(statement, ast.If):
            for taken, further in _branches(statement.test, slot):
                yield from _statements(statement.body if taken else statement.orelse, slot, conditions + further)
        elif not isinstance(statement, ast.FunctionDef):
            yield statement, conditions


def _branches(test: ast.expr, slot: Slot) -> list[tuple[bool, tuple[str, ...]]]:
    if (verdict := slot.passes(test)) is not None:
        return [(verdict, ())]
    negated = test.operand if isinstance(test, ast.UnaryOp) else ast.UnaryOp(ast.Not(), test)
    return [(True, (ast.unparse(test),)), (False, (ast.unparse(negated),))]


def _sites_in(
    source: Source, node: ast.AST, statement: ast.stmt, slot: Slot, conditions: tuple[str, ...], of_xblocks: bool
) -> Iterator[Site]:
    children = [(child, conditions) for child in ast.iter_child_nodes(node)]
    match node:
        case ast.IfExp(test, body, orelse):
            children = [(body if taken else orelse, conditions + further) for taken, further in _branches(test, slot)]
        case ast.List(elements) if elements and (of_xblocks or any(map(_holds_configs, elements))):
            yield Site(source, node, statement, conditions)
        case ast.Call(ast.Attribute(attr="append"), [entry]) if is_config_call(entry):
            yield Site(source, entry, statement, conditions)
        case ast.ListComp(entry) if is_config_call(entry):
            yield Site(source, entry, statement, conditions)
    for child, needed in children:
        yield from _sites_in(source, child, statement, slot, needed, of_xblocks)


def _holds_configs(element: ast.expr) -> bool:
    return is_config_call(element) or (_nests(element) and any(map(is_config_call, ast.walk(element))))


def _nests(element: ast.expr) -> bool:
    return isinstance(element, ast.Starred) and any(isinstance(node, ast.List) for node in ast.walk(element))
