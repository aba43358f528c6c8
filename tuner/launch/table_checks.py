"""Refuses a table, or a choice that it cannot honour, before the command starts. Its processes could only warn."""

import os
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from autotune_configs.errors import InputError, unknown
from tuner.launch.live_table import OPTIONS

CHECKOUT_SECONDS = 5  # files that were written this close together may be in either order


def check_table(path: Path, arguments: Mapping[str, object]) -> None:
    """`arguments` are those for `install`. The table is run only if there are any, as that takes time."""
    code = _code_of(path)
    if "install" not in code.co_names:
        raise InputError("this is not a table: it has no install(); `inductor-tuner generate` writes one", path)
    for name in arguments:
        if name not in (*OPTIONS, "variant", "ops"):
            raise unknown("option", name, OPTIONS)
    if arguments:
        _check_arguments(_run(code, path), arguments, path)


def newer_yaml(table: Path) -> Path | None:
    """A YAML file of the table's tree that has changed since the table was written. Loading the tree would be slow."""
    written = table.stat().st_mtime + CHECKOUT_SECONDS
    files = sorted(path for path in table.parent.rglob("*.yaml") if path.is_file())
    return next((path for path in files if path.stat().st_mtime > written), None)


def _code_of(path: Path) -> CodeType:
    if not path.is_file():
        raise InputError("no such table; `inductor-tuner generate` writes one", path)
    try:
        code = SourceFileLoader("inductor_tables", os.fspath(path)).get_code("inductor_tables")
    except (SyntaxError, ValueError) as error:
        cause = f"this is not a table, or a damaged one ({getattr(error, 'msg', error)})"
        raise InputError(
            f"{cause}; `inductor-tuner generate` writes one", path, getattr(error, "lineno", None)
        ) from None
    assert code is not None
    return code


def _run(code: CodeType, path: Path) -> ModuleType:
    table = ModuleType(__name__)  # a dataclass looks its module up by name
    try:
        exec(code, vars(table))
    except Exception as error:
        raise InputError(f"the table cannot be loaded: {error}", path) from None
    return table


def _check_arguments(table: ModuleType, arguments: Mapping[str, object], path: Path) -> None:
    import inspect

    try:
        inspect.signature(table.install).bind(**arguments)
    except TypeError as error:
        cause = f"this table's install() {error}; if an earlier release wrote it, run `inductor-tuner generate`"
        raise InputError(cause, path) from None
    for name, check in (("variant", "_known_variant"), ("ops", "_known_ops")):
        if name in arguments and hasattr(table, check):
            try:
                getattr(table, check)(arguments[name])
            except ValueError as error:
                raise InputError(str(error), path) from None
