#!/usr/bin/env python3
"""Time and memory of `scripts/shapes.py` on a made-up profiler trace, AUTOTUNE log and BLAS log of a given size."""

import argparse
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHAPES = Path(__file__).resolve().parents[2] / "scripts" / "shapes.py"
DISTINCT_SHAPES = 20_000


def trace_entry(index: int, m: int, n: int, k: int) -> str:
    """A GEMM with the events that come with it in an eager trace."""
    sizes = {"Input Dims": [[m, k], [k, n]], "Input Strides": [[k, 1], [1, k]], "Input type": ["c10::BFloat16"] * 2}
    events = [(name, "cpu_op", sizes) for name in ("aten::linear", "aten::t", "aten::as_strided", "aten::mm")]
    launch = {"correlation": index, "stream": 7, "grid": [128, 1, 1], "block": [256, 1, 1]}
    events += [
        ("hipLaunchKernel", "cuda_runtime", {"cid": 3}),
        ("Cijk_Alik_Bljk", "kernel", launch),
        ("ac2g", "ac2g", {}),
    ]
    common = {"ph": "X", "pid": 1, "tid": 1, "ts": 100.5 * index, "dur": 50.25}
    return "".join(json.dumps({**common, "cat": cat, "name": name, "args": args}) + ",\n" for name, cat, args in events)


def autotune_entry(index: int, m: int, n: int, k: int) -> str:
    """One GEMM's ten choices, and some lines of other output."""
    config = (
        "ACC_TYPE='tl.float32', BLOCK_K=32, BLOCK_M=64, BLOCK_N=64, EVEN_K=True, GROUP_M=8, num_stages=3, num_warps=4"
    )
    lines = [f"AUTOTUNE mm({m}x{k}, {k}x{n})", f"strides: [{k}, 1], [1, {k}]", "dtypes: torch.bfloat16, torch.bfloat16"]
    lines += [f"  triton_mm_{index + place} 0.{1000 + place} ms 99.0% {config}" for place in range(10)]
    lines += [
        "SingleProcess AUTOTUNE benchmarking takes 0.5 seconds",
        *[f"INFO step {index}: loss 2.31, 4100 tokens/s"] * 5,
    ]
    return "\n".join(lines) + "\n"


def blas_entry(index: int, m: int, n: int, k: int) -> str:
    """A bench command. No two are the same, as each has its own solution index."""
    strides = " ".join(f"--ld{side} {k} --stride_{side} 0 --{side}_type bf16_r" for side in "abcd")
    rest = "--alpha 1.0 --beta 0.0 --transA T --transB N --batch_count 1 --compute_type f32_r --activation_type none"
    return f"hipblaslt-bench --api_method c -m {n} -n {m} -k {k} {strides} {rest} --solution_index {index}\n"


KINDS = {  # the text before the entries, an entry, and the text after them
    "trace": ('{"traceEvents": [\n', trace_entry, "{}]}\n"),
    "autotune": ("", autotune_entry, ""),
    "blas": ("", blas_entry, ""),
}


def write(path: Path, kind: str, size_bytes: float) -> None:
    """Write a file that repeats the same shapes until it has this size."""
    opening, entry, closing = KINDS[kind]
    size = random.Random(0).randrange
    entries = (entry(index, size(1, 8192), size(16, 8192, 16), size(16, 8192, 16)) for index in range(DISTINCT_SHAPES))
    block = "".join(entries)
    with path.open("w") as file:
        file.write(opening)
        while file.tell() < size_bytes:
            file.write(block)
        file.write(closing)


def measure(path: Path) -> str:
    """Run `shapes` on a file, and describe the time and the peak memory that it took."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, SHAPES, path], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"reading the {path.name} failed")
    wall_s = time.perf_counter() - start
    cpu_s = usage.ru_utime + usage.ru_stime
    return f"{wall_s:.1f} s ({cpu_s:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gb", type=float, default=1.0)
    parser.add_argument("--kind", choices=KINDS, action="append")
    arguments = parser.parse_args()
    for kind in arguments.kind or KINDS:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, kind)
            # Written by another process, since on Linux a child's peak memory starts at its parent's.
            writer = multiprocessing.Process(target=write, args=(path, kind, arguments.gb * 1e9))
            writer.start()
            writer.join()
            if writer.exitcode:
                sys.exit(f"writing the {kind} failed")
            print(f"{kind}: {path.stat().st_size / 1e9:.2f} GB in {measure(path)}")


if __name__ == "__main__":
    main()
