"""Canonical YAML: one config to a line, so that a git diff reads well."""

import itertools
import re
import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from autotune_configs.files import write_together
from autotune_configs.offers import MAX_AUTOTUNE
from autotune_configs.pins import LIBRARY, is_tuners_own
from autotune_configs.schema import OpSchema, Schemas
from autotune_configs.sets import ConfigFile, ConfigSet, Pin
from autotune_configs.times import times_path

_HEADERS = {
    "tuned": "# Written by inductor-tuner, which will rewrite it. Put your own sets in {op}.yaml.",
    "stock": "# Inductor's own list, written by `inductor-tuner import`.",
    "imported": "# Tagged entries of a PyTorch tree, written by `inductor-tuner import`, which will rewrite it.",
}
_PINS_HEADER = "# Written by inductor-tuner, which will rewrite it. Delete a line to unpin its kernel."


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        """Never write an anchor. Each line is dumped alone, so anchors on two of them would clash."""
        return True


def dump_file(file: ConfigFile, schemas: Schemas) -> str:
    lines = [_HEADERS[file.role].format(op=file.op)] if file.role in _HEADERS else []
    if is_tuners_own(file):
        lines.append(_PINS_HEADER)
    lines.append(f"format: {file.format}")
    if file.workload:
        lines.append(f"workload: {_scalar(file.workload)}")
    if file.sets or not file.pins:
        lines.append("sets:" if file.sets else "sets: []")
    for entry in file.sets:
        lines += _set_lines(entry, schemas[file.op])
    if file.pins:
        lines += _pin_lines(file.pins)
    return "\n".join(lines) + "\n"


def write_file(root: Path, file: ConfigFile, schemas: Schemas) -> Path:
    path = root / file.relative_path
    write_together({path: dump_file(file, schemas), **kept_files(file, path)})
    return path


def kept_files(file: ConfigFile, path: Path) -> dict[Path, bytes]:
    """The times that a file's sets keep, by their places beside the file at `path`."""
    kept = (entry.times for entry in file.sets if entry.times)
    return {times_path(path, times.digest): times.data for times in kept if times.data is not None}


def flow(value: Any) -> str:
    """A condition or a config on one line."""
    return yaml.dump(value, Dumper=_Dumper, default_flow_style=True, sort_keys=False, width=sys.maxsize).strip()


def _set_lines(entry: ConfigSet, schema: OpSchema) -> list[str]:
    lines = [f"  - name: {_scalar(entry.name)}"]
    for key in ("evidence", "source", "gpu", "triton", "note"):
        if (value := getattr(entry, key)) is not None:
            lines.append(f"    {key}: {_scalar(value)}")
    if entry.times:
        fields = {name: value for name, value in asdict(entry.times).items() if value and name != "data"}
        lines.append(f"    times: {flow(fields)}")
    if entry.transfers:
        lines += ["    transfers:", *(f"      - {flow(asdict(transfer))}" for transfer in entry.transfers)]
    if entry.mode != MAX_AUTOTUNE:
        lines.append(f"    mode: {entry.mode}")
    if entry.templates:
        lines.append(f"    templates: {flow(list(entry.templates))}")
    if entry.when:
        lines.append(f"    when: {flow(schema.in_order(entry.when))}")
    for key, boxes in (("within", entry.within), ("unless", entry.unless)):
        if boxes:
            lines += [f"    {key}:", *(f"      - {flow(schema.in_order(box))}" for box in boxes)]
    if entry.is_library:
        return [*lines, f"    configs: {LIBRARY}"]
    return [*lines, "    configs:", *(f"      - {flow(config.knobs())}" for config in entry.configs)]


def _pin_lines(pins: tuple[Pin, ...]) -> list[str]:
    lines = ["pins:"]
    for (gpu, triton, source), group in itertools.groupby(pins, key=lambda pin: pin.origin):
        lines += [f"  - gpu: {_scalar(gpu)}", f"    triton: {_scalar(triton)}", "    evidence: measured"]
        lines += [f"    source: {_scalar(source)}", "    kernels:", *(f"      - {_pin_line(pin)}" for pin in group)]
    return lines


def _pin_line(pin: Pin) -> str:
    """Spelt without the YAML library, which would take seconds over thousands of pins."""
    fields: dict[str, object] = {"name": _flow_scalar(pin.name)} if pin.name != pin.key else {}
    fields["key"] = _flow_scalar(pin.key)
    if pin.is_library:
        fields["config"] = LIBRARY
    if pin.config is not None:
        fields["config"] = _braced(pin.config.knobs())
    if pin.choices:
        fields["choices"] = _braced({name: int(pin.choices[name]) for name in sorted(pin.choices)})
    fields["time_us"] = float(pin.time_us)
    if pin.plain_us is not None:
        fields["plain_us"] = float(pin.plain_us)
    return _braced(fields)


def _braced(fields: Mapping[str, object]) -> str:
    return "{" + ", ".join(f"{name}: {value}" for name, value in fields.items()) + "}"


def _flow_scalar(text: str) -> str:
    """Spell a value for the inside of braces. A hash is quoted, as YAML would take some for numbers."""
    if re.fullmatch(r"[0-9a-f]+", text):
        return f"'{text}'"
    is_plain = re.fullmatch(r"\w+[ _][\w@/ ]*\w", text, re.ASCII) and re.search(r"[g-wyz]", text)
    return text if is_plain else _quoted(text)


def _scalar(text: str) -> str:
    """Spell a value for YAML: plain where it reads back unchanged, otherwise quoted and escaped on one line."""
    text = text.encode(errors="backslashreplace").decode()  # a path in another encoding has lone surrogates
    plain = yaml.safe_dump({"key": text}, allow_unicode=True, width=sys.maxsize)
    if plain == f"key: {text}\n":
        return text
    return _quoted(text)


def _quoted(text: str) -> str:
    return yaml.safe_dump(text.encode(errors="backslashreplace").decode(), default_style='"', width=sys.maxsize).strip()
