#!/usr/bin/env python3
"""The model's shared memory, registers and spills against the compiler's, on random GEMMs. Needs torch, not a GPU."""

import argparse
import random
import sys
from pathlib import Path

import numpy as np
from msgspec.structs import replace

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from autotune_configs.configs import Config
from autotune_configs.offers import USUAL_TEMPLATE
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from roofline.estimator import unbroken
from roofline.gpus import Gpu, all_archs, find_gpu
from roofline.model import Binary
from tuner.families import OPS
from tuner.families.gemm import model as gemm
from tuner.families.gemm.model.resources import Resources, resources
from tuner.families.gemm.model.template_limits import template_limits
from tuner.families.gemm.model.tiling import Tiling
from tuner.families.gemm.templates import BLACKWELL, BLOCK_SCALINGS, BLOCKWISE, PERSISTENT_MM
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.workers.compilers import Compilers


def random_problem(rng: random.Random, gpu: Gpu) -> GemmProblem:
    dtype = rng.choice([name for name in ("fp16", "bf16", "tf32", "fp8", "int8") if name in gpu.matrix_tflops])
    if dtype == "fp8":
        return GemmProblem("scaled_mm", dtype, 4096, 4096, 4096, "nt", scaling=rng.choice(["tensorwise", "rowwise"]))
    sizes = (4096 + rng.choice([0, 0, 0, 0, 8] if dtype == "int8" else [0, 0, 0, 0, 1, 2, 8]) for _ in range(3))
    op, traits = rng.choice(
        [("int_mm", {})] if dtype == "int8" else [("mm", {}), ("addmm", {"bias": "full"}), ("bmm", {"batch": 2})]
    )
    return GemmProblem(op, dtype, *sizes, rng.choice(["nn", "nt", "tn", "tt"]), **traits)


def with_other_sizes(problem: GemmProblem, rng: random.Random, template: str) -> GemmProblem:
    """A persistent kernel's code also depends on how many tiles and K steps it has."""
    m, n, k = (rng.choice([256, 512, 1024, 1552, 4096, 14336]) for _ in range(3))
    scaling = rng.choice(BLOCK_SCALINGS) if template == BLOCKWISE and problem.scaling else problem.scaling
    return replace(problem, m=m, n=n, k=k, scaling=scaling)


def random_case(rng: random.Random, gpu: Gpu, template: str) -> tuple[Problem, Config]:
    """Near the limit of shared memory, on either side."""
    while True:
        problem = random_problem(rng, gpu)
        if template:
            problem = with_other_sizes(problem, rng, template)
        space = OPS[problem.op].space(problem, gpu, [template])
        held = resources(Tiling(space, problem, gpu))
        near = abs(np.log2(held.shared_bytes / gpu.shared_bytes_per_block)) < 1.1
        near &= unbroken(gemm.wasteful(space, problem, gpu), len(space)) & (held.spills == 0)
        near &= unbroken(template_limits(space, problem, gpu), len(space))
        if near.any():
            return problem, space[rng.choice(np.flatnonzero(near).tolist())]


def compare(gpu: Gpu, count: int, seed: int, template: str) -> str:
    rng = random.Random(seed)
    cases = [random_case(rng, gpu, template) for _ in range(count)]
    with Compilers(gpu) as compilers:
        binaries = compilers.binaries(cases)
    wrong, wrong_as_plain, pairs = 0, 0, list[tuple[Resources, Binary]]()
    for (problem, config), binary in zip(cases, binaries, strict=True):
        configs = ConfigArray.of(GemmConfig, [config])
        held = resources(Tiling(configs, problem, gpu))
        fits = isinstance(binary, Binary) and binary.shared_bytes <= gpu.shared_bytes_per_block
        if fits != unbroken(gemm.hard_limits(configs, problem, gpu), 1)[0]:
            wrong += 1
            print(f"{gpu.arch} {problem.op} {problem}, {config}: {held.shared_bytes[0]:,.0f} bytes expected; {binary}")
        plain = ConfigArray.of(GemmConfig, [replace(config, persistent=0, epilogue_subtile=0, block_scaled=0)])
        as_plain = resources(Tiling(plain, problem, gpu)).shared_bytes[0]
        wrong_as_plain += fits != (as_plain <= gpu.shared_bytes_per_block)
        if isinstance(binary, Binary):
            pairs.append((held, binary))
    exact = np.mean([held.shared_bytes[0] == binary.shared_bytes for held, binary in pairs])
    error = np.median([abs(held.registers[0] / binary.registers - 1) for held, binary in pairs])
    spilling = sum(binary.spills > 16 for _, binary in pairs)
    verdicts = f"{wrong} wrong verdicts on fit"
    if template:
        verdicts += f" ({wrong_as_plain} by the plain template's formula)"
    return f"{verdicts}, {exact:.0%} exact, registers off by {error:.0%}, {spilling} spill unforeseen"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archs", nargs="*", default=all_archs())
    parser.add_argument("--count", type=int, default=20, help="kernels for each arch")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--template", choices=(PERSISTENT_MM, BLACKWELL, BLOCKWISE), default=USUAL_TEMPLATE)
    arguments = parser.parse_args()
    for arch in arguments.archs:
        print(f"{arch}: {compare(find_gpu(arch), arguments.count, arguments.seed, arguments.template)}", flush=True)
