"""Canonical YAML: one config to a line, so that a git diff reads well."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from autotune_configs.files import write_atomically
from autotune_configs.offers import MAX_AUTOTUNE
from autotune_configs.schema import OpSchema, Schemas
from autotune_configs.sets import ConfigFile, ConfigSet

_HEADERS = {
    "tuned": "# Written by inductor-tuner, which will rewrite it. Put your own sets in {op}.yaml.",
    "stock": "# Inductor's own list, written by `inductor-tuner import`.",
    "imported": "# Tagged entries of a PyTorch tree, written by `inductor-tuner import`, which will rewrite it.",
}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        """Never write an anchor. Each line is dumped alone, so anchors on two of them would clash."""
        return True


def dump_file(file: ConfigFile, schemas: Schemas) -> str:
    lines = [_HEADERS[file.role].format(op=file.op)] if file.role in _HEADERS else []
    lines.append(f"format: {file.format}")
    if file.workload:
        lines.append(f"workload: {_scalar(file.workload)}")
    lines.append("sets:" if file.sets else "sets: []")
    for entry in file.sets:
        lines += _set_lines(entry, schemas[file.op])
    return "\n".join(lines) + "\n"


def write_file(root: Path, file: ConfigFile, schemas: Schemas) -> Path:
    path = root / file.relative_path
    write_atomically(path, dump_file(file, schemas))
    return path


def flow(value: Any) -> str:
    """A condition or a config on one line."""
    return yaml.dump(value, Dumper=_Dumper, default_flow_style=True, sort_keys=False, width=sys.maxsize).strip()


def _set_lines(entry: ConfigSet, schema: OpSchema) -> list[str]:
    lines = [f"  - name: {_scalar(entry.name)}"]
    for key in ("evidence", "source", "gpu", "triton", "note"):
        if (value := getattr(entry, key)) is not None:
            lines.append(f"    {key}: {_scalar(value)}")
    if entry.transfers:
        lines += ["    transfers:", *(f"      - {flow(asdict(transfer))}" for transfer in entry.transfers)]
    if entry.mode != MAX_AUTOTUNE:
        lines.append(f"    mode: {entry.mode}")
    if entry.when:
        lines.append(f"    when: {flow(schema.in_order(entry.when))}")
    for key, boxes in (("within", entry.within), ("unless", entry.unless)):
        if boxes:
            lines += [f"    {key}:", *(f"      - {flow(schema.in_order(box))}" for box in boxes)]
    return [*lines, "    configs:", *(f"      - {flow(config.knobs())}" for config in entry.configs)]


def _scalar(text: str) -> str:
    """Spell a value for YAML: plain where it reads back unchanged, otherwise quoted and escaped on one line."""
    text = text.encode(errors="backslashreplace").decode()  # a path in another encoding has lone surrogates
    plain = yaml.safe_dump({"key": text}, allow_unicode=True, width=sys.maxsize)
    if plain == f"key: {text}\n":
        return text
    return yaml.safe_dump(text, default_style='"', width=sys.maxsize).strip()
