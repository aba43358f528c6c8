"""Whether each convolution template gives eager's numbers in the interpreter, on random shapes and configs.

python -m tools.conv.numbers [--count 20] [--seed 1] [--gpu gfx942]
"""

import argparse
import random

from roofline.gpus import find_gpu
from roofline.pruning import prune
from tools.conv.cases import TEMPLATES, TINY, drawn_problem
from tuner.families import estimator_for
from tuner.families.conv import model
from tuner.workers import specs
from tuner.workers.process import Task, Worker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=20, help="for each template")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--gpu", default="gfx942", help="Inductor renders the backward templates only for AMD's")
    arguments = parser.parse_args()
    gpu, draws = find_gpu(arguments.gpu), random.Random(arguments.seed)
    with Worker(specs.interpreter(gpu)) as worker:
        for template in TEMPLATES:
            right = 0
            for _ in range(arguments.count):
                problem = drawn_problem(template, TINY, draws)
                pruned = prune(model.space(problem, gpu), problem, estimator_for(problem.op, gpu))
                config = draws.choice(list(pruned.configs.take(pruned.sensible)))
                measured = worker.run(Task("tuner.workers.tasks.measuring:measure", (problem, [config], None)))
                if error := measured.timings[config].error:
                    print(f"{problem.op} {problem}, {config}: {error}", flush=True)
                right += not error
            print(f"{template}: {right} of {arguments.count} equal eager's", flush=True)


if __name__ == "__main__":
    main()
