"""Join several of our modules into the text of one file that imports only the standard library."""

import ast
import functools
import inspect
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NamedTuple


class Bundle(NamedTuple):
    docstring: str  # the last module's, with its quotes
    imports: list[str]
    code: str


class _Module(NamedTuple):
    name: str
    source: str
    head: list[ast.stmt]  # its docstring and imports, and any placeholders for data
    body: list[ast.stmt]


def bundled(module_names: Sequence[str], data_end: str) -> Bundle:
    """Join the modules in order. In one that assigns `data_end`, all up to there is a placeholder, and is left out.

    Raises ValueError if a module imports something that the file would lack, or if two define the same name.
    """
    modules = [_parsed(name, data_end) for name in dict.fromkeys(module_names)]
    _refuse_repeated_names(modules)
    bodies = ["\n".join(module.source.splitlines()[module.head[-1].end_lineno :]).strip() for module in modules]
    docstring = ast.get_source_segment(modules[-1].source, modules[-1].head[0])
    return Bundle(str(docstring), _outside_imports(modules), "\n\n\n".join(bodies))


@functools.cache
def _parsed(name: str, data_end: str) -> _Module:
    source = inspect.getsource(import_module(name))
    statements = ast.parse(source).body
    head_length = 1
    for count, statement in enumerate(statements, 1):
        if isinstance(statement, ast.Import | ast.ImportFrom) or data_end in _names_defined(statement):
            head_length = count
    return _Module(name, source, statements[:head_length], statements[head_length:])


def _outside_imports(modules: list[_Module]) -> list[str]:
    """The imports that remain once the modules share one namespace."""
    bundled_names = {module.name for module in modules}
    plain = set()
    named: dict[str, set[str]] = defaultdict(set)
    for module in modules:
        for statement in module.head:
            if isinstance(statement, ast.Import):
                for alias in statement.names:
                    _require_standard(alias.name, module)
                plain.add(ast.unparse(statement))
            elif isinstance(statement, ast.ImportFrom) and statement.module not in bundled_names:
                _require_standard(str(statement.module), module)
                named[str(statement.module)].update(map(ast.unparse, statement.names))
    return [*sorted(plain), *(f"from {origin} import {', '.join(sorted(named[origin]))}" for origin in sorted(named))]


def _require_standard(imported: str, importer: _Module) -> None:
    if imported.partition(".")[0] not in sys.stdlib_module_names:
        raise ValueError(
            f"the table carries {importer.name}, which imports {imported}, and the table has no such module"
        )


def _refuse_repeated_names(modules: list[_Module]) -> None:
    owners: dict[str, str] = {}
    for module in modules:
        for statement in module.body:
            for name in _names_defined(statement):
                if owners.setdefault(name, module.name) != module.name:
                    raise ValueError(f"{owners[name]} and {module.name} both define {name}, and the table holds both")


def _names_defined(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
            yield from (node.id for node in ast.walk(target) if isinstance(node, ast.Name))
