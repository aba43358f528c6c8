"""Find the problems in a program that the tuner generates itself, by showing each family what Inductor made of it."""

from collections import Counter

import torch
from msgspec.structs import asdict

from autotune_configs.problems import Problem
from tuner.families import family_of
from tuner.inductor.arguments import describe_arguments
from tuner.inductor.codegen import generated
from tuner.inductor.observing import Observer
from tuner.workers.answers import Captured
from tuner.workers.tasks.inventory import problem_of


def capture(program: str, every_kernel: bool = False) -> Captured:
    """Such a program stands for a class of kernels, so only `every_kernel` keeps those that no set can serve."""
    code = generated(program)
    observer = Observer(code, tf32=torch.backends.cuda.matmul.fp32_precision == "tf32")
    observer.run(describe_arguments(code.traced.inputs(torch.device("meta"))))
    calls: Counter[Problem] = Counter()
    for call in observer.library_calls.values():
        found = problem_of(call, "")
        if isinstance(found, Problem):
            calls[found] += call.count
    untunable = 0
    for launch in observer.launches.values():
        found = problem_of(launch, f"{program}#{launch.index}")
        if isinstance(found, Problem) and (every_kernel or family_of(found.op).shapes.takes_sets(found)):
            calls[found] += launch.count
        else:
            untunable += 1
    return Captured([(asdict(problem), count) for problem, count in calls.items()], untunable)
