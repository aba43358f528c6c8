"""The three processes of a proof. Each is new, has empty caches, and has Inductor's own compile workers."""

import contextlib
import tempfile
import time
from collections.abc import Iterator
from concurrent import futures
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuner.proof_results import WAYS, WITH_TABLE, Way
from tuner.run.budget import Budget
from tuner.workers.answers import Installation
from tuner.workers.process import Task, Worker, WorkerSpec

_LONGEST_TASK_S = 4 * 3600  # max-autotune can take an hour over a large graph


class OutOfTime(Exception):
    """The budget ended."""


class Side:
    def __init__(self, spec: WorkerSpec, installation: Installation | None, budget: Budget) -> None:
        self._worker, self._installation, self._budget = Worker(spec), installation, budget
        self._thread = ThreadPoolExecutor(1)  # a worker ends with the thread that started it

    def get_ready(self) -> Future[None]:
        """Start and warm up the process, or the one that replaces it after a failure."""
        return self._submit("get_ready", self._installation)

    def ask(self, function: str, *args: Any) -> Any:
        return self.answer(self._submit(function, *args))

    def answer(self, future: Future[Any]) -> Any:
        end = self._budget.end
        try:
            return future.result(None if end is None else max(end - time.monotonic(), 0))
        except futures.TimeoutError:  # not the built-in one before Python 3.11
            raise OutOfTime from None

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._worker.kill()
        self._thread.shutdown()
        self._worker.close()

    def _submit(self, function: str, *args: Any) -> Future[Any]:
        if self._budget.over:
            raise OutOfTime
        task = Task(f"tuner.workers.tasks.proving:{function}", args, _LONGEST_TASK_S)
        return self._thread.submit(self._worker.run, task)


@contextlib.contextmanager
def open_sides(spec: WorkerSpec, installation: Installation, budget: Budget) -> Iterator[dict[Way, Side]]:
    spec = spec.compiling_in_parallel() if spec.env.get("TRITON_INTERPRET") != "1" else spec
    with contextlib.ExitStack() as stack:
        sides = {}
        for way in WAYS:
            caches = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            own = {
                "TORCHINDUCTOR_CACHE_DIR": str(caches / "inductor"),
                "TRITON_CACHE_DIR": str(caches / "triton"),
                "INDUCTOR_TUNER_TABLE": "",  # or a table that the user has made live would be on every side
            }
            own_spec = replace(spec, label=f"{spec.label}, {way}", env={**spec.env, **own})
            side = Side(own_spec, installation if way == WITH_TABLE else None, budget)
            sides[way] = stack.enter_context(contextlib.closing(side))
        yield sides
