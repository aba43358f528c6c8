"""The problems in a program: each kernel that Inductor generates for it, and each GEMM that it calls."""

import ast
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from autotune_configs.problems import GemmProblem, LoopProblem
from tuner.families.gemm.hook import TORCH_DTYPES
from tuner.families.loops.hook import has_own_constraints, loop_traits_of
from tuner.families.loops.kernel import generated
from tuner.inductor.codegen import Generated
from tuner.results import Captured

_GEMMS = {"mm": "mm", "addmm": "addmm", "bmm": "bmm", "_scaled_mm": "scaled_mm", "_int_mm": "int_mm"}


def capture(program: str) -> Captured:
    """The wrapper runs on meta tensors, which gives every size and call count without doing the work."""
    code, meta = generated(program), torch.device("meta")
    launches: Counter[int] = Counter()
    first_args: dict[int, list[Any]] = {}

    def on_launch(index: int, args: list[Any]) -> None:
        launches[index] += 1
        first_args.setdefault(index, args)

    inputs = code.traced.inputs(meta)
    with _GemmRecorder() as recorder:
        code.run(inputs, meta, on_launch)
    problems = {index: _loop_problem(code, f"{program}#{index}", index, args) for index, args in first_args.items()}
    loops = [(problem, launches[index]) for index, problem in problems.items() if problem]
    return Captured(list(recorder.calls.items()), loops, len(problems) - len(loops))


def _loop_problem(code: Generated, name: str, index: int, args: list[Any]) -> LoopProblem | None:
    """None for a kernel that a table cannot change."""
    found = loop_traits_of(code.sources[index])
    autotuner = code.autotuner(index)
    if not found or has_own_constraints(autotuner.inductor_meta, autotuner.triton_meta):
        return None
    op, traits = found
    named: dict[str, Any] = dict(zip(autotuner.fn.arg_names, args, strict=False))
    x, y, z, r = (named.get(f"{axis}numel") or named.get(f"{axis}0_numel") or 1 for axis in "xyzr")
    accesses = list(_accesses(code.sources[index]))
    # What is reached through an index may be a small part of its buffer, or the same part again and again.
    direct = {buffer for buffer, index_terms in accesses if not any("tmp" in term for term in index_terms)}
    moved = [min(named[buffer].numel(), x * y * z * r) * named[buffer].element_size() for buffer in direct]
    along = Counter(term[0] for _, terms in accesses for term in terms if re.fullmatch(r"[xyzr](0_)?\d+", term))
    tensors = [arg for arg in args if torch.is_tensor(arg)]
    dtype = TORCH_DTYPES.get(str(max(tensors, key=torch.numel).dtype))
    return LoopProblem(
        *(op, dtype if dtype in ("fp16", "bf16") else "fp32", name, x, y, z, r, traits["hint"], traits["atomic"]),
        *(max(sum(moved), 1), len(accesses), along["x"], along["y"], along["z"], along["r"]),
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


class _GemmRecorder(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.calls: Counter[GemmProblem] = Counter()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        op = _GEMMS.get(func.overloadpacket.__name__)
        if op and (problem := _gemm_problem(op, args)):
            self.calls[problem] += 1
        return func(*args, **kwargs or {})


def _gemm_problem(op: str, args: Any) -> GemmProblem | None:
    a, b = args[1:3] if op == "addmm" else args[:2]
    dtype = TORCH_DTYPES.get(str(a.dtype))
    if dtype is None or not (a.numel() and b.numel()):
        return None
    if dtype == "fp32" and torch.backends.cuda.matmul.fp32_precision == "tf32":
        dtype = "tf32"
    layout = "".join("t" if operand.stride(-2) == 1 and operand.stride(-1) != 1 else "n" for operand in (a, b))
    bias = ("full" if args[0].dim() == 2 and args[0].stride(0) else "broadcast") if op == "addmm" else ""
    scaling = ("tensorwise" if args[2].numel() == 1 else "rowwise") if op == "scaled_mm" else ""
    return GemmProblem(op, dtype, a.shape[-2], b.shape[-1], a.shape[-1], layout, math.prod(a.shape[:-2]), bias, scaling)
