"""YAML as nodes, so that every complaint has a line and `3.10` stays text."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml

from autotune_configs.errors import InputError, unknown

MAX_DEPTH = 32
MAX_NODES = 500_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LARGEST_RATIO = 20
_MERGE_TAG = "tag:yaml.org,2002:merge"


def compose(text: str, path: Path) -> yaml.Node | None:
    """The document's root, or None for an empty one. Nothing in it is constructed or run."""
    if stray := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, stray.start()) + 1
        raise InputError(f"not valid YAML: it holds the control character {stray[0]!r}", path, line)
    try:
        _check_size(text, path)
        return yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(f"not valid YAML: {problem}{_invisible_cause(text, line)}", path, line) from None


def _invisible_cause(text: str, line: int) -> str:
    """Blame a parse error on an invisible character, if there is one.

    The parser stumbles on such a character's line or the next, and does not name it.
    """
    for number, content in list(enumerate(text.splitlines()[:line], 1))[-2:]:
        if content.lstrip(" ").startswith("\t"):
            return f"; line {number} is indented with a tab, and YAML takes only spaces"
        if "\u00a0" in content:
            return f"; line {number} has a no-break space, which YAML does not count as a space"
    return ""


@dataclass
class _Extent:
    anchor: str | None = None
    nodes: int = 1
    depth: int = 0


def _check_size(text: str, path: Path) -> None:
    """Measure the document as its aliases would expand it, before anything recurses into it."""
    anchored: dict[str | None, _Extent] = {}
    opened = [_Extent()]
    total = 0
    for event in yaml.parse(text, _Loader):
        found = _Extent()
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append(_Extent(event.anchor, depth=1))
            anchored[event.anchor] = _Extent(nodes=MAX_NODES)  # an alias inside its own anchor never ends
            total += 1
        elif isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent):
            if isinstance(event, yaml.CollectionEndEvent):
                found = opened.pop()
                anchored[found.anchor] = found
            else:
                found = anchored.get(event.anchor, found) if isinstance(event, yaml.AliasEvent) else found
                total += found.nodes
            opened[-1].nodes += found.nodes
            opened[-1].depth = max(opened[-1].depth, found.depth + 1)
        if total > MAX_NODES or len(opened) - 1 + found.depth > MAX_DEPTH:
            limit = f"{MAX_NODES:,} values" if total > MAX_NODES else f"{MAX_DEPTH} levels of nesting"
            raise InputError(f"it is over the limit of {limit}, counting aliases", path, line_of(event))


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
        wanted = f"a mapping with keys from {', '.join(keys)}" if keys else "a mapping"
        raise InputError(f"expected {wanted}", line=line_of(node))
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
    entries = {key: value for key, value in (merged | entries).items() if not _is_empty(value)}
    if missing := [key for key in required if key not in entries]:
        raise InputError(f"missing {', '.join(missing)}", line=line_of(node))
    return entries


def refuse_empty_values(node: yaml.Node, keys: Collection[str] | None = None) -> None:
    """Raise for a key without a value, of any or of `keys`. This is for keys whose absence changes the meaning."""
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if _is_empty(value) and (keys is None or text(key).strip().lower() in keys):
            raise InputError(f"{text(key)} has no value; give it one, or remove it", line=line_of(key))


def _is_empty(node: yaml.Node) -> bool:
    return node.tag.endswith(":null") or node.value == ""


def items(node: yaml.Node) -> list[yaml.Node]:
    """A list's items. A lone value counts as a list of one."""
    return node.value if isinstance(node, yaml.SequenceNode) else [node]


def text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise InputError("expected one value, not a list or mapping", line=line_of(node))
    if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
        raise InputError(f"the tag {node.tag} is not allowed; quote the text", line=line_of(node))
    return str(node.value)


def integer(node: yaml.Node) -> int:
    if not (digits := re.fullmatch(r"\s*([-+]?\d(?:_?\d){0,30})(\.0*)?\s*", text(node))):
        raise InputError(f"expected a whole number, not {node.value[:40]!r}", line=line_of(node))
    return int(digits[1])


def ratio(node: yaml.Node) -> float:
    if not re.fullmatch(r"\s*(\d{1,6}(\.\d*)?|\.\d+)\s*", text(node)):
        raise InputError(f"expected a ratio such as 0.99, not {node.value[:40]!r}", line=line_of(node))
    if float(node.value) > _LARGEST_RATIO:
        raise InputError(f"expected a ratio such as 0.99; {node.value} looks like a percentage", line=line_of(node))
    return float(node.value)


def duration(node: yaml.Node) -> float:
    number = re.fullmatch(r"\s*(\d{1,15}(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?\s*", text(node))
    if not number or float(node.value) == 0:
        raise InputError(f"expected a time in microseconds, above 0, not {node.value[:40]!r}", line=line_of(node))
    return float(node.value)


def boolean(node: yaml.Node) -> bool:
    value = text(node).lower()
    if value not in ("true", "false", "yes", "no"):
        raise InputError(f"expected true or false, not {node.value!r}", line=line_of(node))
    return value in ("true", "yes")
