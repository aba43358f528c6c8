"""The generated `inductor_tables.py`: the sets as literals, then the code that looks them up and installs them."""

import ast
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autotune_configs.offers import Table
from autotune_configs.sets import ConfigTree
from roofline.gpus import all_gpus
from tuner.table.data import table_of

TABLE_NAME = "inductor_tables.py"

_ROOT = Path(__file__).resolve().parents[2]
# Read as text, so that the parent imports nothing from tuner.inductor. The last gives the file its docstring.
_PARTS = (
    "autotune_configs/lookup.py",
    "autotune_configs/offers.py",
    "tuner/families/gemm/hook.py",
    "tuner/families/loops/hook.py",
    "tuner/table/runtime.py",
)


def render_table(tree: ConfigTree) -> str:
    sources = [(_ROOT / part).read_text(encoding="utf-8") for part in _PARTS]
    modules = [ast.parse(source) for source in sources]
    code = "\n\n\n".join(map(_code, sources, modules))
    docstring = ast.get_source_segment(sources[-1], modules[-1].body[0])
    head = [docstring, "", *_imports(modules), "", '__all__ = ["candidates", "install", "uninstall"]', ""]
    code_hash = f'CODE_HASH = "{hashlib.sha256(code.encode()).hexdigest()[:16]}"'
    return "\n".join(map(str, [*head, *_data_lines(table_of(tree)), code_hash, "", code, ""]))


def _imports(modules: list[ast.Module]) -> list[str]:
    """Those from the standard library; the parts' imports of each other are not needed in one file."""
    plain = set()
    named: dict[str, set[str]] = defaultdict(set)
    for node in (node for module in modules for node in module.body):
        if isinstance(node, ast.Import):
            plain.add(ast.unparse(node))
        elif isinstance(node, ast.ImportFrom) and not str(node.module).startswith(("autotune_configs", "tuner")):
            named[str(node.module)].update(alias.name for alias in node.names)
    return [*sorted(plain), *(f"from {module} import {', '.join(sorted(named[module]))}" for module in sorted(named))]


def _code(source: str, module: ast.Module) -> str:
    """What follows a part's imports, or the placeholders for the data where it has those."""
    head = [
        node
        for node in module.body
        if isinstance(node, ast.Import | ast.ImportFrom) or ast.unparse(node).startswith("CODE_HASH =")
    ]
    return "\n".join(source.splitlines()[head[-1].end_lineno :]).strip()


def _data_lines(table: Table) -> Iterator[str]:
    yield "# By arch or vendor, op and variant."
    yield "SETS: dict[tuple[str, str, str | None], list[dict[str, Any]]] = {"
    for place, entries in table.sets.items():
        yield f"    {_literal(place)}: ["
        for entry in entries:
            yield "        {"
            yield from (f'            "{key}": {_literal(value)},' for key, value in entry.items() if key != "configs")
            yield '            "configs": ['
            yield from (f"                {_literal(knobs)}," for knobs in entry["configs"])
            yield from ("            ],", "        },")
        yield "    ],"
    yield from ("}", "", "# Inductor's own GEMM lists, imported from its source. Only `candidates` reads them.")
    yield "STOCK: dict[tuple[str, str], list[dict[str, int]]] = {"
    for key, configs in table.stock.items():
        yield from (f"    {_literal(key)}: [", *(f"        {_literal(knobs)}," for knobs in configs), "    ],")
    yield from ("}", "", f"SHARED_BYTES = {_literal(table.shared_bytes)}", "")
    yield "# Arch, CUs as torch counts them, memory in GB, and the names that torch reports."
    yield "GPUS: dict[str, tuple[str, int, float, list[str]]] = {"
    for gpu in all_gpus():
        yield f"    {_literal(gpu.name)}: {_literal((gpu.arch, gpu.reported_cus, gpu.mem_gb, [*gpu.device_names]))},"
    yield from ("}", "")


def _literal(value: Any) -> str:
    """On one line, with double quotes. A user's text is escaped, so it cannot end its string."""
    if isinstance(value, str):
        return '"' + "".join(json.dumps(c)[1:-1] if c.isascii() else ascii(c)[1:-1] for c in value) + '"'
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return repr(value)
