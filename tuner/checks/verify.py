"""Prove that a table is live: Inductor offers its configs and compiles exactly those, and loses no fusion by it."""

import contextlib
import dataclasses
import logging
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autotune_configs import offers
from autotune_configs.configs import Config
from autotune_configs.errors import InputError, unknown
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from autotune_configs.problems import Problem, Workload
from autotune_configs.sets import ConfigTree
from autotune_configs.targets import major_minor
from roofline.gpus import Gpu
from tuner.checks.lost_fusions import may_lose_a_fusion, unfusable
from tuner.checks.shape_check import ShapeCheck
from tuner.families import OPS, family_of
from tuner.results import templates_of
from tuner.run.programs import capture_programs
from tuner.run.settings import Settings
from tuner.run.shapes import by_op, gather_workload, workload_specs
from tuner.table import TABLE_NAME, render_table
from tuner.table.data import table_of
from tuner.workers import specs
from tuner.workers.answers import Installation
from tuner.workers.compilers import Compilers, installed_versions
from tuner.workers.devices import choose_devices, has_torch, visible_devices
from tuner.workers.process import Task, TaskFailed, Worker
from tuner.workloads import representative

_TASKS = "tuner.workers.tasks.verifying"

log = logging.getLogger(__name__)


@contextlib.contextmanager
def verifying(
    tree: ConfigTree, gpu: Gpu, settings: Settings, replace: bool, unmeasured: bool = False
) -> Iterator[tuple[Gpu, Iterator[ShapeCheck]]]:
    """The GPU in hand, and a check of each sample shape in each mode. `settings.max_shapes` sizes the sample."""
    if not has_torch():
        raise InputError("verify asks Inductor itself, so it needs torch and Triton")
    if settings.variant and settings.variant not in tree.variants:
        raise unknown("variant", settings.variant, tree.variants)
    gpu, indices = choose_devices(visible_devices(), gpu, bool(settings.gpu), root=settings.configs)
    gpu = gpu.compiled_by(installed_versions()["triton"])
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        programs = capture_programs(settings, scratch)
        settings, captures, table = programs.settings, programs.folders, scratch / TABLE_NAME
        table.write_text(render_table(_without_pins(tree)), encoding="utf-8")
        compilers = stack.enter_context(Compilers(gpu, captures))
        spec = specs.interpreter(gpu, captures) if settings.rehearse else None
        spec = spec or (specs.device(gpu, indices[0], captures).compiling_in_parallel() if indices else None)
        runner = stack.enter_context(Worker(spec)) if spec else None
        installation = Installation(str(table), settings.variant, replace, unmeasured)
        verifier = _Verifier(table_of(tree), gpu, installation, compilers, runner)
        workload = gather_workload(workload_specs(settings, tree, gpu), settings.op, compilers, layout=settings.layout)
        sample = verifier.sample(workload, settings)
        yield gpu, (verifier.check(problem, mode) for problem in sample for mode in (MAX_AUTOTUNE, PLAIN))


def _without_pins(tree: ConfigTree) -> ConfigTree:
    """A pin goes before any set, so a pinned shape would seem to be offered the wrong configs."""
    if any(file.pins for file in tree):
        log.info("the tree's pins are left out of this check of its sets; `run` reports which of them are used")
    files = [dataclasses.replace(file, pins=()) for file in tree if file.sets]
    return dataclasses.replace(tree, files=tuple(files))


@dataclass(frozen=True)
class _Verifier:
    table: offers.Table
    gpu: Gpu
    installation: Installation
    compilers: Compilers
    runner: Worker | None

    def offer(self, problem: Problem, mode: Mode) -> offers.Offer:
        triton, chosen = major_minor(installed_versions()["triton"]), self.installation
        unmeasured = chosen.unmeasured or family_of(problem.op).autotuning.default_cannot_launch(problem, self.gpu)
        machine = offers.Machine(self.gpu.arch, self.gpu.name, triton, chosen.replace, unmeasured)
        return offers.offer(self.table, machine, problem.op, problem.traits(), chosen.variant, False, mode)

    def wanted(self, problem: Problem, mode: Mode) -> list[Config]:
        return _configs_of(self.offer(problem, mode), problem)

    def sample(self, workload: Workload, settings: Settings) -> list[Problem]:
        """For each op and mode, shapes that a set covers; and one on which the table may cost a fusion."""
        notes: list[str] = []
        sample: list[Problem] = []
        for op, every in by_op(workload, settings.op, self.gpu, notes, self.compilers.switches).items():
            OPS[op].require_kernel()
            of_op = {problem: count for problem, count in every.items() if not self._is_bypassed(problem)} or every
            chosen: list[Problem] = []
            for mode in (MAX_AUTOTUNE, PLAIN):
                covered = {problem: count for problem, count in of_op.items() if self._is_covered(problem, mode)}
                chosen += self._representative(covered, settings.max_shapes)
            doubtful = {
                problem: count
                for problem, count in of_op.items()
                if may_lose_a_fusion(problem, self.wanted(problem, MAX_AUTOTUNE), self.compilers)
            }
            chosen += self._representative(doubtful, 1)
            sample += chosen or self._representative(of_op, 1)
        for note in notes:
            log.warning("%s", note)
        return list(dict.fromkeys(sample))

    def check(self, problem: Problem, mode: Mode) -> ShapeCheck:
        submit = self.compilers.pool.submit
        if mode == PLAIN and not self._plain_compile_has(problem):
            return ShapeCheck(problem, mode, wanted=[], replaces=False, stock=[], offered=[], builds={}, numbers=None)
        lists = [submit(Task(f"{_TASKS}:offered", (table, problem, mode))) for table in (None, self.installation)]
        stock, offered = (future.result() for future in lists)
        whole, rules = self.offer(problem, mode), family_of(problem.op).rules
        offer = whole.among(templates_of(stock), rules)
        wanted = _configs_of(offer, problem)
        asked = {
            config: [
                submit(Task(f"{_TASKS}:built", (self.installation, problem, config, fused, mode)))
                for fused in _alone_and_fused(problem, config)
            ]
            for config in wanted
            if config in offered
        }
        numbers = self._numbers(problem, mode) if asked or mode == MAX_AUTOTUNE else None
        builds = {config: [future.result() for future in futures] for config, futures in asked.items()}
        fused_spills = {
            config: found[-1].fused_spills for config, found in builds.items() if found[-1].fused_spills is not None
        }
        spilling = unfusable(problem, fused_spills, stock, self.compilers)
        kept = [config for config in stock if not offer.replaces_list_of(config.template())]
        unused = [config for config in _configs_of(whole, problem) if config not in wanted]
        return ShapeCheck(
            problem, mode, wanted, offer.replaces, stock, offered, builds, numbers, spilling, kept, unused
        )

    def _is_bypassed(self, problem: Problem) -> bool:
        wanted = self.wanted(problem, MAX_AUTOTUNE)
        return bool(family_of(problem.op).autotuning.why_not_offered(problem, self.gpu, wanted))

    def _is_covered(self, problem: Problem, mode: Mode) -> bool:
        offer = self.offer(problem, mode)
        return bool(offer.configs) or offer.is_library

    def _plain_compile_has(self, problem: Problem) -> bool:
        """Whether plain compile does this work as max-autotune does. It may divide a program into other kernels."""
        if OPS[problem.op].has_library:
            return True
        return bool(
            self.compilers.pool.submit(Task("tuner.workers.tasks.compiling:baseline", (problem,))).result().plain
        )

    def _representative(self, workload: Workload, limit: int) -> list[Problem]:
        return list(representative(workload, self.gpu, limit)[0]) if workload else []

    def _numbers(self, problem: Problem, mode: Mode) -> str | None:
        if not self.runner:
            return None
        try:
            return self.runner.run(Task(f"{_TASKS}:run_compiled", (self.installation, problem, mode)))
        except TaskFailed as error:
            return f"torch.compile failed: {error}"


def _configs_of(offer: offers.Offer, problem: Problem) -> list[Config]:
    return [OPS[problem.op].config_type.from_knobs(knobs) for knobs in offer.configs]


def _alone_and_fused(problem: Problem, config: Config) -> tuple[bool, ...]:
    return (False, True) if OPS[problem.op].fuses_epilogue and not config.is_subgraph() else (False,)
