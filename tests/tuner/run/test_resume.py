"""Real processes, really killed. tools/perf/kills.py does the same a hundred times."""

import random
import resource
import signal
import subprocess
import sys
import time

import filelock
import pytest

from tests.recordings import read_rows

FILES = ("measurements.csv", "inductor_tables.py")


@pytest.fixture
def unbroken(cli, replay, tmp_path):
    assert cli(*replay(out="unbroken")).status == 0
    return [(tmp_path / "unbroken" / name).read_text() for name in FILES]


def outcome(cli, replay, tmp_path):
    assert cli(*replay()).status == 0
    return [(tmp_path / "run" / name).read_text() for name in FILES]


def start(words, **options):
    command = [sys.executable, "-m", "tuner", *words]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def wait_for_bytes(process, path, size):
    while process.poll() is None and (not path.exists() or path.stat().st_size < size):
        time.sleep(0.002)


def test_five_kills_lose_and_repeat_nothing(cli, replay, tmp_path, unbroken):
    log, chance = tmp_path / "run/measurements.csv", random.Random(0)
    for size in sorted(chance.randrange(len(unbroken[0]) // 2) for _ in range(5)):
        process = start(replay("--simulate", "0.002s"))
        wait_for_bytes(process, log, size)
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL
    rows, table = outcome(cli, replay, tmp_path)
    assert (sorted(rows.splitlines()), table) == (sorted(unbroken[0].splitlines()), unbroken[1])


def test_ctrl_c_keeps_what_was_measured(cli, replay, tmp_path, unbroken):
    process = start(
        replay("--simulate", "0.02s"), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
    )
    wait_for_bytes(process, tmp_path / "run/measurements.csv", 2000)
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1]
    assert (process.returncode, message) == (
        130,
        "interrupted; everything measured is kept, and the same command carries on\n",
    )
    assert read_rows(tmp_path / "run/measurements.csv")
    assert outcome(cli, replay, tmp_path)[1] == unbroken[1]


@pytest.mark.parametrize("share", [0, 0.001, 0.1, 0.5, 0.999])
def test_a_torn_last_line_is_dropped(cli, replay, tmp_path, unbroken, share):
    cli(*replay())
    (tmp_path / "run/measurements.csv").write_text(unbroken[0][: int(share * len(unbroken[0]))])
    assert outcome(cli, replay, tmp_path) == unbroken


def test_a_full_disk_is_one_message_and_the_run_resumes(cli, replay, tmp_path, unbroken):
    process = start(replay(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    message = process.communicate()[1]
    assert process.returncode == 1
    assert message.endswith("File too large. Nothing written is lost, and the same command carries on\n")
    assert outcome(cli, replay, tmp_path) == unbroken


def test_two_runs_on_one_directory_are_refused(cli, replay, tmp_path):
    with filelock.FileLock(tmp_path / "run/.lock"):
        result = cli(*replay())
    assert result.status == 2
    assert "another run is using this directory" in result.err


def test_another_recording_is_refused(cli, replay, recording, tmp_path):
    cli(*replay())
    (tmp_path / "other.csv").write_text("\n".join(recording.read_text().splitlines()[:40]))
    assert "its times are from recording" in cli(*replay("--replay", tmp_path / "other.csv")).err
