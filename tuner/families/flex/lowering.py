"""Ask the installed Inductor for its flex attention configs, and lower a graph untimed. Only workers import this."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import sympy
import torch
from torch._inductor import config as inductor_config
from torch._inductor.graph import GraphLowering
from torch._inductor.select_algorithm import AlgorithmSelectorCache
from torch._inductor.virtualized import V

from autotune_configs.conditions import Knobs
from autotune_configs.offers import MAX_AUTOTUNE, Mode
from tuner.families.amd_knobs import AMD_DEFAULTS
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_BLOCKS, FLEX_DECODE, FLEX_FORWARD
from tuner.families.flex.types import FlexProblem
from tuner.inductor import setup
from tuner.inductor.codegen import MODE_SETTINGS, Generated
from tuner.inductor.kernel import FLOAT_DTYPES
from tuner.inductor.tracing import Traced

Pick = Callable[[list[str]], int]  # from the sources of an op's choices, the one that wins

_METHODS = {
    FLEX_FORWARD: "get_flex_attention_fwd_configs",
    FLEX_BACKWARD: "get_flex_attention_bwd_configs",
    FLEX_DECODE: "get_flex_decode_configs",
}


def inductors_entries(problem: FlexProblem, mode: Mode) -> list[Knobs]:
    """Its list as it spells it, with the AMD knobs that may never reach the compiler."""
    method = getattr(V.choices, _METHODS[problem.op])
    given: dict[str, Any] = {"head_dim": problem.qk_dim, "dtype": FLOAT_DTYPES[problem.dtype]}
    if "seq_len" in inspect.signature(method).parameters:
        given["seq_len"] = sympy.Integer(problem.q_len)
    graph = torch.fx.Graph()
    graph.output(())
    lowering = GraphLowering(torch.fx.GraphModule({}, graph), example_inputs=[], is_inference=True)
    with V.set_graph_handler(lowering), inductor_config.patch(_settings(mode)):
        entries = method(**given)
    names = (*FLEX_BLOCKS[problem.op], "num_stages", "num_warps", *AMD_DEFAULTS)
    return [{name: getattr(entry, name) for name in names if hasattr(entry, name)} for entry in entries]


def lower(traced: Traced, problem: FlexProblem, mode: Mode, pick: Pick) -> Generated:
    """Generate the code with the picked choice as the winner. Any other op gets its first."""
    stock_select = AlgorithmSelectorCache.__call__

    def select(cache: Any, name: str, choices: list[Any], *args: Any, **kwargs: Any) -> Any:
        winner = pick([Path(choice.bmreq.module_path).read_text() for choice in choices]) if name == problem.op else 0
        return stock_select(cache, name, [choices[winner]], *args, **kwargs)

    with mock.patch.object(AlgorithmSelectorCache, "__call__", select), setup.matmul_precision(problem.dtype):
        return Generated(traced, MODE_SETTINGS[mode] | _settings(mode))


def _settings(mode: Mode) -> dict[str, Any]:
    return {"max_autotune": mode == MAX_AUTOTUNE, "max_autotune_flex_search_space": "DEFAULT"}
