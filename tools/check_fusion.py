"""Check the estimate of which GEMM configs take a fused epilogue against the compiler, and fit its constants.

python -m tools.check_fusion --gpu H200 recordings/h200_*.csv.gz    # configs that can win in recordings
python -m tools.check_fusion --gpu MI300X                           # the model's picks for the default workload
"""

import argparse
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autotune_configs.errors import InputError
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu, find_gpu
from roofline.pruning import prune
from tuner.families import estimator_for, gemm
from tuner.families.gemm.model.fusion import output_bytes
from tuner.families.gemm.model.resources import accumulator_registers, register_budget, registers_needed
from tuner.families.gemm.model.tiling import Tiling
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.recording import read_recording
from tuner.workers.compilers import Compilers
from tuner.workers.process import Task
from tuner.workloads import load_workload

_CAN_WIN_WITHIN = 1.03
_TILES_OF_A_SHAPE = 3

Case = tuple[GemmProblem, Any]  # with a config


def recorded_winners(paths: list[Path], gpu: Gpu) -> Iterator[Case]:
    for problem, shape in read_recording(paths, gpu).shapes.items():
        if isinstance(problem, GemmProblem) and shape.is_timed:
            slowest_us = min(shape.times_us.values()) * _CAN_WIN_WITHIN
            yield from ((problem, config) for config, time_us in shape.times_us.items() if time_us <= slowest_us)


def predicted_winners(gpu: Gpu) -> Iterator[Case]:
    for problem in load_workload(["default"]):
        if not isinstance(problem, GemmProblem):
            continue
        try:
            gemm.model.check_problem(problem, gpu)
        except InputError:  # the GPU lacks the dtype
            continue
        pruned = prune(gemm.model.space(problem, gpu), problem, estimator_for(problem.op, gpu))
        by_tile: dict[tuple[int, ...], Case] = {}
        for index in pruned.times_us.argsort(kind="stable"):
            if pruned.kept[index]:
                by_tile.setdefault(pruned.configs[index].tile(), (problem, pruned.configs[index]))
        yield from list(by_tile.values())[:_TILES_OF_A_SHAPE]


def sample(cases: Iterator[Case], limit: int) -> list[Case]:
    """A seeded sample of the cases that compile differently. Stages and `group_m` hardly change the registers."""
    distinct: dict[object, Case] = {}
    for problem, config in cases:
        pipelined = replace(config, num_stages=min(config.num_stages, 2), group_m=1)
        key = gemm.FAMILY.shapes.code_key(problem), problem.k % config.block_k == 0, pipelined
        distinct.setdefault(key, (problem, config))
    return random.Random(0).sample(list(distinct.values()), min(limit, len(distinct)))


def report(cases: list[Case], spills: list[int | None], gpu: Gpu) -> None:
    autotuning = gemm.FAMILY.autotuning
    verdicts: Counter[tuple[bool, bool]] = Counter()
    for_each_accumulator = defaultdict(list)
    for (problem, config), spilled in zip(cases, spills, strict=True):
        if spilled is None:
            print(f"no fused kernel: {problem.op} {problem}, {config}")
            continue
        configs = ConfigArray.of(GemmConfig, [config])
        expected, fuses = bool(autotuning.likely_fuses(configs, problem, gpu)[0]), autotuning.fuses(spilled)
        verdicts[expected, fuses] += 1
        if expected != fuses:
            print(f"{'missed' if expected else 'false alarm'}: {problem.op} {problem}, {config}, {spilled} spills")
        tiling = Tiling(configs, problem, gpu)
        budget = register_budget(tiling)[0]
        if spilled and registers_needed(tiling)[0] <= budget:  # so it is the epilogue that spills
            for_each_accumulator[output_bytes(tiling)].append((budget + spilled) / accumulator_registers(tiling)[0])

    print(f"{gpu.name}: {verdicts.total()} kernels")
    print(f"expected to fuse: {verdicts[True, True]} do, {verdicts[True, False]} do not")
    print(f"expected not to:  {verdicts[False, True]} do, {verdicts[False, False]} do not")
    for size, ratios in sorted(for_each_accumulator.items()):
        print(
            f"{size}-byte outputs: {statistics.median(ratios):.2f} registers an accumulator, in {len(ratios)} kernels"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recordings", nargs="*", type=Path)
    parser.add_argument("--gpu", required=True)
    parser.add_argument("--limit", type=int, default=60, help="kernels to compile (default: %(default)s)")
    arguments = parser.parse_args()
    gpu = find_gpu(arguments.gpu)
    winners = recorded_winners(arguments.recordings, gpu) if arguments.recordings else predicted_winners(gpu)
    cases = sample(winners, arguments.limit)
    with Compilers(gpu, spare_cores=1) as compilers:
        futures = [compilers.ask(Task("tuner.workers.tasks.fusing:fused_spills", case), int | None) for case in cases]
        report(cases, [future.result() for future in futures], gpu)


if __name__ == "__main__":
    main()
