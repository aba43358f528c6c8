"""A YAML list of shapes: tune_gemm's input, or a BLAS profile that has been reformatted."""

import re

import yaml

from autotune_configs import yaml_nodes as nodes
from autotune_configs.errors import InputError
from autotune_configs.names import one_of
from autotune_configs.problems import Problem
from tuner.problem_cells import parse_problem
from tuner.reading.numbers import to_float
from tuner.reading.stream import TextStream
from tuner.workloads.blas import blas_calls, is_profile_log
from tuner.workloads.tally import Skipped, Tally

MAX_CHARS = 16 << 20

_PREAMBLE = re.compile(r"(?:[ \t]*(?:#.*|---|%YAML.*)?\n)*")
_FIRST_KEY = re.compile(r"[-\[{\s]*(&\w+\s[{\s]*)?['\"]?\w+['\"]? *:\s")
_SIZE_KEY = re.compile(r"(?<![\w-])['\"]?m['\"]? *: ", re.IGNORECASE)
_ROW_MAJOR = {"t": "n", "true": "n", "n": "t", "false": "t"}  # tune_gemm's T is "true", not "transposed"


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
            tally.add(*_calls(_settings(node), tally))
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


def _calls(settings: dict[str, str], tally: Tally) -> tuple[Problem, float]:
    if {"function", "rocblas_function", "transa", "transb"} & set(settings):
        return blas_calls(settings)
    if {"rowmajora", "rowmajorb"} & set(settings):
        flags = (
            one_of(f"rowMajor{side}", settings.get(f"rowmajor{side.lower()}", ""), (*_ROW_MAJOR,)) for side in "AB"
        )
        settings["layout"] = "".join(_ROW_MAJOR[flag] for flag in flags)
    problem = parse_problem({**settings, "dtype": settings.get("dtype") or tally.unstated_dtype()})
    return problem, to_float("count", settings.get("count", "1"))
