#!/usr/bin/env python3
"""Time taken by `diff` and `check` on a config tree, each as a process of its own."""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def cpu_seconds(*words: object) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "tuner", *map(str, words)], cwd=ROOT, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", nargs="?", type=Path, default=ROOT / "autotune_configs")
    tree = parser.parse_args().tree.resolve()
    tuned = sorted(path.relative_to(tree) for path in tree.rglob("*.tuned.yaml"))
    print(f"{len(list(tree.rglob('*.yaml')))} files")
    for label, missing in (("one tuned file", tuned[:1]), ("every tuned file", tuned)):
        with tempfile.TemporaryDirectory() as scratch:
            old = shutil.copytree(tree, Path(scratch, "old"))
            for path in missing:
                (old / path).unlink()
            print(f"diff that adds {label}: {cpu_seconds('diff', old, tree):.1f} s of CPU")
    print(f"check: {cpu_seconds('check', tree):.1f} s of CPU")


if __name__ == "__main__":
    main()
