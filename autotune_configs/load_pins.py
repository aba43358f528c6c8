"""Strict loading of a file's `pins`."""

from collections.abc import Iterator

import yaml

from autotune_configs import yaml_nodes as nodes
from autotune_configs.configs import Config, make_config
from autotune_configs.errors import InputError
from autotune_configs.pins import LIBRARY
from autotune_configs.schema import OpSchema
from autotune_configs.sets import Pin

_GROUP_KEYS = ("gpu", "triton", "evidence", "source", "kernels")
_PIN_KEYS = ("name", "key", "config", "choices", "time_us", "plain_us")


def parse_pins(node: yaml.Node, schema: OpSchema) -> tuple[Pin, ...]:
    return tuple(pin for group in nodes.items(node) for pin in _parse_group(group, schema))


def parse_config(node: yaml.Node, config_type: type[Config]) -> Config:
    with nodes.located(node):
        entries = nodes.mapping(node, config_type.__struct_fields__)
        return make_config(config_type, {name: nodes.integer(value) for name, value in entries.items()})


def _parse_group(node: yaml.Node, schema: OpSchema) -> Iterator[Pin]:
    """The pins that one source measured on one GPU and Triton."""
    entries = nodes.mapping(node, _GROUP_KEYS, required=_GROUP_KEYS)
    evidence = nodes.text(entries["evidence"])
    if evidence.strip().lower() != "measured":
        cause = f"only a measured result can pin a kernel, and this evidence is {evidence[:40]!r}; put it in a set"
        raise InputError(cause, line=nodes.line_of(entries["evidence"]))
    gpu, triton, source = (nodes.text(entries[key]) for key in ("gpu", "triton", "source"))
    for kernel in nodes.items(entries["kernels"]):
        yield _parse_pin(kernel, schema, gpu.strip(), triton.strip(), source)


def _parse_pin(node: yaml.Node, schema: OpSchema, gpu: str, triton: str, source: str) -> Pin:
    entries = nodes.mapping(node, _PIN_KEYS, required=("key", "time_us"))
    nodes.refuse_empty_values(node, ("config", "choices"))
    key = " ".join(nodes.text(entries["key"]).lower().split())
    choices = _parse_choices(entries["choices"], schema) if "choices" in entries else {}
    if "config" not in entries and not choices:
        raise InputError(f"a pin needs a `config`, which may be `{LIBRARY}`, or `choices`", line=nodes.line_of(node))
    config = _parse_winner(entries["config"], schema) if "config" in entries else None
    if "config" in entries and config is None and choices:
        raise InputError("the library takes no `choices`", line=nodes.line_of(entries["choices"]))
    return Pin(
        name=nodes.text(entries["name"]) if "name" in entries else key,
        key=key,
        gpu=gpu,
        triton=triton,
        source=source,
        time_us=nodes.duration(entries["time_us"]),
        plain_us=nodes.duration(entries["plain_us"]) if "plain_us" in entries else None,
        config=config,
        choices=choices,
        line=nodes.line_of(node),
    )


def _parse_winner(node: yaml.Node, schema: OpSchema) -> Config | None:
    """None for the library."""
    if not isinstance(node, yaml.ScalarNode):
        return parse_config(node, schema.config_type)
    if nodes.text(node).strip().lower() != LIBRARY:
        raise InputError(f"expected knobs or `{LIBRARY}`, not {node.value[:40]!r}", line=nodes.line_of(node))
    return None


def _parse_choices(node: yaml.Node, schema: OpSchema) -> dict[str, int]:
    if not schema.choices:
        raise InputError("this op's pins take no `choices`", line=nodes.line_of(node))
    nodes.refuse_empty_values(node)
    choices = {}
    for name, value in nodes.mapping(node, schema.choices).items():
        choices[name], allowed = nodes.integer(value), schema.choices[name]
        if choices[name] not in allowed:
            cause = f"{name} is {choices[name]}, and must be from {allowed[0]} to {allowed[-1]}"
            raise InputError(cause, line=nodes.line_of(value))
    return choices
