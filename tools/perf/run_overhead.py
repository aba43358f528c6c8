#!/usr/bin/env python3
"""What `inductor-tuner run` adds to a Python process that never imports torch."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
IDLE = [sys.executable, "-c", "pass"]
RUN = [sys.executable, "-c", "import sys; from tuner.cli import main; sys.exit(main())", "run"]
PRINT_ENVIRONMENT = [sys.executable, "-c", "import os; print(*map('='.join, os.environ.items()), sep='\\0', end='')"]


def milliseconds(command: list[str], env: dict[str, str]) -> tuple[float, float]:
    """CPU time and wall time."""
    cpu, wall = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run(command, env=env, capture_output=True, check=True)
    wall = time.perf_counter() - wall
    return 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu), 1000 * wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=21)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as bytecode:  # an installed package has its bytecode
        plain = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        printed = subprocess.run(
            [*RUN, "--", *PRINT_ENVIRONMENT], env=plain, capture_output=True, text=True, check=True
        )
        hooked = dict(item.split("=", 1) for item in printed.stdout.split("\0"))
        cases = {
            "python -c pass": (IDLE, plain),
            "each process under run": (IDLE, hooked),
            "the whole command, with run's own start-up": ([*RUN, "--", *IDLE], plain),
            "the same with --replace, which loads the table to check it": ([*RUN, "--replace", "--", *IDLE], plain),
        }
        rounds = [[milliseconds(*case) for case in cases.values()] for _ in range(repeats)]
    medians = [[statistics.median(kind) for kind in zip(*case, strict=True)] for case in zip(*rounds, strict=True)]
    (base_cpu, base_wall), labels = medians[0], list(cases)
    print(f"{labels[0]}: {base_cpu:.1f} ms of CPU, {base_wall:.1f} ms of wall time (medians of {repeats})")
    for label, (cpu, wall) in zip(labels[1:], medians[1:], strict=True):
        print(f"{label}: {cpu - base_cpu:+.1f} ms of CPU, {wall - base_wall:+.1f} ms of wall time")


if __name__ == "__main__":
    main()
