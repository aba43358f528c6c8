"""How often the model's verdict on whether a convolution's config fits is the compiler's.

python -m tools.conv.fit [--count 100] [--seed 1] [--template NAME] [--arch ARCH] [--near] [--verbose]
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from autotune_configs.configs import Config
from roofline.config_array import ConfigArray
from roofline.estimator import unbroken
from roofline.gpus import Gpu
from tools.conv.cases import REAL, TEMPLATES, drawn_problem
from tools.flex.allocation import Allocation, allocation_task, is_within_limits
from tools.flex.fit import arch_gpus
from tuner.families.conv import model
from tuner.families.conv.geometry import CONV_GRADIENTS
from tuner.families.conv.rules import ConvRules
from tuner.families.conv.types import ConvProblem
from tuner.workers.compilers import Compilers

_ARCHS = ["sm_80", "sm_90", "sm_100", "sm_120", "gfx90a", "gfx942", "gfx950", "gfx1100"]
_CONFIGS_OF_A_PROBLEM = 2


class Case(NamedTuple):
    template: str
    problem: ConvProblem
    config: Config


def drawn_cases(template: str, gpu: Gpu, count: int, draws: random.Random, near: bool) -> Iterator[Case]:
    """Configs from the whole space, less those that stall the compiler. `near` keeps to a factor of 2 of the limit."""
    while count > 0:
        problem = drawn_problem(template, REAL, draws)
        configs = model.space(problem, gpu)
        wanted = unbroken(model.wasteful(configs, problem, gpu), len(configs))
        if near:
            share = model.estimate(configs, problem, gpu).shared_bytes / gpu.shared_bytes_per_block
            wanted &= (share >= 0.5) & (share <= 2)
        pool = np.flatnonzero(wanted).tolist()
        for index in draws.sample(pool, min(_CONFIGS_OF_A_PROBLEM, count, len(pool))):
            count -= 1
            yield Case(template, problem, configs[index])


def judged(case: Case, gpu: Gpu, found: Allocation | str, verbose: bool) -> Counter[str]:
    problem, configs = case.problem, ConfigArray.of(type(case.config), [case.config])
    does_fit, is_legal = is_within_limits(found, gpu), unbroken(model.hard_limits(configs, problem, gpu), 1)[0]
    is_offered = ConvRules().fits(
        gpu.arch, problem.op, case.config.knobs(), problem.traits(), gpu.shared_bytes_per_block
    )
    expected_bytes = int(model.estimate(configs, problem, gpu).shared_bytes[0])
    is_exact = found[0] == expected_bytes
    if does_fit != is_legal or (verbose and not is_exact):
        outcome = "wrong" if does_fit != is_legal else "inexact"
        print(f"{outcome}: {gpu.arch} {problem.op} {problem}, {case.config}: {found}, not {expected_bytes}", flush=True)
    return Counter(
        all=1,
        model=int(does_fit == is_legal),
        table=int(does_fit == is_offered),
        yes=int(does_fit),
        exact=int(is_exact),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=100, help="for each template")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--template", action="append", choices=TEMPLATES)
    parser.add_argument("--arch", action="append", help=f"the default is {', '.join(_ARCHS)}")
    parser.add_argument("--near", action="store_true", help="only configs near the limit of shared memory")
    parser.add_argument("--verbose", action="store_true", help="also print each case whose bytes are not exact")
    arguments = parser.parse_args()
    draws = random.Random(arguments.seed)
    cases: dict[Gpu, list[Case]] = defaultdict(list)
    for template in arguments.template or TEMPLATES:
        gpus = arch_gpus(arguments.arch or _ARCHS)
        gpus = [gpu for gpu in gpus if gpu.is_amd or TEMPLATES[template][0] not in CONV_GRADIENTS]
        for number, gpu in enumerate(gpus):
            count = len(range(number, arguments.count, len(gpus)))
            cases[gpu] += drawn_cases(template, gpu, count, draws, arguments.near)
    scores: dict[str, Counter[str]] = defaultdict(Counter)
    for gpu, of_gpu in cases.items():
        with Compilers(gpu) as compilers:
            futures = [compilers.pool.submit(allocation_task(case.problem, case.config)) for case in of_gpu]
            for case, future in zip(of_gpu, futures, strict=True):
                scores[case.template].update(judged(case, gpu, future.result(), arguments.verbose))
    for template, score in scores.items():
        print(
            f"{template}: {score['model']} of {score['all']} verdicts are right, and {score['exact']} sizes exact. "
            f"One buffer for each tile would give {score['table']}, and always saying yes {score['yes']}."
        )


if __name__ == "__main__":
    main()
