"""A queue of tasks served by several workers, on this machine or on others."""

import logging
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

from autotune_configs.errors import TunerError
from tuner.inductor.failures import TRIES, passing_cause
from tuner.workers.process import Task, TaskFailed, WorkerLost

log = logging.getLogger(__name__)


class Runner(Protocol):
    """What a pool needs of a worker. Only `kill` is called from another thread."""

    @property
    def label(self) -> str: ...
    def start(self) -> None: ...
    def run(self, task: Task) -> Any: ...
    def kill(self) -> None: ...
    def close(self) -> None: ...


@dataclass(eq=False)
class _Job:
    task: Task
    future: Future[Any]
    failed_on: Runner | None = None


class Pool:
    """Runs tasks on its workers.

    A task that fails its worker gets `TaskFailed`. A task whose worker is lost goes to another, and one that
    meets a passing failure is tried again first.
    """

    def __init__(self, runners: Sequence[Runner], *, warm: bool = False, most_failures: int | None = None) -> None:
        """`warm` starts the workers before their first task. One is dropped after `most_failures` in a row."""
        self._runners, self._warm, self._most_failures = list(runners), warm, most_failures
        self._waiting: deque[_Job] = deque()
        self._changed = threading.Condition()
        self._alive = len(self._runners)
        self._ended: TunerError | None = None
        self.losses: list[str] = []
        self._threads = [threading.Thread(target=self._serve, args=(runner,), daemon=True) for runner in runners]
        for thread in self._threads:
            thread.start()

    def submit(self, task: Task) -> Future[Any]:
        future: Future[Any] = Future()
        self._enqueue(_Job(task, future), first=False)
        return future

    def close(self) -> None:
        self._end(WorkerLost("the run has ended"))
        for runner, thread in zip(self._runners, self._threads, strict=True):
            while thread.is_alive():  # it may be starting a worker just now
                runner.kill()
                thread.join(0.05)

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _enqueue(self, job: _Job, first: bool) -> None:
        with self._changed:
            if not self._ended:
                (self._waiting.appendleft if first else self._waiting.append)(job)
                self._changed.notify_all()
                return
        job.future.set_exception(self._ended)

    def _next(self, runner: Runner) -> _Job | None:
        with self._changed:
            while not self._ended:
                if job := next((job for job in self._waiting if job.failed_on is not runner or self._alive == 1), None):
                    self._waiting.remove(job)
                    return job
                self._changed.wait()
        return None

    def _serve(self, runner: Runner) -> None:
        failures = 0
        try:
            if self._warm:
                runner.start()
            while job := self._next(runner):
                failures = 0 if self._attempt(runner, job, failures) else failures + 1
        except WorkerLost as error:
            self._retire(error)
        finally:
            runner.close()

    def _attempt(self, runner: Runner, job: _Job, failures: int) -> bool:
        try:
            try:
                job.future.set_result(self._run(runner, job.task))
            except TaskFailed as error:
                self._blame(runner, job, error, failures + 1)
                return False
        except WorkerLost:
            self._enqueue(job, first=True)
            raise
        except Exception as error:  # the waiting thread must hear of it, whatever it is
            job.future.set_exception(error)
        return True

    def _run(self, runner: Runner, task: Task) -> Any:
        for _ in range(TRIES - 1):
            try:
                return runner.run(task)
            except TaskFailed as error:
                if self._ended or not passing_cause(str(error)):
                    raise
        return runner.run(task)

    def _blame(self, runner: Runner, job: _Job, error: TaskFailed, failures: int) -> None:
        """Decide whether a failure is the task's or the worker's.

        Where workers can go bad, as GPUs do, the worker must start again, and the task is retried on another before it
        is marked as failed.
        """
        if self._ended:
            raise WorkerLost("the run has ended")
        if self._most_failures:
            if failures >= self._most_failures:
                raise WorkerLost(f"{runner.label} failed {failures} times in a row, last with: {error}")
            runner.start()
            if self._alive > 1 and not job.failed_on:
                job.failed_on = runner
                self._enqueue(job, first=True)
                return
        job.future.set_exception(error)

    def _retire(self, error: WorkerLost) -> None:
        with self._changed:
            self._alive -= 1
            last, quiet = not self._alive, self._ended
            self._changed.notify_all()
        if last:
            self._end(WorkerLost(f"no worker is left: {error}"))
        elif not quiet:
            self.losses.append(str(error))
            log.warning("%s; going on without it", error)

    def _end(self, reason: TunerError) -> None:
        with self._changed:
            self._ended = self._ended or reason
            abandoned, self._waiting = self._waiting, deque()
            self._changed.notify_all()
        for job in abandoned:
            job.future.set_exception(self._ended)
