"""Symbolic sizes as JSON: their expressions, and all that the shape environment knows about them.

An expression is an integer, a symbol's name, or a list of a function's name and its arguments.
"""

from typing import Any

import sympy
import torch
from torch._dynamo.source import ConstantSource
from torch._guards import ShapeGuard
from torch.fx.experimental.sym_node import SymNode
from torch.fx.experimental.symbolic_shapes import RuntimeAssert, ShapeEnv
from torch.utils._sympy import functions, numbers
from torch.utils._sympy.value_ranges import ValueRanges
from torch.utils._traceback import CapturedTraceback

from tuner.inductor.graphs.errors import NotReplayable

SYMBOLIC_TYPES: dict[str, tuple[type, type]] = {
    "symint": (torch.SymInt, int),
    "symfloat": (torch.SymFloat, float),
    "symbool": (torch.SymBool, bool),
}

_CONSTANTS = {
    "true": sympy.true,
    "false": sympy.false,
    "infinity": sympy.oo,
    "-infinity": -sympy.oo,
    "int_infinity": numbers.int_oo,
    "-int_infinity": -numbers.int_oo,
}
_SYMPY_FUNCTIONS = (
    *(sympy.Add, sympy.Mul, sympy.Pow, sympy.Mod, sympy.Abs, sympy.Max, sympy.Min, sympy.floor, sympy.ceiling),
    *(sympy.Eq, sympy.Ne, sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge, sympy.And, sympy.Or, sympy.Not),
    *(sympy.Piecewise, sympy.functions.elementary.piecewise.ExprCondPair),
)
# torch has its own Mod, Max and Min, so sympy's carry a prefix.
_FUNCTIONS: dict[str, Any] = {f"sympy.{function.__name__}": function for function in _SYMPY_FUNCTIONS} | {
    name: function
    for name, function in vars(functions).items()
    if isinstance(function, type) and issubclass(function, sympy.Basic) and function not in _SYMPY_FUNCTIONS
}
_FUNCTION_NAMES = {function: name for name, function in _FUNCTIONS.items()}
_ASSUMPTIONS = ("integer", "real", "positive", "nonnegative")


def write_expression(expression: Any) -> Any:
    expression = sympy.sympify(expression, strict=True)
    for name, constant in _CONSTANTS.items():
        if expression is constant:
            return [name]
    if expression.is_Integer:
        return int(expression)
    if expression.is_Symbol:
        return expression.name
    if expression.is_Rational:
        return ["ratio", expression.p, expression.q]
    if expression.is_Float:
        return float(expression)
    if expression.func not in _FUNCTION_NAMES:
        raise NotReplayable(f"one of its sizes is {expression}, which cannot be stored")
    return [_FUNCTION_NAMES[expression.func], *map(write_expression, expression.args)]


def write_shape_env(env: ShapeEnv) -> dict[str, Any]:
    """Inductor picks block sizes by the hints, and drops masks and 64-bit indices by the ranges and guards."""
    asserts = [
        [None if symbol is None else symbol.name, write_expression(check.expr)]
        for symbol, checks in env.deferred_runtime_asserts.items()
        for check in checks
    ]
    return {
        "symbols": {symbol.name: _write_symbol(env, symbol) for symbol in sorted(_symbols_of(env), key=str)},
        "replacements": _write_pairs(env.replacements),
        "renamings": _write_pairs(env.unbacked_renamings),
        "axioms": _write_pairs(env.axioms),
        "guards": [write_expression(guard.expr) for guard in env.guards],
        "divisible": [write_expression(remainder) for remainder in sorted(env.divisible, key=str)],
        "asserts": asserts,
    }


class Symbols:
    """A new shape environment, in the state that `write_shape_env` found the program's in."""

    def __init__(self, written: dict[str, Any] | None) -> None:
        self.env = ShapeEnv()
        self._symbols: dict[str, sympy.Symbol] = {}
        if written:
            for name, facts in written["symbols"].items():
                self._add_symbol(name, facts)
            self._add_relations(written)

    def expression(self, written: Any) -> Any:
        if isinstance(written, str):
            return self._symbols[written]
        if not isinstance(written, list):
            return sympy.sympify(written, strict=True)
        name, *arguments = written
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name == "ratio":
            return sympy.Rational(*map(int, arguments))
        function, operands = _FUNCTIONS[name], map(self.expression, arguments)
        if issubclass(function, sympy.Rel):  # or sympy would settle what the symbols' assumptions imply
            return function(*operands, evaluate=False)
        return function(*operands)

    def number(self, kind: str, written: Any) -> Any:
        """A SymInt, SymFloat or SymBool."""
        symbolic_type, plain_type = SYMBOLIC_TYPES[kind]
        expression = self.expression(written)
        hinted = expression.xreplace(_hints_of(self.env))
        hint = None if getattr(hinted, "free_symbols", None) else plain_type(hinted)
        return symbolic_type(SymNode(expression, self.env, plain_type, hint))

    def _add_symbol(self, name: str, facts: dict[str, Any]) -> None:
        env = self.env
        symbol = self._symbols[name] = sympy.Symbol(name, **dict.fromkeys(facts["is"], True))
        if "hint" in facts:
            _hints_of(env)[symbol] = self.expression(facts["hint"])
            env.var_to_sources[symbol] = [ConstantSource(name)]
        if "range" in facts:
            env._update_var_to_range(symbol, ValueRanges(*map(self.expression, facts["range"])))
        if "hint_override" in facts:
            env.var_to_hint_override[symbol] = facts["hint_override"]
        if facts.get("size_like"):
            env.size_like.add(symbol)
        if facts.get("is_input"):
            env.unbacked_inputs.add(symbol)
        # Inductor makes symbols of its own, which must not take these names.
        if name.startswith("u"):
            env.unbacked_symint_counter = max(env.unbacked_symint_counter, int(name[1:]) + 1)
        elif name.startswith("zuf"):
            env.unbacked_symfloat_counter = max(env.unbacked_symfloat_counter, int(name[3:]) + 1)
        elif name[1:].isdigit():
            env.unique_ids.add(int(name[1:]))

    def _add_relations(self, written: dict[str, Any]) -> None:
        env, place = self.env, self.env._get_sloc()
        env.replacements.update(self._pairs(written["replacements"]))
        env.replacements_slocs.update(dict.fromkeys(env.replacements, place))
        env.unbacked_renamings.update(self._pairs(written["renamings"]))
        env.axioms.update(self._pairs(written["axioms"]))
        env.guards += [ShapeGuard(self.expression(guard), place, False) for guard in written["guards"]]
        env.divisible.update(map(self.expression, written["divisible"]))
        for name, condition in written["asserts"]:
            expression = self.expression(condition)
            check = RuntimeAssert(expression, str(expression), CapturedTraceback.extract())
            env.deferred_runtime_asserts.setdefault(self._symbols.get(name), []).append(check)
            env.num_deferred_runtime_asserts += 1
        env._update_version_counter()

    def _pairs(self, written: list[Any]) -> dict[Any, Any]:
        return {self.expression(key): self.expression(value) for key, value in written}


def _symbols_of(env: ShapeEnv) -> set[sympy.Symbol]:
    return {*env.var_to_range, *_hints_of(env)}


def _hints_of(env: Any) -> dict[sympy.Symbol, Any]:
    return env.backed_var_to_val if hasattr(env, "backed_var_to_val") else env.var_to_val


def _write_symbol(env: ShapeEnv, symbol: sympy.Symbol) -> dict[str, Any]:
    facts: dict[str, Any] = {"is": [name for name in _ASSUMPTIONS if symbol.assumptions0.get(name)]}
    if symbol in _hints_of(env):
        facts["hint"] = write_expression(_hints_of(env)[symbol])
    if symbol in env.var_to_range:
        bounds = env.var_to_range[symbol]
        facts["range"] = [write_expression(bounds.lower), write_expression(bounds.upper)]
    if symbol in env.var_to_hint_override:
        facts["hint_override"] = env.var_to_hint_override[symbol]
    if symbol in env.size_like:
        facts["size_like"] = True
    if symbol in getattr(env, "unbacked_inputs", ()):
        facts["is_input"] = True
    return facts


def _write_pairs(mapping: dict[Any, Any]) -> list[Any]:
    return [[write_expression(key), write_expression(mapping[key])] for key in sorted(mapping, key=str)]
