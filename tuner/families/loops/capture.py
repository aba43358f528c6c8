"""Find the pointwise and reduction kernels of a program, with what the model needs. Only workers import this."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import torch

from autotune_configs.targets import TORCH_DTYPES
from tuner.families.loops.hook import has_own_constraints, loop_traits_of
from tuner.families.loops.types import LoopProblem
from tuner.inductor.observing import Found, ObservedRun


def loops_in(run: ObservedRun) -> Iterator[Found]:
    for index, launches in run.launches.items():
        problem = _problem(run, index)
        if problem:
            yield Found(problem, launches.count, index)


def _problem(run: ObservedRun, index: int) -> LoopProblem | None:
    """The problem of one kernel. None if a table cannot change its config."""
    source, autotuner, args = run.code.sources[index], run.code.autotuner(index), run.launches[index].first_args
    described = loop_traits_of(source)
    if not described or has_own_constraints(autotuner.inductor_meta, autotuner.triton_meta):
        return None
    op, traits = described
    named: dict[str, Any] = dict(zip(autotuner.fn.arg_names, args, strict=False))
    x, y, z, r = (named.get(f"{axis}numel") or named.get(f"{axis}0_numel") or 1 for axis in "xyzr")

    accesses = list(_accesses(source))
    # What is reached through a loaded index may be a small part of its buffer, or the same part again and again.
    direct = {buffer for buffer, index_terms in accesses if not any("tmp" in term for term in index_terms)}
    moved_bytes = sum(min(named[buffer].numel(), x * y * z * r) * named[buffer].element_size() for buffer in direct)
    # An index term without a factor, such as `x0` or `r0_1`, means that the access is contiguous along that axis.
    along = Counter(term[0] for _, terms in accesses for term in terms if re.fullmatch(r"[xyzr](0_)?\d+", term))

    largest_tensor = max(filter(torch.is_tensor, args), key=torch.numel)
    dtype = TORCH_DTYPES.get(str(largest_tensor.dtype))
    return LoopProblem(
        op=op,
        dtype=dtype if dtype in ("fp16", "bf16") else "fp32",
        kernel=f"{run.program}#{index}",
        x=x,
        y=y,
        z=z,
        r=r,
        hint=traits["hint"],
        atomic=traits["atomic"],
        moved_bytes=max(moved_bytes, 1),
        accesses=traits["accesses"],
        **{f"along_{axis}": along[axis] for axis in "xyzr"},
    )


def _accesses(source: str) -> Iterator[tuple[str, list[str]]]:
    """Each load, store and atomic as its buffer and the terms of its index."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and re.fullmatch(r"tl\.(load|store|atomic_\w+)", ast.unparse(node.func)):
            buffer, *index_terms = _terms(node.args[0])
            if "_ptr" in buffer and buffer.isidentifier():
                yield buffer, index_terms


def _terms(node: ast.expr) -> list[str]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _terms(node.left) + _terms(node.right)
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "tl.broadcast_to":
        return _terms(node.args[0])
    return [ast.unparse(node)]
