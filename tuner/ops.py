"""The op table. An op is one entry here and its own files."""

from dataclasses import dataclass
from importlib import import_module
from typing import cast

from autotune_configs.configs import CONFIG_TYPES, Config
from autotune_configs.errors import unknown
from autotune_configs.problems import GemmProblem, LoopProblem, Problem
from roofline.model import Model

_FLOATS = ("fp16", "bf16", "fp32")


@dataclass(frozen=True)
class Op:
    name: str
    problem_type: type[Problem]
    dtypes: tuple[str, ...]
    model_module: str
    kernel: str  # `module:class`; only a worker imports it, since it needs torch
    caveat: str = ""  # what a reader of its predictions must know

    @property
    def config_type(self) -> type[Config]:
        return CONFIG_TYPES[self.name]

    @property
    def model(self) -> Model:
        return cast(Model, import_module(self.model_module))


def _gemm(name: str, kernel: str, dtypes: tuple[str, ...] = (*_FLOATS, "tf32")) -> Op:
    return Op(name, GemmProblem, dtypes, "tuner.families.gemm.model", f"tuner.families.gemm.kernel:{kernel}")


def _loop(name: str) -> Op:
    caveat = "The model of pointwise and reduction kernels is unvalidated, but for 42 kernels on one H200."
    return Op(
        name, LoopProblem, _FLOATS, "tuner.families.loops.model", "tuner.families.loops.kernel:LoopKernel", caveat
    )


OPS = {
    op.name: op
    for op in (
        _gemm("mm", "Mm"),
        _gemm("addmm", "Addmm"),
        _gemm("bmm", "Bmm"),
        _gemm("scaled_mm", "ScaledMm", ("fp8",)),
        _gemm("int_mm", "IntMm", ("int8",)),
        _loop("pointwise"),
        _loop("reduction"),
        _loop("persistent_reduction"),
    )
}


def find_op(text: str) -> Op:
    op = OPS.get(text.strip().lower().replace("-", "_").removeprefix("aten::").removeprefix("aten.").lstrip("_"))
    if op is None:
        raise unknown("op", text, OPS)
    return op
