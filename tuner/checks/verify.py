"""Prove that a table is live: Inductor offers its configs, and compiles exactly those."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autotune_configs import offers
from autotune_configs.configs import Config
from autotune_configs.errors import InputError, unknown
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigTree
from autotune_configs.targets import major_minor
from roofline.gpus import Gpu
from tuner.families import OPS
from tuner.run.settings import Settings
from tuner.run.shapes import by_op, gather_workload, workload_specs
from tuner.table import TABLE_NAME, render_table
from tuner.table.data import table_of
from tuner.workers import specs
from tuner.workers.answers import Built, Installation
from tuner.workers.compilers import Compilers, installed_versions
from tuner.workers.devices import choose_devices, has_torch, visible_devices
from tuner.workers.process import Task, TaskFailed, Worker
from tuner.workloads import representative
from tuner.workloads.programs import is_callable

_TASKS = "tuner.workers.tasks.verifying"


@dataclass(frozen=True)
class ShapeCheck:
    """What Inductor offered and compiled for one shape, beside what the table wants."""

    problem: Problem
    wanted: list[Config]  # by the table
    replaces: bool
    stock: list[Config]
    offered: list[Config]  # by Inductor, with the table installed
    builds: dict[Config, list[Built]]  # alone and, where the op takes one, with a fused epilogue
    numbers: str | None  # what is wrong with `torch.compile`'s output; None if it was not run

    @property
    def faults(self) -> list[str]:
        """Each way in which Inductor departs from the table.

        The table never adds to a list of one, since Inductor does not autotune there.
        """
        adds = self.wanted if len(self.stock) > 1 else []
        expected = set(self.wanted) if self.replaces else {*self.stock, *adds}
        faults = [f"{config} is not offered" for config in sorted(expected - set(self.offered))]
        faults += [f"{config} is offered, and should not be" for config in sorted(set(self.offered) - expected)]
        faults += [f"{config}: {b.error}" for config, builds in self.builds.items() for b in builds if b.error]
        return [*faults, *filter(None, [self.numbers])]


@contextlib.contextmanager
def verifying(
    tree: ConfigTree, gpu: Gpu, settings: Settings, replace: bool
) -> Iterator[tuple[Gpu, Iterator[ShapeCheck]]]:
    """The GPU in hand, and a check for each sample shape. `settings.max_shapes` is the sample's size for each op."""
    if not has_torch():
        raise InputError("verify asks Inductor itself, so it needs torch and Triton")
    if settings.variant and settings.variant not in tree.variants:
        raise unknown("variant", settings.variant, tree.variants)
    gpu, indices = choose_devices(visible_devices(), gpu, bool(settings.gpu))
    callables = list(filter(is_callable, settings.workload))
    with contextlib.ExitStack() as stack:
        table = Path(stack.enter_context(tempfile.TemporaryDirectory()), TABLE_NAME)
        table.write_text(render_table(tree), encoding="utf-8")
        compilers = stack.enter_context(Compilers(gpu, callables))
        spec = specs.interpreter(gpu, callables) if settings.rehearse else None
        spec = spec or (specs.device(gpu, indices[0], callables).compiling_in_parallel() if indices else None)
        runner = stack.enter_context(Worker(spec)) if spec else None
        verifier = _Verifier(tree, gpu, Installation(str(table), settings.variant, replace), compilers, runner)
        workload = gather_workload(workload_specs(settings, tree, gpu), settings.op, compilers)
        yield gpu, map(verifier.check, verifier.sample(workload, settings))


@dataclass(frozen=True)
class _Verifier:
    tree: ConfigTree
    gpu: Gpu
    installation: Installation
    compilers: Compilers
    runner: Worker | None

    def offer(self, problem: Problem) -> offers.Offer:
        triton = major_minor(installed_versions()["triton"])
        machine = offers.Machine(self.gpu.arch, *(() if self.installation.replace else (self.gpu.name, triton)))
        return offers.offer(
            table_of(self.tree), machine, problem.op, problem.traits(), self.installation.variant, False
        )

    def sample(self, workload: dict[Problem, float], settings: Settings) -> Sequence[Problem]:
        """Shapes that a set covers, where there are any."""
        sample: list[Problem] = []
        for op, of_op in by_op(workload, settings.op, self.gpu, []).items():
            OPS[op].require_kernel()
            covered = {problem: count for problem, count in of_op.items() if self.offer(problem).configs}
            sample += representative(covered or of_op, self.gpu, settings.max_shapes if covered else 1)[0]
        return sample

    def check(self, problem: Problem) -> ShapeCheck:
        submit, offer = self.compilers.pool.submit, self.offer(problem)
        wanted = [OPS[problem.op].config_type(**knobs) for knobs in offer.configs]
        lists = [submit(Task(f"{_TASKS}:offered", (table, problem))) for table in (None, self.installation)]
        stock, offered = (future.result() for future in lists)
        modes = (False, True) if OPS[problem.op].fuses_epilogue else (False,)
        asked = {
            config: [submit(Task(f"{_TASKS}:built", (self.installation, problem, config, fused))) for fused in modes]
            for config in wanted
            if config in offered
        }
        numbers = self._numbers(problem)
        builds = {config: [future.result() for future in futures] for config, futures in asked.items()}
        return ShapeCheck(problem, wanted, offer.replaces, stock, offered, builds, numbers)

    def _numbers(self, problem: Problem) -> str | None:
        if not self.runner:
            return None
        try:
            return self.runner.run(Task(f"{_TASKS}:run_compiled", (self.installation, problem)))
        except TaskFailed as error:
            return f"torch.compile failed: {error}"
