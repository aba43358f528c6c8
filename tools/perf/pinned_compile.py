#!/usr/bin/env python3
"""Compile time of a Llama training step with every kernel pinned, against plain compile, by cross-compiling.

The pins are made up, since compile time does not depend on which config won. Each compile has a new process and
empty caches, and covers loading the table, Inductor's lowering and code generation, and Triton for every config.
"""

import argparse
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from autotune_configs.load import SHIPPED_TREE, load_tree
from autotune_configs.pins import Pin, with_pins
from autotune_configs.targets import major_minor
from roofline.gpus import Gpu, named_gpu
from tuner.captures.store import open_capture
from tuner.families import OPS, SCHEMAS, family_of
from tuner.families.gemm.types import GemmConfig
from tuner.table import render_table
from tuner.workers import specs
from tuner.workers.process import Task, Worker
from tuner.workloads.captures import listed_kernels

_TILE = GemmConfig(128, 128, 64, 2, 8)


def train(layers: int) -> None:
    """The program that is captured: the hardware check's Llama, on the meta device."""
    from dataclasses import replace

    import torch

    from tuner.checks.llama_step import SMALL, Llama

    with torch.device("meta"):
        model = Llama(replace(SMALL, layers=layers)).bfloat16()
        tokens, targets = (torch.zeros(SMALL.batch, SMALL.tokens, dtype=torch.long) for _ in range(2))
    torch.compile(model)(tokens, targets).backward()


def write_table(path: Path, capture: Path, gpu: Gpu, gemm_config: GemmConfig | None) -> None:
    """The shipped sets, and a pin for each kernel. A generated one gets the last config of max-autotune's list."""
    tree, triton = load_tree(SHIPPED_TREE, SCHEMAS), major_minor(version("triton"))
    with Worker(specs.compiler(gpu, [str(capture)])) as worker:
        for problem in {row.problem for row in listed_kernels(capture) if row.problem}:
            config, choices = gemm_config, {"fuse": 0} if gemm_config else {}
            if not OPS[problem.op].has_library:
                config, choices = worker.run(Task("tuner.workers.tasks.compiling:stock_configs", (problem,)))[-1], {}
            key = family_of(problem.op).shapes.pin_key(problem)
            pin = Pin(key, key, gpu.name, triton, "made up", 1, config=config, choices=choices)
            tree = with_pins(tree, gpu.arch, problem.op, [pin])
    path.write_text(render_table(tree))


def compile_once(capture: Path, gpu: Gpu, table: str | None) -> dict[str, float]:
    from tuner.inductor import setup

    setup.as_compiler(gpu)
    from autotune_configs.offers import PLAIN
    from tuner.inductor.binaries import compile_kernel
    from tuner.inductor.codegen import MODE_SETTINGS, Generated
    from tuner.inductor.kernel import Rendered
    from tuner.inductor.tracing import trace, trace_captured

    def compile_graph(traced) -> list[int]:
        code = Generated(traced, MODE_SETTINGS[PLAIN] | {"max_autotune_gemm_backends": "ATEN,TRITON"})
        autotuners = [code.autotuner(index) for index in range(len(code.sources))]
        for autotuner in autotuners:
            for config in autotuner.configs:
                compile_kernel(Rendered(autotuner, config))
        return [len(autotuner.configs) for autotuner in autotuners]

    compile_graph(trace("softmax:67x67:fp16"))  # what a process pays only once
    started, misses = time.perf_counter(), []
    if table:
        installed = runpy.run_path(table)
        installed["install"]()
    configs = [count for graph in open_capture(capture).graphs() for count in compile_graph(trace_captured(graph))]
    seconds = time.perf_counter() - started
    if table:
        misses = installed["pin_report"]()["misses"]
    benchmarks = sum(count for count in configs if count > 1)
    return {"seconds": seconds, "binaries": sum(configs), "benchmarks": benchmarks, "misses": len(misses)}


def compile_in_a_new_process(capture: Path, arch: str, table: Path | None) -> dict[str, float]:
    command = [sys.executable, __file__, "--arch", arch, "--compile", str(capture)]
    if table:
        command += ["--table", str(table)]
    with tempfile.TemporaryDirectory() as caches:
        env = os.environ | {"TRITON_CACHE_DIR": f"{caches}/triton", "TORCHINDUCTOR_CACHE_DIR": f"{caches}/inductor"}
        output = subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])


def compare(folder: Path, gpu: Gpu, layers: int, rounds: int) -> None:
    capture, program = folder / "capture", [sys.executable, __file__, "--train", "--layers", str(layers)]
    command = [sys.executable, "-m", "tuner", "capture", "--arch", gpu.arch, "--out", str(capture), "--", *program]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    library, triton = folder / "library.py", folder / "triton_gemms.py"
    write_table(library, capture, gpu, None)
    write_table(triton, capture, gpu, _TILE)
    tables = {"plain compile": None, "pinned, GEMMs to the library": library, "pinned, GEMMs to Triton unfused": triton}
    results = {way: [] for way in tables}
    for _ in range(rounds):
        for way, table in tables.items():
            results[way].append(compile_in_a_new_process(capture, gpu.arch, table))
    seconds = {way: statistics.median(result["seconds"] for result in found) for way, found in results.items()}
    for way, (first, *_) in results.items():
        print(
            f"{way:32} {seconds[way]:5.1f} s, {seconds[way] / seconds['plain compile']:.2f}x; {first['binaries']} "
            f"binaries, {first['benchmarks']} to benchmark, {first['misses']} pins missed"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--layers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--train", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--compile", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--table", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    gpu = named_gpu(arguments.arch, None)
    if arguments.train:
        train(arguments.layers)
    elif arguments.compile:
        print(json.dumps(compile_once(arguments.compile, gpu, arguments.table)))
    else:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), gpu, arguments.layers, arguments.rounds)


if __name__ == "__main__":
    main()
