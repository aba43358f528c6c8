import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tuner.workers import specs
from tuner.workers.pool import Pool
from tuner.workers.process import Task, TaskFailed, Worker, WorkerLost, WorkerSpec

PID = Task("os:getpid")


def is_alive(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(")")[2].split()[0] != "Z"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", "crashed: Segmentation"),
        ("get_killed", "crashed: Killed"),
        ("hang", "hung"),
        ("run_out_of_memory", "MemoryError"),
    ],
)
def test_a_fault_fails_one_task_and_the_next_gets_a_fresh_worker(fault, reason):
    with Pool([Worker(specs.plain("worker"))]) as pool:
        first = pool.submit(PID).result()
        with pytest.raises(TaskFailed, match=reason):
            pool.submit(Task(f"tests.worker_tasks:{fault}", timeout_s=1 if fault == "hang" else 60)).result()
        assert pool.submit(PID).result() != first
        assert not is_alive(first)


def test_a_task_is_not_blamed_for_a_worker_that_cannot_restart(tmp_path):
    spec = WorkerSpec("GPU 0", Task("tests.worker_tasks:fail_if_present", (str(tmp_path / "gone"),)))
    with Pool([Worker(spec)], most_failures=9) as pool:
        pool.submit(PID).result()
        (tmp_path / "gone").touch()
        with pytest.raises(WorkerLost, match="no worker is left: GPU 0 could not start"):
            pool.submit(Task("tests.worker_tasks:crash")).result()


def test_closing_ends_busy_workers_and_fails_what_waits():
    with Pool([Worker(specs.plain("worker"))]) as pool:
        pid = pool.submit(PID).result()
        futures = [pool.submit(Task("tests.worker_tasks:hang")) for _ in range(2)]
    assert not is_alive(pid)
    assert [type(future.exception(0)) for future in futures] == [WorkerLost] * 2


def test_a_hung_worker_does_not_outlive_a_killed_parent():
    program = (
        "from tuner.workers import specs; from tuner.workers.process import *; w = Worker(specs.plain('w'));"
        "print(w.run(Task('os:getpid')), flush=True); w.run(Task('tests.worker_tasks:hang'))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        os.kill(parent.pid, signal.SIGKILL)
    for _ in range(200):
        if is_alive(pid):
            time.sleep(0.05)
    assert not is_alive(pid)
