"""With a table installed: what Inductor offers for a problem, and what it compiles."""

import contextlib
import runpy
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from torch._inductor import config as inductor_config
from torch._inductor.utils import fresh_cache
from torch.utils import _pytree as pytree

from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from autotune_configs.problems import Problem
from tuner.inductor import setup
from tuner.inductor.binaries import Rejected, check_binary, compile_kernel
from tuner.inductor.codegen import TRITON_TEMPLATES_ONLY
from tuner.inductor.compare_outputs import check_output
from tuner.workers.answers import Built, Installation
from tuner.workers.tasks.compiling import kernel_for
from tuner.workers.tasks.fusing import spills_at_launch
from tuner.workers.tasks.measuring import checked_launch

# So that CPU tensors go through Inductor's Triton kernels.
_THROUGH_INTERPRETER = {"cpu_backend": "triton", "benchmark_epilogue_fusion": False, "force_disable_caches": True}
_TORCH_MODES = {PLAIN: "default", MAX_AUTOTUNE: "max-autotune-no-cudagraphs"}


@contextlib.contextmanager
def installed(installation: Installation | None) -> Iterator[None]:
    """Install a table for the duration. It is run as code, so it must be one that the parent has just generated."""
    if installation is None:
        yield
        return
    table = runpy.run_path(installation.table)
    table["install"](installation.variant, replace=installation.replace, unmeasured=installation.unmeasured)
    try:
        yield
    finally:
        table["uninstall"]()


def offered(installation: Installation | None, problem: Problem, mode: Mode = MAX_AUTOTUNE) -> list[Config]:
    """The Triton configs that Inductor's own lowering comes up with."""
    kernel = kernel_for(problem)  # before the table is installed, since kernels are cached
    # Without the library among the backends, a set that leaves only the library would not apply.
    with installed(installation), mock.patch.dict(TRITON_TEMPLATES_ONLY, max_autotune_gemm_backends="ATEN,TRITON"):
        return kernel.offered_by_inductor(mode)


def built(
    installation: Installation, problem: Problem, config: Config, fused: bool, mode: Mode = MAX_AUTOTUNE
) -> Built:
    """Generate the code that `torch.compile` would emit if this config won, and compile that."""
    kernel = kernel_for(problem)
    with installed(installation):
        try:
            compiled = compile_kernel(kernel.as_emitted(config, fused, mode))
            check_binary(compiled, config, setup.role.gpu)
        except Rejected as error:
            return Built(error=str(error))
    return Built(compiled.knobs(), compiled.binary(), fused_spills=spills_at_launch(compiled) if fused else None)


def run_compiled(installation: Installation, problem: Problem, mode: Mode = MAX_AUTOTUNE) -> str | None:
    """Run `torch.compile` in a mode. Returns what is wrong with its numbers, if anything; None if nothing ran."""
    program = kernel_for(problem).program(setup.device())
    if program is None:
        stock = offered(None, problem, mode)
        return _wrong_among([config for config in offered(installation, problem, mode) if config not in stock], problem)
    if not setup.on_gpu() and _is_only_subgraphs(kernel_for(problem).stock_configs()):
        return _wrong_among(offered(installation, problem, mode), problem)  # Inductor has none for CPU tensors
    with installed(installation), max_autotune(TRITON_TEMPLATES_ONLY), setup.matmul_precision(problem.dtype):
        actual = torch.compile(program.function, mode=_TORCH_MODES[mode], dynamic=False)(*program.inputs)
    try:
        for ours, expected in zip(pytree.tree_leaves(actual), pytree.tree_leaves(program.expected), strict=True):
            check_output(ours, expected, program.tolerance)
    except Rejected as error:
        return str(error)
    return ""


def _is_only_subgraphs(configs: list[Config]) -> bool:
    return bool(configs) and all(config.is_subgraph() for config in configs)


def _wrong_among(configs: list[Config], problem: Problem) -> str | None:
    """Check the kernel alone, with each config."""
    if not configs:
        return None
    try:
        for config in configs:
            checked_launch(problem, config)
    except Rejected as error:
        return str(error)
    return ""


@contextlib.contextmanager
def max_autotune(settings: dict[str, Any]) -> Iterator[None]:
    """Compile with empty caches, and with the settings that this worker's kind of device needs."""
    torch._dynamo.reset()
    extra = {} if setup.on_gpu() else _THROUGH_INTERPRETER | TRITON_TEMPLATES_ONLY
    with fresh_cache(), inductor_config.patch(settings | extra), torch.no_grad():
        yield
