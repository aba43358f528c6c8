#!/usr/bin/env python3
"""CPU time and size of `capture` as a model's layers grow, for a training step on the meta device."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def train(layers: int) -> None:
    """The program that is captured."""
    import torch
    from torch import nn

    class Block(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.mlp = nn.Sequential(nn.RMSNorm(1024), nn.Linear(1024, 4096), nn.GELU(), nn.Linear(4096, 1024))

        def forward(self, x: torch.Tensor) -> torch.Tensor:
            return x + self.mlp(x)

    with torch.device("meta"):
        model = nn.Sequential(*(Block() for _ in range(layers))).bfloat16()
        x = torch.empty(8192, 1024, dtype=torch.bfloat16)
    torch.compile(model)(x).sum().backward()


def measure(layers: int, arch: str, out: Path) -> tuple[float, int, int]:
    """CPU seconds of the command and all its children, the capture's bytes, and its kernels."""
    program = [sys.executable, __file__, "--train", str(layers)]
    command = [sys.executable, "-m", "tuner", "capture", "--arch", arch, "--out", str(out), "--", *program]
    before = _children_seconds()
    subprocess.run(command, env={**os.environ, "PYTHONPATH": str(ROOT)}, check=True, stdout=subprocess.DEVNULL)
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    return _children_seconds() - before, size, len(list((out / "kernels").glob("*.py")))


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, nargs="+", default=[2, 20])
    parser.add_argument("--arch", default="gfx942")
    parser.add_argument("--train", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.train:
        train(arguments.train)
        return
    with tempfile.TemporaryDirectory() as folder:
        for layers in arguments.layers:
            seconds, size, kernels = measure(layers, arguments.arch, Path(folder, str(layers)))
            print(f"{layers:4} layers: {seconds:6.1f} CPU s, {size / 1e3:7.0f} kB, {kernels} kernels", flush=True)


if __name__ == "__main__":
    main()
