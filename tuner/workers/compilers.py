"""Workers that cross-compile for one GPU, with their answers cached on disk."""

import functools
import hashlib
import re
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from types import GenericAlias
from typing import Any

import msgspec

from autotune_configs.configs import Config
from autotune_configs.files import write_atomically
from autotune_configs.problems import Problem
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.families import OPS
from tuner.inductor.baseline import Baseline
from tuner.inductor.failures import labelled, passing_cause
from tuner.paths import cache_dir
from tuner.workers import specs
from tuner.workers.devices import cores
from tuner.workers.futures import finished
from tuner.workers.pool import Pool
from tuner.workers.process import Task, TaskFailed, Worker
from tuner.workers.switches import switch_variables

COMPILE_TIMEOUT_S = 120.0
_WORKER_CODE = ("families", "inductor", "workers/tasks")
MOST_COMPILERS = 32  # each holds a torch


class Compilers:
    """A pool of compiling workers for one GPU.

    Unless `warm`, no worker starts until an answer is missing from the cache.
    """

    def __init__(
        self,
        gpu: Gpu,
        captures: Sequence[str] = (),
        pool: Pool | None = None,
        spare_cores: int = 0,
        warm: bool = False,
    ) -> None:
        self.gpu, self._captures = gpu, captures
        self.switches = switch_variables(captures)
        count = min(max(cores() - spare_cores, 1), MOST_COMPILERS)
        self.pool = pool or Pool([Worker(specs.compiler(gpu, captures)) for _ in range(count)], warm=warm)
        self._asked: dict[str, Future[Any]] = {}

    def __enter__(self) -> "Compilers":
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.close()

    def binary(self, problem: Problem, config: Config) -> Future[Binary | str]:
        return self.ask(
            Task("tuner.workers.tasks.compiling:binary_of", (problem, config), COMPILE_TIMEOUT_S), Binary | str
        )

    def binaries(self, pairs: Sequence[tuple[Problem, Config]]) -> list[Binary | str]:
        """Compile each config for its problem. A string is the reason why a config is unusable."""
        return [binary_or_reason(future) for future in [self.binary(*pair) for pair in pairs]]

    def stock(self, problems: Sequence[Problem]) -> list[list[Config]]:
        task = functools.partial(Task, "tuner.workers.tasks.compiling:stock_configs")
        futures = [self.ask(task((problem,)), GenericAlias(list, OPS[problem.op].config_type)) for problem in problems]
        return [future.result() for future in futures]

    def baseline(self, problems: Sequence[Problem]) -> list[Baseline[Config]]:
        task = functools.partial(Task, "tuner.workers.tasks.compiling:baseline")
        generic: Any = Baseline  # subscripted at run time, for the cache's decoder
        futures = [self.ask(task((problem,)), generic[OPS[problem.op].config_type]) for problem in problems]
        return [future.result() for future in futures]

    def fused_spills(self, problem: Problem, config: Config) -> Future[int | None]:
        task = Task("tuner.workers.tasks.fusing:fused_spills", (problem, config), COMPILE_TIMEOUT_S)
        return self.ask(task, int | None)

    def ask(self, task: Task, answer_type: Any) -> Future[Any]:
        """Run a task, or recall its answer from the disk.

        Answers about a user's own code are not stored, since that can change under the same name.
        """
        question = _toolchain(), self.gpu, self.switches, task.function, task.args
        key = hashlib.sha256(repr(question).encode()).hexdigest()
        if key not in self._asked:
            path = cache_dir() / "compiled" / key[:2] / f"{key[2:]}.json"
            if any(repr(name)[1:-1] in repr(task.args) for name in self._captures):
                self._asked[key] = self.pool.submit(task)
            else:
                self._asked[key] = _recall(path, answer_type) or self._remembering(task, path)
        return self._asked[key]

    def _remembering(self, task: Task, path: Path) -> Future[Any]:
        def store(done: Future[Any]) -> None:
            if not done.exception() and _is_settled(done.result()):
                with suppress(OSError):  # a cache that cannot be written only costs time
                    write_atomically(path, msgspec.json.encode(done.result()))

        future = self.pool.submit(task)
        future.add_done_callback(store)
        return future


def binary_or_reason(future: Future[Binary | str]) -> Binary | str:
    try:
        found = future.result()
    except TaskFailed as error:
        found = f"compiler {error}"
    return labelled(found) if isinstance(found, str) else found


@functools.cache
def installed_versions() -> dict[str, str]:
    """The versions of torch and Triton, without importing them. ROCm's Triton goes by other names."""
    versions = {}
    for name in ("torch", "triton", "triton-rocm", "pytorch-triton-rocm", "pytorch-triton"):
        with suppress(metadata.PackageNotFoundError):
            versions["torch" if name == "torch" else "triton"] = metadata.version(name)
    for package, file in (("torch", "version.py"), ("triton", "__init__.py")):
        if package not in versions and (version := _version_in_source(package, file)):
            versions[package] = version
    return versions


def _version_in_source(package: str, file: str) -> str | None:
    """For a build from source that is on the path, but was never installed."""
    spec = find_spec(package)
    path = Path(spec.origin).with_name(file) if spec and spec.origin else None
    found = path and path.is_file() and re.search(r"^__version__ = ['\"](.+)['\"]", path.read_text(), re.MULTILINE)
    return found[1] if found else None


def _is_settled(answer: object) -> bool:
    """Whether asking again would give the same. None says that the worker could not tell, and not why."""
    return answer is not None and not (isinstance(answer, str) and passing_cause(answer))


def _recall(path: Path, answer_type: Any) -> Future[Any] | None:
    try:
        return finished(msgspec.json.decode(path.read_bytes(), type=answer_type))
    except (OSError, msgspec.DecodeError):
        return None


@functools.cache
def _toolchain() -> str:
    """What an answer depends on besides its question: the versions, our code, and Inductor's, which users edit."""
    package = Path(__file__).parents[1]
    ours = [path.read_bytes() for folder in _WORKER_CODE for path in sorted((package / folder).rglob("*.py"))]
    torch = find_spec("torch")
    theirs = sorted(Path(str(torch.origin)).with_name("_inductor").rglob("*.py*")) if torch else []
    stamps = [path.stat().st_mtime_ns for path in theirs if path.suffix != ".pyc"]
    return hashlib.sha256(b"".join([repr((installed_versions(), stamps)).encode(), *ours])).hexdigest()
