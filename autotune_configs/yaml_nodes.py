"""YAML as nodes, so that every complaint has a line and `3.10` stays text."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from autotune_configs.errors import InputError, unknown

MAX_DEPTH = 32
MAX_NODES = 2_000_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MERGE_TAG = "tag:yaml.org,2002:merge"


def compose(text: str, path: Path) -> yaml.Node | None:
    """The document's root, or None for an empty one. Nothing in it is constructed or run."""
    try:
        _check_size(text, path)
        return yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"not valid YAML: {error.problem}", path, line) from None
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}", path) from None


def _check_size(text: str, path: Path) -> None:
    """Count nodes as aliases would expand them, before anything recurses into the document."""
    anchored: dict[str, int] = {}
    opened: list[tuple[str | None, int]] = []
    nodes = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            nodes += anchored.get(event.anchor or "", 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            if anchor:
                anchored[anchor] = nodes - start
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, nodes))
                if event.anchor:
                    anchored[event.anchor] = MAX_NODES  # an alias inside its own anchor never ends
            nodes += 1
        if len(opened) > MAX_DEPTH or nodes > MAX_NODES:
            limit = f"{MAX_NODES:,} values, counting aliases" if nodes > MAX_NODES else f"{MAX_DEPTH} levels of nesting"
            raise InputError(f"it is over the limit of {limit}", path, line_of(event))


def line_of(node: yaml.Node | yaml.Event) -> int:
    return node.start_mark.line + 1 if node.start_mark else 1


@contextmanager
def located(node: yaml.Node) -> Iterator[None]:
    """Give an error the line of the innermost node being read."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.path, error.line or line_of(node)) from None


def mapping(node: yaml.Node, keys: Collection[str] | None, required: Collection[str] = ()) -> dict[str, yaml.Node]:
    """Entries by lower-case key. Unknown, repeated and missing keys are refused; an empty value counts as missing.

    With `keys` None, no key is unknown.
    """
    if not isinstance(node, yaml.MappingNode):
        raise InputError(
            f"expected a mapping with keys from {', '.join(keys)}" if keys else "expected a mapping", line=line_of(node)
        )
    merged: dict[str, yaml.Node] = {}
    entries: dict[str, yaml.Node] = {}
    for key_node, value in node.value:
        if key_node.tag == _MERGE_TAG:
            for source in reversed(items(value)):
                merged |= mapping(source, keys)
            continue
        key = text(key_node).strip().lower()
        if keys is not None and key not in keys:
            raise InputError(unknown("key", key_node.value, keys).cause, line=line_of(key_node))
        if key in entries:
            raise InputError(f"duplicate key {key!r}, first on line {line_of(entries[key])}", line=line_of(key_node))
        entries[key] = value
    entries = {key: value for key, value in (merged | entries).items() if not value.tag.endswith(":null")}
    if missing := [key for key in required if key not in entries]:
        raise InputError(f"missing {', '.join(missing)}", line=line_of(node))
    return entries


def items(node: yaml.Node) -> list[yaml.Node]:
    """A list's items; a lone value stands for a list of one."""
    return node.value if isinstance(node, yaml.SequenceNode) else [node]


def text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise InputError("expected one value, not a list or mapping", line=line_of(node))
    if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
        raise InputError(f"the tag {node.tag} is not allowed; quote the text", line=line_of(node))
    return str(node.value)


def integer(node: yaml.Node) -> int:
    try:
        return int(text(node).removesuffix(".0"))
    except ValueError:
        raise InputError(f"expected a whole number, not {node.value!r}", line=line_of(node)) from None


def boolean(node: yaml.Node) -> bool:
    value = text(node).lower()
    if value not in ("true", "false", "yes", "no"):
        raise InputError(f"expected true or false, not {node.value!r}", line=line_of(node))
    return value in ("true", "yes")
