"""Kill a replay at random moments, resume it, and compare with an unbroken run: tools/perf/kills.py [KILLS]"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tests.recordings import write_recording  # noqa: E402


def start(recording: Path, out: Path) -> subprocess.Popen:
    words = [
        "--gpu",
        "A100",
        "--op",
        "mm",
        "--replay",
        recording,
        "--trials",
        "6",
        "--simulate",
        "0.005s",
        "--out",
        out,
    ]
    return subprocess.Popen([sys.executable, ROOT / "scripts/tune.py", *words], stdout=subprocess.DEVNULL)


def outcome(out: Path) -> tuple[list[str], str]:
    return sorted((out / "measurements.csv").read_text().splitlines()), (out / "inductor_tables.py").read_text()


def main(wanted: int) -> None:
    chance, kills, runs = random.Random(0), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        recording, started = write_recording(Path(folder, "recording.csv")), time.monotonic()
        assert start(recording, Path(folder, "unbroken")).wait() == 0
        whole_s, expected = time.monotonic() - started, outcome(Path(folder, "unbroken"))
        while kills < wanted:
            out = Path(folder, f"run{runs}")
            for _ in range(min(10, wanted - kills)):
                process = start(recording, out)
                time.sleep(chance.uniform(0, 0.7 * whole_s))
                process.kill()
                kills += process.wait() < 0
            assert start(recording, out).wait() == 0
            assert outcome(out) == expected, f"run {runs} differs from the unbroken one"
            runs += 1
    print(f"{kills} kills over {runs} runs: each ended with the unbroken run's table, and with each row once")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
