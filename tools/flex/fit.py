"""How often the model's verdict on whether a flex attention config fits is the compiler's.

python -m tools.flex.fit [--count 200] [--seed 1] [--whole]
"""

import argparse
import random
import statistics
from collections.abc import Iterator

from autotune_configs.configs import Config
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu, all_gpus
from roofline.model import Binary
from roofline.pruning import prune
from tools.flex.allocation import allocation_task, is_within_limits
from tuner.families import estimator_for
from tuner.families.flex import model
from tuner.families.flex.defaults import fits
from tuner.families.flex.model.resources import resources_of
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_DECODE, FLEX_FORWARD
from tuner.families.flex.types import MASKS, SCORES, FlexProblem
from tuner.workers.compilers import Compilers

Cases = dict[Gpu, list[tuple[FlexProblem, Config]]]

_OPS = (FLEX_FORWARD, FLEX_FORWARD, FLEX_BACKWARD, FLEX_BACKWARD, FLEX_DECODE)
_DTYPES = ("bf16", "bf16", "fp16", "fp16", "fp32", "tf32")
_HEAD_SIZES = ((64, 64), (80, 80), (96, 96), (128, 128), (160, 160), (192, 128), (256, 256))
_CONFIGS_OF_A_PROBLEM = 2


def arch_gpus(archs: list[str] | None) -> list[Gpu]:
    return [gpu for gpu in all_gpus() if gpu.stands_for_arch and gpu.arch in (archs or [gpu.arch])]


def drawn_cases(gpu: Gpu, count: int, draws: random.Random, kept: bool) -> Iterator[tuple[FlexProblem, Config]]:
    """Configs from the whole space, or with `kept` from those that pruning keeps."""
    for number in range(count):
        if number % _CONFIGS_OF_A_PROBLEM == 0:
            op, dtype, mask, score = map(draws.choice, (_OPS, _DTYPES, MASKS, SCORES))
            kv_len = draws.choice((1000, 2048, 4096))
            q_len = draws.choice((1, 1, 8)) if op == FLEX_DECODE else kv_len
            sizes = (2, 8, draws.choice((2, 8)), q_len, kv_len, *draws.choice(_HEAD_SIZES))
            dtype = "fp32" if dtype == "tf32" and gpu.is_amd else dtype
            problem = FlexProblem(op, dtype, *sizes, mask, 300, score)
            configs = model.space(problem, gpu)
            if kept:
                configs = configs.take(prune(configs, problem, estimator_for(op, gpu)).kept)
        yield problem, configs[draws.randrange(len(configs))]


def judge_verdicts(cases_by_gpu: Cases) -> None:
    right = fitting = total = 0
    for gpu, cases in cases_by_gpu.items():
        with Compilers(gpu) as compilers:
            futures = [compilers.pool.submit(allocation_task(*case)) for case in cases]
            for (problem, config), future in zip(cases, futures, strict=True):
                does_fit = is_within_limits(future.result(), gpu)
                is_right = does_fit == fits(config, problem, gpu)
                right, fitting, total = right + is_right, fitting + does_fit, total + 1
                if not is_right:
                    print(f"wrong: {gpu.arch} {problem.op} {problem}, {config}: {future.result()}", flush=True)
    print(f"{right} of {total} verdicts are right. Always to say that it fits would be right for {fitting}.")


def time_compiles(cases_by_gpu: Cases) -> None:
    binaries, unusable = [], 0
    for gpu, cases in cases_by_gpu.items():
        with Compilers(gpu) as compilers:
            found = compilers.binaries(cases)
        for (problem, config), binary in zip(cases, found, strict=True):
            estimated = resources_of(ConfigArray.of(type(config), [config]), problem, gpu).registers[0]
            outcome = binary if isinstance(binary, str) else _cost_of(binary)
            print(
                f"{gpu.arch} {problem.op} {problem}, {config}: about {estimated:.0f} registers; {outcome}", flush=True
            )
        binaries += [binary for binary in found if not isinstance(binary, str)]
        unusable += sum(isinstance(binary, str) for binary in found)
    seconds, spills = [binary.compile_s for binary in binaries], [binary.spills for binary in binaries]
    print(f"{len(binaries)} compiled and {unusable} proved unusable")
    print(f"seconds: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}")
    print(f"spills: median {statistics.median(spills):.0f}, most {max(spills)}")


def _cost_of(binary: Binary) -> str:
    return f"it has {binary.registers} and {binary.spills} spills, after {binary.compile_s:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--arch", action="append", help="the default is every arch")
    parser.add_argument("--whole", action="store_true", help="time whole compiles of configs that pruning keeps")
    arguments = parser.parse_args()
    gpus, draws, cases = arch_gpus(arguments.arch), random.Random(arguments.seed), {}
    for number, gpu in enumerate(gpus):
        count = len(range(number, arguments.count, len(gpus)))
        cases[gpu] = list(drawn_cases(gpu, count, draws, arguments.whole))
    (time_compiles if arguments.whole else judge_verdicts)(cases)


if __name__ == "__main__":
    main()
