"""Strict loading of config files and trees."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath
from typing import Any, cast

import yaml

from autotune_configs import yaml_nodes as nodes
from autotune_configs.conditions import Condition
from autotune_configs.errors import InputError
from autotune_configs.files import read_text
from autotune_configs.layout import GPU_PREFIX, config_paths, folder_arch
from autotune_configs.load_pins import parse_config, parse_pins
from autotune_configs.names import one_of
from autotune_configs.offers import MAX_AUTOTUNE, MODES, Mode
from autotune_configs.pins import LIBRARY
from autotune_configs.schema import OpSchema, Schemas
from autotune_configs.sets import (
    EVIDENCE,
    FORMAT,
    ConfigFile,
    ConfigSet,
    ConfigTree,
    Evidence,
    GpuFile,
    Times,
    Transfer,
)
from autotune_configs.times import DIGEST, MAX_TIMES_BYTES, times_path
from autotune_configs.traits import Choice, Flag, Trait

SHIPPED_TREE = Path(__file__).parent
MAX_FILE_BYTES = 16 << 20

_CLAIM_KEYS = ("name", "evidence", "source", "gpu", "triton", "note", "times", "transfers")
_SET_KEYS = (*_CLAIM_KEYS, "mode", "templates", "when", "within", "unless", "configs")
_TIMES_KEYS = ("digest", "shapes", "speed", "worst", "seal")
_TRANSFER_KEYS = ("gpu", "triton", "shapes", "speed", "worst", "source")


def load_tree(root: Path, schemas: Schemas) -> ConfigTree:
    """Read every config file under `root`. A file for an op that `schemas` lacks is refused."""
    files: dict[PurePath, ConfigFile] = {}
    paths = config_paths(root)
    gpus = gpu_files(root, paths)
    for path in (path for path in paths if not _describes_a_gpu(path)):
        file = replace(parse_file(read_text(path, MAX_FILE_BYTES), path.relative_to(root), path, schemas), gpus=gpus)
        twin = files.setdefault(file.relative_path, file)
        if twin.path and twin is not file and not twin.path.samefile(path):
            raise InputError(f"it is another spelling of {twin.path}; keep one of them", path)
    return ConfigTree(tuple(files[name] for name in sorted(files)), gpus)


def gpu_files(root: Path, paths: list[Path]) -> tuple[GpuFile, ...]:
    """The descriptions among a tree's files."""
    texts = {path: read_text(path, MAX_FILE_BYTES) for path in paths if _describes_a_gpu(path)}
    return tuple(GpuFile(PurePosixPath(path.relative_to(root)), text, path) for path, text in texts.items())


def _describes_a_gpu(path: Path) -> bool:
    return path.name.lower().startswith(GPU_PREFIX)


def parse_file(text: str, relative: PurePath, path: Path, schemas: Schemas) -> ConfigFile:
    """Parse one file. `relative`, the place in the tree, gives the arch, variant and op; `path` is for messages."""
    try:
        arch, variant, op, role = _parse_place(relative, schemas)
        root = nodes.compose(text, path)
        if root is None:
            raise InputError("the file is empty; it needs `format: 1` and `sets`", line=1)
        _check_format(root)
        entries = nodes.mapping(root, ("format", "workload", "sets", "pins"), required=("format",))
        sets = tuple(_parse_set(node, schemas[op], path) for node in _optional_items(entries, "sets"))
        _check_names(sets)
        pins = parse_pins(entries["pins"], schemas[op]) if "pins" in entries else ()
        if pins and role in ("stock", "imported"):
            cause = f"`import` rewrites this file, so pins would be lost; move them to {op}.yaml"
            raise InputError(cause, line=pins[0].line)
        workload, stated = _optional_text(entries, "workload"), nodes.integer(entries["format"])
        return ConfigFile(arch, op, sets, variant, role, workload, path, pins, stated_format=stated)
    except InputError as error:
        raise error.at(path, error.line) from None


def canonical_variant(text: str) -> str:
    name = text.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", name):
        raise InputError(f"a variant's name takes letters, digits, '.', '_' and '-', not {text!r}")
    return name


def _parse_place(relative: PurePath, schemas: Schemas) -> tuple[str, str | None, str, str]:
    *folders, _ = relative.parts
    if len(folders) not in (1, 2):
        raise InputError("a config file belongs at <arch>/<op>.yaml or <arch>/<variant>/<op>.yaml")
    arch = folder_arch(folders[0])
    op, _, role = relative.stem.lower().partition(".")
    variant = canonical_variant(folders[1]) if len(folders) == 2 else None
    return arch, variant, one_of("op", op, tuple(schemas)), role


def _check_format(root: yaml.Node) -> None:
    """Refuse a later format. This comes first, since such a file may have keys that would be called unknown."""
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        if nodes.text(key).lower() == "format" and not 1 <= nodes.integer(value) <= FORMAT:
            cause = f"format {value.value} is not one that this release reads (1 to {FORMAT}); upgrade inductor-tuner"
            raise InputError(cause, line=nodes.line_of(value))


def _check_names(sets: tuple[ConfigSet, ...]) -> None:
    first: dict[str, ConfigSet] = {}
    for entry in sets:
        if first.setdefault(entry.name, entry) is not entry:
            raise InputError(f"a set on line {first[entry.name].line} is also named {entry.name!r}", line=entry.line)


def _optional_text(entries: dict[str, yaml.Node], key: str) -> str | None:
    return nodes.text(entries[key]) if key in entries else None


def _optional_items(entries: dict[str, yaml.Node], key: str) -> list[yaml.Node]:
    return nodes.items(entries[key]) if key in entries else []


def _parse_set(node: yaml.Node, schema: OpSchema, path: Path) -> ConfigSet:
    entries = nodes.mapping(node, _SET_KEYS, required=("name", "evidence", "source", "configs"))
    nodes.refuse_empty_values(node, ("mode", "within"))
    with nodes.located(entries["evidence"]):
        evidence = one_of("evidence", nodes.text(entries["evidence"]), EVIDENCE)
    mode = MAX_AUTOTUNE
    if "mode" in entries:
        with nodes.located(entries["mode"]):
            mode = cast(Mode, one_of("mode", nodes.text(entries["mode"]), MODES))
    configs = _config_nodes(entries["configs"], may_be_library=evidence == "measured" and mode == MAX_AUTOTUNE)
    if "within" in entries and not nodes.items(entries["within"]):
        raise InputError("an empty `within` matches nothing; fill or remove it", line=nodes.line_of(entries["within"]))
    return ConfigSet(
        name=nodes.text(entries["name"]),
        evidence=cast(Evidence, evidence),
        source=nodes.text(entries["source"]),
        configs=tuple(parse_config(config, schema.config_type) for config in configs),
        gpu=_optional_text(entries, "gpu"),
        triton=_optional_text(entries, "triton"),
        note=_optional_text(entries, "note"),
        when=_parse_condition(entries["when"], schema) if "when" in entries else {},
        unless=[_parse_condition(box, schema) for box in _optional_items(entries, "unless")],
        within=[_parse_condition(box, schema) for box in _optional_items(entries, "within")],
        mode=mode,
        transfers=tuple(map(_parse_transfer, _optional_items(entries, "transfers"))),
        line=nodes.line_of(node),
        config_lines=tuple(map(nodes.line_of, configs)),
        times=_parse_times(entries["times"], path) if "times" in entries else None,
        templates=tuple(_parse_template(name, schema) for name in _optional_items(entries, "templates")),
    )


def _parse_template(node: yaml.Node, schema: OpSchema) -> str:
    with nodes.located(node):
        if not schema.templates:
            raise InputError("this op has only one template; remove `templates`")
        return one_of("template", nodes.text(node), schema.templates)


def _config_nodes(node: yaml.Node, may_be_library: bool) -> list[yaml.Node]:
    """None at all for `configs: library`."""
    if isinstance(node, yaml.ScalarNode) and node.value.strip().lower() == LIBRARY:
        if not may_be_library:
            cause = f"only a measured set for max-autotune can have `configs: {LIBRARY}`, which takes every config away"
            raise InputError(cause, line=nodes.line_of(node))
        return []
    if not (configs := nodes.items(node)):
        raise InputError("a set needs at least one config", line=nodes.line_of(node))
    return configs


def _parse_times(node: yaml.Node, config_path: Path) -> Times:
    """A file of times that is missing is no fault of the YAML, and `check` tells of it."""
    entries = nodes.mapping(node, (*_TIMES_KEYS, "stock_sampled", "not_kept"), required=_TIMES_KEYS)
    digest, not_kept = nodes.text(entries["digest"]).strip().lower(), _optional_text(entries, "not_kept")
    if not DIGEST.fullmatch(digest):
        raise InputError(f"a digest is 16 hexadecimal digits, not {digest[:40]!r}", line=nodes.line_of(node))
    path, data = times_path(config_path, digest), None
    with suppress(OSError):
        if not not_kept and path.is_file() and path.stat().st_size <= MAX_TIMES_BYTES:
            data = path.read_bytes()
    return Times(
        digest=digest,
        shapes=nodes.integer(entries["shapes"]),
        speed=nodes.ratio(entries["speed"]),
        worst=nodes.ratio(entries["worst"]),
        seal=nodes.text(entries["seal"]).strip().lower(),
        stock_sampled="stock_sampled" in entries and nodes.boolean(entries["stock_sampled"]),
        not_kept=not_kept,
        data=data,
    )


def _parse_transfer(node: yaml.Node) -> Transfer:
    entries = nodes.mapping(node, _TRANSFER_KEYS, required=_TRANSFER_KEYS)
    return Transfer(
        gpu=nodes.text(entries["gpu"]),
        triton=nodes.text(entries["triton"]),
        shapes=nodes.integer(entries["shapes"]),
        speed=nodes.ratio(entries["speed"]),
        worst=nodes.ratio(entries["worst"]),
        source=nodes.text(entries["source"]),
    )


def _parse_condition(node: yaml.Node, schema: OpSchema) -> Condition:
    entries = nodes.mapping(node, schema.traits_by_name)
    nodes.refuse_empty_values(node)
    return {trait.name: _parse_test(entries[trait.name], trait) for trait in schema.traits if trait.name in entries}


def _parse_test(node: yaml.Node, trait: Trait) -> Any:
    with nodes.located(node):
        if isinstance(trait, Choice):
            return _parse_choices(node, trait)
        if isinstance(trait, Flag):
            return nodes.boolean(node)
        return _parse_range(node, trait.name)


def _parse_choices(node: yaml.Node, trait: Choice) -> list[str]:
    texts = [nodes.text(item) for item in nodes.items(node)]
    if not texts:
        raise InputError(f"an empty list for {trait.name} matches nothing")
    values = [trait.parse(text) if trait.parse else one_of(trait.name, text, trait.values) for text in texts]
    return list(dict.fromkeys(values))


def _parse_range(node: yaml.Node, name: str) -> dict[str, int]:
    """Read `{min: 16, max: 64}`, either end alone, or one number for both."""
    ends = dict.fromkeys(("min", "max"), node)
    if not isinstance(node, yaml.ScalarNode):
        ends = nodes.mapping(node, ends)
        nodes.refuse_empty_values(node)
    bounds: dict[str, int] = {end: nodes.integer(ends[end]) for end in ("min", "max") if end in ends}
    if bounds.get("min", 1) > bounds.get("max", float("inf")):
        raise InputError(f"the range for {name} is empty")
    return bounds
