"""How often the model's verdict on whether a grouped matmul's config fits is the compiler's.

python -m tools.grouped.fit [--count 100] [--seed 1] [--arch ARCH]

Each of the two templates, plain and scaled, gets `count` configs, spread over the archs on which Inductor uses it.
"""

import argparse
import itertools
import random
from collections import Counter
from collections.abc import Iterator

from autotune_configs.configs import Config
from roofline.config_array import ConfigArray
from roofline.estimator import unbroken
from roofline.gpus import Gpu
from tools.flex.allocation import allocation_task, is_within_limits
from tools.flex.fit import arch_gpus
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import LAYOUTS
from tuner.families.grouped import model
from tuner.families.grouped.autotuning import GroupedAutotuning, inductors_shared_bytes
from tuner.families.grouped.rules import GROUPED_DTYPES, GROUPED_MM
from tuner.families.grouped.types import GroupedProblem
from tuner.workers.compilers import Compilers

Case = tuple[GroupedProblem, Config]

_OPERANDS = ("2d3d", "2d3d", "2d2d", "2d2d", "3d2d", "3d3d")
_GROUPS = (3, 16, 32, 128)
_SIZES = (384, 704, 1152, 1280, 1664, 2304, 3072, 4608, 6144)  # none was used to work out the rules


def drawn_cases(gpu: Gpu, dtype: str, draws: random.Random) -> Iterator[Case]:
    """For each problem, any config, and then a large one, since most of the space fits easily.

    Left out are those whose registers overflow so far that a compile takes minutes.
    """
    while True:
        groups = draws.choice(_GROUPS)
        m, n, k = draws.choices(_SIZES, k=3)
        layout = "nt" if dtype == "fp8" else draws.choice(LAYOUTS)
        fast_accum = dtype == "fp8" and draws.random() < 0.5
        problem = GroupedProblem(GROUPED_MM, dtype, groups, m, n, k, draws.choice(_OPERANDS), layout, fast_accum)
        space = model.space(problem, gpu)
        configs = list(space.take(unbroken(model.wasteful(space, problem, gpu), len(space))))
        large = [config for config in configs if _seems_too_large(config, problem, gpu)]
        yield problem, draws.choice(configs)
        yield problem, draws.choice(large or configs)


def _seems_too_large(config: Config, problem: GroupedProblem, gpu: Gpu) -> bool:
    assert isinstance(config, TileConfig)
    return inductors_shared_bytes(config, problem) > gpu.shared_bytes_per_block


def verdicts(problem: GroupedProblem, config: Config, gpu: Gpu) -> dict[str, bool]:
    """Whether the config fits, by the model and by two simple rules."""
    limits = model.hard_limits(ConfigArray.of(TileConfig, [config]), problem, gpu)
    return {
        "the model": bool(unbroken(limits, 1)[0]),
        "Inductor's estimate": not _seems_too_large(config, problem, gpu),
        "always yes": True,
    }


def judge(gpu: Gpu, cases: list[Case]) -> Counter[tuple[str, str]]:
    """The number of right verdicts, by dtype and rule."""
    right: Counter[tuple[str, str]] = Counter()
    with Compilers(gpu) as compilers:
        for problem, config in cases:
            allocation = compilers.pool.submit(allocation_task(problem, config)).result()
            does_fit, found = is_within_limits(allocation, gpu), verdicts(problem, config, gpu)
            right.update((problem.dtype, rule) for rule, verdict in found.items() if verdict == does_fit)
            if found["the model"] != does_fit:
                print(f"wrong: {gpu.arch} {problem}, {config}: {allocation}", flush=True)
    return right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--arch", action="append", help="the default is every arch")
    arguments = parser.parse_args()
    draws = random.Random(arguments.seed)
    cases: dict[Gpu, list[Case]] = {
        gpu: [] for gpu in arch_gpus(arguments.arch) if not GroupedAutotuning().why_unused(gpu)
    }
    for dtype in GROUPED_DTYPES:
        gpus = [gpu for gpu in cases if dtype in gpu.matrix_tflops]
        for number, gpu in enumerate(gpus):
            cases[gpu] += itertools.islice(
                drawn_cases(gpu, dtype, draws), len(range(number, arguments.count, len(gpus)))
            )
    right: Counter[tuple[str, str]] = Counter()
    for gpu, of_gpu in cases.items():
        right += judge(gpu, of_gpu)
    print("archs:", ", ".join(gpu.arch for gpu in cases))
    for (dtype, rule), count in sorted(right.items()):
        print(f"{dtype}, {rule}: {count} of {arguments.count} verdicts are right")


if __name__ == "__main__":
    main()
