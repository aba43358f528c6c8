import os
from pathlib import Path

import pytest

from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.inductor.failures import PASSING_FAILURE, labelled, passing_cause
from tuner.workers import specs
from tuner.workers.pool import Pool
from tuner.workers.process import Task, TaskFailed, Worker
from tuner.workers.task_errors import for_the_parent

BINARY_OF = "tuner.workers.tasks.compiling:binary_of"
PROBLEM, CONFIG = GemmProblem("mm", "fp16", 96, 80, 48), GemmConfig(16, 16, 16, 1, 1)


@pytest.mark.parametrize(
    "reason",
    [
        "compiler OSError: [Errno 122] Disk quota exceeded: '/cache/x.ttir'",
        "does not compile: ld.lld: error: failed to open /tmp/a.hsaco: No space left on device",
        "compiler crashed: Aborted: LLVM ERROR: IO failure on output stream: No space left on device",
        "does not compile: Repro command: ptxas -lineinfo /tmp/a.ptx",
        "`ptxas` failed with error code -9",
        "compiler crashed: Killed",
        "crashed: Terminated: its last words",
        "compiler JSONDecodeError: Expecting value: line 1 column 1 (char 0)",
        "RuntimeError: CUDA error: uncorrectable ECC error encountered",
        "out of GPU memory",
    ],
)
def test_the_machines_failures_are_labelled_once(reason):
    assert labelled(labelled(reason)) == PASSING_FAILURE + reason


@pytest.mark.parametrize(
    "reason",
    [
        "",
        "does not compile: ptxas fatal   : Insufficient registers",
        "`ptxas` failed with error code -11",
        "compiler crashed: Segmentation fault",
        "compiler hung: no answer in 120 s",
        "RuntimeError: CUDA error: an illegal memory access was encountered",
        "compiles to 262,144 bytes of shared memory, and H200 SXM allows 232,448",
    ],
)
def test_a_configs_own_failures_are_not(reason):
    assert labelled(reason) == reason


def test_a_long_error_keeps_the_words_that_show_a_full_disk():
    failure, is_replaced = for_the_parent(RuntimeError(f"{'a ' * 500}\nld: No space left on device\n{'b ' * 500}"))
    assert (bool(passing_cause(str(failure))), is_replaced) == (True, False)
    assert len(str(failure)) < 500


def test_only_a_file_inside_a_cache_is_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "cache").mkdir()
    for name in ("mine.py", "cache/bad.py", "cache/good.py"):
        (tmp_path / name).touch()
    for name in ("cache/../mine.py", "cache/bad.py"):
        for_the_parent(RuntimeError(f"Failed to import {tmp_path / name}\nSyntaxError: invalid syntax"))
    assert {path.name for path in tmp_path.rglob("*.py")} == {"mine.py", "good.py"}


@pytest.mark.parametrize(("fault", "tries"), [("fill_the_disk", 3), ("crash", 1)])
def test_only_a_passing_failure_is_tried_again_and_not_for_ever(fault, tries):
    class Counting(Worker):
        runs = 0

        def run(self, task):
            self.runs += 1
            return super().run(task)

    worker = Counting(specs.plain("worker"))
    with Pool([worker]) as pool, pytest.raises(TaskFailed):
        pool.submit(Task(f"tests.worker_tasks:{fault}")).result()
    assert worker.runs == tries


@pytest.mark.contract
@pytest.mark.parametrize(("gpu", "suffixes"), [("gfx942", ("hsaco", "amdgcn", "json")), ("sm_90", ("cubin",))])
def test_an_entry_of_tritons_cache_that_was_cut_short_is_written_anew(worker, gpu, suffixes):
    compiler = worker("compiler", gpu)
    binary, (_, files) = compiler.run(Task("tuner.workers.tasks.compiling:compile_ahead", (PROBLEM, CONFIG, True)))
    cache = Path(compiler.run(Task("os:getenv", ("TRITON_CACHE_DIR",))))
    metadata = next(name for name in files if name.endswith(".json"))
    entry = next(path for path in cache.glob(f"*/{metadata}") if path.read_bytes() == files[metadata])
    for suffix in suffixes:
        path = entry.with_suffix(f".{suffix}")
        half = path.stat().st_size // 2
        os.truncate(path, half)
        assert compiler.run(Task(BINARY_OF, (PROBLEM, CONFIG))).code_hash == binary.code_hash
        assert path.stat().st_size > half
