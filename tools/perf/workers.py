"""Scaling over workers, SIMULATED: each waits out a replayed timing. tools/perf/workers.py [SECONDS_FOR_A_TIMING]"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import tuner
from tests.recordings import read_rows, write_recording

SIZES = [(m, n, k) for m in (128, 512, 1024, 2048, 8192) for n in (256, 512, 1024, 4096) for k in (512, 4096)]


def main(wait_s: float) -> None:
    """Efficiency is the waiting that one worker would do, over workers times the whole run's wall time."""
    with tempfile.TemporaryDirectory() as folder:
        recording = write_recording(Path(folder, "recording.csv"), SIZES)
        print(f"Simulated, at {wait_s:g} s for each timing")
        for workers in (8, 16):
            out, started = Path(folder, str(workers)), time.monotonic()
            tuner.tune("mm", gpu="A100", replay=recording, simulate=wait_s, devices=range(workers), out=out)
            wall_s, timings = time.monotonic() - started, len(read_rows(out / "measurements.csv"))
            efficiency = timings * wait_s / workers / wall_s
            print(f"{workers} workers: {timings} timings in {wall_s:.0f} s, {efficiency:.1%} efficient")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 0.6)
