"""Which shapes a run tunes, for each of its ops."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from autotune_configs.errors import InputError, unknown
from autotune_configs.problems import Problem, Workload
from autotune_configs.sets import ConfigTree
from roofline.gpus import Gpu
from tuner.captures.store import MANIFEST
from tuner.families import OPS, family_of
from tuner.families.registry import ops_selected_by
from tuner.run.settings import Settings
from tuner.workers.compilers import Compilers
from tuner.workloads import load_workload, only_op, representative
from tuner.workloads.built_in import listed_names, programs_named, workload_name
from tuner.workloads.programs import capture, is_callable, is_program

log = logging.getLogger(__name__)


def workload_specs(settings: Settings, tree: ConfigTree, gpu: Gpu) -> list[str]:
    """The names and paths of the run's workloads.

    A variant brings its own. That is a name in a YAML file, so it is never code to run.
    """
    if settings.workload or settings.replay:
        return list(settings.workload)
    if not settings.variant:
        return ["default"]
    files = [file for file in tree if file.variant == settings.variant]
    if not files:
        raise InputError(f"{unknown('variant', settings.variant, tree.variants).cause} (a new one needs --workload)")
    tied = [file for file in files if file.workload and file.serves(gpu.arch)] or [f for f in files if f.workload]
    if not tied:
        raise InputError(f"variant {settings.variant} names no workload; pass --workload", files[0].path)
    spec, path = str(tied[0].workload), tied[0].path
    if is_callable(spec):
        raise InputError(f"code runs only when the command line names it; pass --workload {spec}", path)
    beside = path.parent / spec if path else None
    return [str(beside) if beside and beside.is_file() else spec]


def require_workloads_exist(specs: Sequence[str]) -> None:
    """Refuse a mistyped name or path. No file is read, since it may be a pipe."""
    for spec in specs:
        if not (is_program(spec) or is_callable(spec) or programs_named(workload_name(spec)) or Path(spec).exists()):
            load_workload([spec])


def gather_workload(
    specs: list[str], op: str, compilers: Compilers | None, every_kernel: bool = False, layout: str | None = None
) -> Workload:
    """Read files and listed workloads, and have Inductor generate the programs' kernels where `op` needs them."""
    programs, readable = [], []
    for spec in specs:
        name = "" if Path(spec).is_file() or (Path(spec) / MANIFEST).is_file() else workload_name(spec)
        if is_program(spec):
            programs.append(spec)
        elif name in listed_names():
            readable.append(name)
            programs += programs_named(name, op)
        elif programs_named(name):
            programs += programs_named(name)
        else:
            readable.append(spec)
    workload = Counter(load_workload(readable, op_is_given=True, layout=layout) if readable else {})
    if programs:
        if not compilers:
            raise InputError(
                "only Inductor can generate these kernels: install torch and Triton, and leave out --replay"
            )
        workload.update(capture(list(dict.fromkeys(programs)), compilers, every_kernel))
    return dict(workload)


def by_op(
    workload: Workload, op_name: str, gpu: Gpu, notes: list[str], switches: Mapping[str, str] | None = None
) -> dict[str, Workload]:
    """Divide a workload by op.

    A shape that the GPU cannot run, or for which Inductor never uses the op there, is refused. Where `--op` selects
    several ops, it is left out with a note. One that only the library serves under the user's `switches` always is.
    """
    if not workload:
        raise InputError("the workload is empty")
    runnable: dict[str, Workload] = {}
    refusals: Counter[str] = Counter()
    for problem, count in (workload if op_name == "all" else only_op(workload, op_name)).items():
        if reason := family_of(problem.op).autotuning.why_only_library(problem, gpu, switches):
            refusals[f"{problem.op} shapes: {reason}"] += 1
            continue
        try:
            _check_runnable(problem, gpu)
            runnable.setdefault(problem.op, {})[problem] = count
        except InputError as error:
            if len(ops_selected_by(op_name)) == 1:
                raise
            refusals[f"{problem.op} shapes: {error}"] += 1
    notes += [f"Left out {count} {reason}." for reason, count in refusals.items()]
    if not runnable:
        raise InputError(f"{gpu.name} can run nothing in the workload. {notes[-1]}")
    return {op: runnable[op] for op in OPS if op in runnable}


def _check_runnable(problem: Problem, gpu: Gpu) -> None:
    autotuning = family_of(problem.op).autotuning
    if reason := autotuning.why_unused(gpu) or autotuning.why_no_template(problem, gpu):
        raise InputError(reason)
    OPS[problem.op].model.check_problem(problem, gpu)


def within_limit(workload: Workload, limit: int, gpu: Gpu, notes: list[str]) -> Workload:
    """One op's workload, or a representative subset if it has more than `limit` shapes."""
    if len(workload) <= limit:
        return workload
    subset, share = representative(workload, gpu, limit)
    notes.append(
        f"Only {len(subset)} of the {len(workload):,} {next(iter(workload)).op} shapes are tuned (--max-shapes). "
        f"They take an estimated {share:.0%} of the time of them all."
    )
    log.info("%s", notes[-1])
    return subset
