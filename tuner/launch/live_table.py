"""The hooks that make a table live in one of the user's processes. The environment says which table, and how.

This file is loaded by its path, on an interpreter that may not have this project, so it imports nothing of ours.
"""

import atexit
import functools
import os
import sys
from collections.abc import Callable, Mapping
from types import ModuleType

TABLE_VARIABLE = "INDUCTOR_TUNER_TABLE"
VARIANT_VARIABLE = "INDUCTOR_TUNER_VARIANT"
OPS_VARIABLE = "INDUCTOR_TUNER_OPS"
OPTIONS_VARIABLE = "INDUCTOR_TUNER_OPTIONS"
REPORTS_VARIABLE = "INDUCTOR_TUNER_REPORTS"  # a folder, which only `run` sets
OPTIONS = ("replace", "unmeasured", "verbose")
SHIPPED = "shipped"

_COMPILER = "torch._inductor.compile_fx"


def hooks() -> dict[str, str]:
    """The hooks, by the module that each waits for.

    torch.compile, AOTInductor and standalone_compile all import `compile_fx` before they look in a cache or lower a
    graph. `import torch` does not, and neither do Inductor's compile workers.
    """
    functions = {_COMPILER: install, "torch._inductor.codecache": enter_system_key, "vllm.envs": enter_vllm_key}
    return {module: f"{__file__}:{function.__name__}" for module, function in functions.items()}


def table_path(name: str) -> str:
    """The file that a name stands for: itself, a config tree's table, or the shipped one."""
    from pathlib import Path

    path = Path(__file__).parents[2] / "autotune_configs" if name == SHIPPED else Path(name).expanduser()
    return str((path / "inductor_tables.py" if path.is_dir() else path).absolute())


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def install_arguments(variables: Mapping[str, str]) -> dict[str, object]:
    """The arguments for the table's `install`: only what was asked for, since an earlier release's takes fewer."""
    arguments: dict[str, object] = dict.fromkeys(sorted(listed(variables.get(OPTIONS_VARIABLE, ""))), True)
    if variant := variables.get(VARIANT_VARIABLE):
        arguments["variant"] = variant
    if ops := listed(variables.get(OPS_VARIABLE, "")):
        arguments["ops"] = sorted(ops)
    return arguments


def install() -> None:
    if not os.environ.get(TABLE_VARIABLE):
        return
    report = _Report()
    if hasattr(sys.modules["torch"], "_inductor_tables_undo"):  # by the program itself, or by another copy of this file
        report.save(state="own table")
        return
    try:
        table = _load_table()
        _without_dynamo_reset(lambda: table.install(**install_arguments(os.environ)))
    except Exception as error:
        path = os.environ[TABLE_VARIABLE]
        print(f"inductor-tuner: warning: compiling without the table {path}: {error}", file=sys.stderr)
        report.save(state="failed")
        return
    report.follow(table)


def enter_system_key() -> None:
    """Add the table to Inductor's description of the system, which other projects hash into their cache keys."""
    cache = sys.modules["torch._inductor.codecache"].CacheBase
    stock = cache.get_system
    cache.get_system = staticmethod(lambda: {**stock(), "inductor_table": _table_key()})


def enter_vllm_key() -> None:
    """Add the table to the variables that vLLM hashes. Its AOT cache may leave all of Inductor out of its key."""
    sys.modules["vllm.envs"].environment_variables[TABLE_VARIABLE] = _table_key


@functools.cache
def _table_source() -> tuple[str, bytes]:
    """Read once, so that the cache keys and the installed table agree even if the file changes meanwhile."""
    from pathlib import Path

    path = table_path(os.environ[TABLE_VARIABLE])
    return path, Path(path).read_bytes()


@functools.cache
def _table_key() -> str:
    import hashlib

    try:
        _, source = _table_source()
    except (KeyError, OSError):  # `install` warns, and compiles without it
        return ""
    choices = {name: value for name, value in install_arguments(os.environ).items() if name != "verbose"}
    return hashlib.sha256(source + repr(choices).encode()).hexdigest()


def _load_table() -> ModuleType:
    """Run the source itself. Python's bytecode cache misses a change of the same size within one second."""
    path, source = _table_source()
    table = sys.modules["_inductor_tuner_table"] = ModuleType("_inductor_tuner_table")
    table.__file__ = path
    exec(compile(source, path, "exec", dont_inherit=True), vars(table))
    return table


def _without_dynamo_reset(action: Callable[[], object]) -> None:
    """`install` resets Dynamo to drop what Inductor compiled before. There is none, and Dynamo may be in mid-trace."""
    dynamo = vars(sys.modules["torch._dynamo"])
    reset, dynamo["reset"] = dynamo["reset"], lambda: None
    try:
        action()
    finally:
        dynamo["reset"] = reset


class _Report:
    """This process's file in the folder that `run` reads at the end."""

    def __init__(self) -> None:
        self._folder = os.environ.get(REPORTS_VARIABLE)
        self._token = os.urandom(4).hex()  # a pid may be used again

    def follow(self, table: ModuleType) -> None:
        """Save the table's hits and misses after each graph, since a killed process has no chance to at its end."""
        if not self._folder:
            return
        self.save(state="installed")
        if not hasattr(table, "pin_report"):  # from before pins
            return

        def save_pins() -> None:
            self.save(state="installed", **table.pin_report())

        atexit.register(save_pins)
        compiler = sys.modules[_COMPILER]
        _call_after(compiler, "fx_codegen_and_compile", save_pins)
        _call_after(compiler.CompiledFxGraph, "post_compile", save_pins)  # a graph from a cache passes only here

    def save(self, **report: object) -> None:
        import contextlib
        import json
        from pathlib import Path

        if not self._folder:
            return
        draft = Path(self._folder, f"{os.getpid()}-{self._token}.draft")
        with contextlib.suppress(OSError):  # `run` has ended, or is on another machine
            draft.write_text(json.dumps(report, default=str), encoding="utf-8")
            draft.replace(draft.with_suffix(".json"))


def _call_after(owner: object, name: str, action: Callable[[], None]) -> None:
    stock = getattr(owner, name)

    @functools.wraps(stock)
    def followed(*args: object, **kwargs: object) -> object:
        try:
            return stock(*args, **kwargs)
        finally:
            action()

    setattr(owner, name, followed)
