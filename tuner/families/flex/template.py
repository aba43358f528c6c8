"""One rendered flex attention template, rewritten for any config. That is far quicker than lowering it again."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from autotune_configs.configs import Config
from tuner.families.amd_knobs import amd_options, forwarding_preamble, knobs_that_torch_forwards
from tuner.families.flex.source import flex_constants
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_BLOCKS, FLEX_DECODE, FLEX_FORWARD, decode_rows, flex_loops
from tuner.families.flex.types import CONFIG_TYPES, FlexProblem

_DECORATOR = "@triton_heuristics.template("
_BACKEND_OPTIONS = re.compile(r"'backend_options': (\{.*?\})")


def with_config(source: str, problem: FlexProblem, config: Config, is_amd: bool) -> str:
    """The source as the table's hook would have Inductor render it for this config."""
    knobs = config.knobs()
    amd = amd_options(knobs)
    constants: dict[str, int] = {block.upper(): knobs[block] for block in FLEX_BLOCKS[problem.op]} | amd
    if problem.op == FLEX_DECODE:
        (loop,) = flex_loops(problem.op, knobs, problem.traits())
        constants |= {"BLOCK_M": loop.held} | ({"SAFE_M_BOUNDARY": False} if "block_m" in knobs else {})
    for name, value in constants.items():
        source = re.sub(rf"^( +{name} : tl\.constexpr = )\w+$", rf"\g<1>{value}", source, flags=re.MULTILINE)
    imports, _, rest = source.partition(_DECORATOR)
    for name in ("num_stages", "num_warps"):
        rest = re.sub(rf"\b{name}=\d+,", f"{name}={knobs[name]},", rest, count=1)
    if not is_amd:
        return imports + _DECORATOR + rest
    if _BACKEND_OPTIONS.search(rest):
        rest = _BACKEND_OPTIONS.sub(f"'backend_options': {amd}", rest, count=1)
    else:
        rest = rest.replace("triton_meta={", f"triton_meta={{'backend_options': {amd}, ", 1)
    return imports + forwarding_preamble() + _DECORATOR + rest


def config_in(source: str, problem: FlexProblem, arch: str) -> Config:
    """The config that a source compiles to, which for Inductor's own on ROCm is not the one that it prints."""
    constants, decorator = flex_constants(source), source.rpartition(_DECORATOR)[2]
    knobs = {block: int(constants[block.upper()]) for block in FLEX_BLOCKS[problem.op]}
    if problem.op == FLEX_DECODE and int(constants["BLOCK_M"]) < decode_rows(problem.traits()):
        knobs["block_m"] = int(constants["BLOCK_M"])
    knobs |= {name: int(re.findall(rf"\b{name}=(\d+),", decorator)[0]) for name in ("num_stages", "num_warps")}
    if options := _BACKEND_OPTIONS.search(decorator):
        knobs |= ast.literal_eval(options[1])
    else:
        knobs |= {name: int(constants[name]) for name in knobs_that_torch_forwards() if name in constants}
    return CONFIG_TYPES[problem.op](**knobs).without_ignored_knobs(arch)


def stated_size(source: str, name: str, arguments: Mapping[str, Any]) -> int:
    """A size that the kernel assigns, such as `Q_LEN`. A symbolic one is a formula of the launch's arguments."""
    formula = re.findall(rf"^    {name} = (.*)$", source, re.MULTILINE)[0]
    return int(eval(formula, {}, {name: value for name, value in arguments.items() if isinstance(value, int)}))


def grid_of(problem: FlexProblem, config: Config, captured_grid: tuple[int, ...]) -> tuple[int, ...]:
    """Only the first dimension depends on the config."""
    knobs = config.knobs()
    if problem.op == FLEX_FORWARD:
        return _blocks(problem.q_len, knobs["block_m"]), *captured_grid[1:]
    if problem.op == FLEX_BACKWARD:
        for_queries = _blocks(problem.q_len, knobs["block_m2"]) * (problem.q_heads // problem.kv_heads)
        return for_queries + _blocks(problem.kv_len, knobs["block_n1"]), *captured_grid[1:]
    if "block_m" in knobs:
        return _blocks(problem.q_len * problem.traits()["group"], knobs["block_m"]), *captured_grid[1:]
    return captured_grid


def _blocks(length: int, block: int) -> int:
    return -(-length // block)
