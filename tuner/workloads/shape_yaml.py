"""A YAML list of shapes: tune_gemm's input, or a BLAS profile that has been reformatted."""

import re

import yaml

from autotune_configs import yaml_nodes as nodes
from autotune_configs.errors import InputError
from tuner.formats.stream import TextStream
from tuner.formats.tally import Skipped, Tally
from tuner.workloads.blas import is_profile_log
from tuner.workloads.entries import entry_calls

MAX_CHARS = 16 << 20

_PREAMBLE = re.compile(r"(?:[ \t]*(?:#.*|---|%YAML.*)?\n)*")
_FIRST_KEY = re.compile(r"[-\[{\s]*(&\w+\s[{\s]*)?['\"]?\w+['\"]? *:\s")
_SIZE_KEY = re.compile(r"(?<![\w-])['\"]?m['\"]? *: ", re.IGNORECASE)


def is_shape_yaml(stream: TextStream) -> bool:
    head = stream.head[:65536]
    preamble = _PREAMBLE.match(head)
    if not (preamble and _FIRST_KEY.match(head, preamble.end())) or is_profile_log(head):
        return False
    named_so = bool({".yaml", ".yml"} & {suffix.lower() for suffix in stream.path.suffixes})
    return named_so or bool(_SIZE_KEY.search(head[preamble.end() :][:1000]))


def read_shape_yaml(stream: TextStream, tally: Tally) -> None:
    tally.formats["a YAML list of shapes"] = None
    text = ""
    for chunk in stream.chunks:
        text += chunk
        if len(text) > MAX_CHARS:
            raise InputError(f"it is over the limit of {MAX_CHARS >> 20} MB for YAML", stream.path)
    root = nodes.compose(text, stream.path)
    for node in nodes.items(root) if root else ():
        try:
            tally.add(*entry_calls(_settings(node), tally))
        except Skipped as reason:
            tally.skip(reason, nodes.line_of(node))
        except InputError as error:
            raise error.at(stream.path, error.line or nodes.line_of(node)) from None


def _settings(node: yaml.Node) -> dict[str, str]:
    if not isinstance(node, yaml.MappingNode):
        raise InputError("expected a shape, such as {M: 512, N: 512, K: 512}")
    entries = nodes.mapping(node, None)
    scalars = {key: value for key, value in entries.items() if isinstance(value, yaml.ScalarNode) or key in "mnk"}
    return {key: nodes.text(value).strip().lower() for key, value in scalars.items()}
